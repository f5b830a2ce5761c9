import { create } from 'zustand';
import type { FlowId } from '../../workflow/document.ts';
import type { Problem } from '../../workflow/problem.ts';
import { groupBy, isSameJson } from '../../workflow/values.ts';
import { useCalled } from './called.ts';
import { useHasInput } from './on-demand.tsx';
import { useSettled } from './settled.ts';
import type { ValidationRequest } from './validate.worker.ts';

interface ProblemsState {
  /** Errors first. */
  all: Problem[];
  byNode: ReadonlyMap<string, Problem[]>;
}

export const useProblems = create<ProblemsState>(() => ({ all: [], byNode: new Map() }));

const bySource = new Map<string, Problem[]>();
const keyOf = (flowId: FlowId, nodeId: string | undefined): string => `${flowId ?? ''}\n${nodeId}`;

/** Replaces the problems from one source, such as the validator or the live servers. */
export function reportProblems(source: string, problems: Problem[]): void {
  if (isSameJson(bySource.get(source) ?? [], problems)) return;
  bySource.set(source, problems);
  const reported = [...bySource.values()].flat();
  const errors = reported.filter(({ severity }) => severity === 'error');
  const warnings = reported.filter(({ severity }) => severity === 'warning');
  const all = [...errors, ...warnings];
  useProblems.setState({ all, byNode: groupBy(all, ({ flowId, nodeId }) => keyOf(flowId, nodeId)) });
}

interface Reporter {
  /** Reports what a check finds, unless a later one has begun. If it gives undefined, the earlier problems stay. */
  report(check: Promise<Problem[] | undefined>): Promise<void>;
  /** Removes the problems, and ignores the checks that are still running. */
  clear(): void;
}

/** Makes a reporter for a source whose checks may finish in any order. Only the check that began last is reported. */
export function createReporter(source: string): Reporter {
  let latest: Promise<unknown> | undefined;
  return {
    async report(check) {
      latest = check;
      const problems = await check;
      const couldCheck = problems !== undefined;
      if (couldCheck && latest === check) reportProblems(source, problems);
    },
    clear() {
      latest = undefined;
      reportProblems(source, []);
    },
  };
}

/**
 * The first error that the validator found. Problems from other sources, such as a server that is down, are left out,
 * because they do not make the workflow itself invalid.
 */
export function useFirstValidatorError(): Problem | undefined {
  return useProblems(() => bySource.get('validator')?.find(({ severity }) => severity === 'error'));
}

export function problemsOfNode(state: ProblemsState, nodeId: string, flowId: FlowId): Problem[] | undefined {
  return state.byNode.get(keyOf(flowId, nodeId));
}

/** Validates each settled workflow off the main thread, until the returned function is called. */
export function keepValidating(): () => void {
  const worker = new Worker(new URL('./validate.worker.ts', import.meta.url), { type: 'module' });
  worker.onmessage = ({ data }: MessageEvent<Problem[]>): void => reportProblems('validator', data);
  function validate(): void {
    const { workflow } = useSettled.getState();
    worker.postMessage({
      workflow,
      called: useCalled.getState(),
      hasInput: useHasInput.getState(),
    } satisfies ValidationRequest);
  }
  validate();
  const stops = [useSettled.subscribe(validate), useCalled.subscribe(validate), useHasInput.subscribe(validate)];
  return () => {
    for (const stop of stops) stop();
    worker.terminate();
    reportProblems('validator', []);
  };
}

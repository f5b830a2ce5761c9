import { create } from 'zustand';
import type { Change } from '../../changes/compare.ts';
import type { Workflow } from '../../workflow/document.ts';
import type { McpHook } from '../../workflow/hooks.ts';
import { useView } from './view.ts';

/** `upNext` marks the current step of a rehearsal, and the steps that a run may reach without a report. */
type RunProgress = 'current' | 'upNext' | 'done' | 'failed' | 'interrupted' | 'skipped';
/** `partly`: scenarios reach the step, but do not take all of its wires. */
type CoverageStatus = 'covered' | 'partly' | 'missed';
/** Whether the step has ever failed, in a summary of runs. */
type SummaryStatus = 'reliable' | 'unreliable';
export type StepProgress = RunProgress | CoverageStatus | SummaryStatus;
/** `recovered`: it has failed, and passed since. */
export type HookProgress = 'pending' | 'passed' | 'failed' | 'recovered';

/** What is drawn over the main flow without being part of it. */
export interface Overlay {
  /** The run, rehearsal or coverage being shown, by node, wire and hook id. */
  run?: {
    steps: ReadonlyMap<string, StepProgress>;
    /** How far a step has come, such as "3 of 7". */
    counts?: ReadonlyMap<string, string>;
    /** A step's time and tokens, in a summary of runs. */
    figures?: ReadonlyMap<string, string>;
    wires: ReadonlySet<string>;
    /** Those that no scenario takes. */
    missedWires?: ReadonlySet<string>;
    hooks: ReadonlyMap<string, HookProgress>;
  };
  /** The names of the failing scenarios, by the id of the step at which each goes wrong. */
  failingScenarios?: ReadonlyMap<string, string[]>;
  /** What has changed since an earlier version, in any flow. */
  comparison?: { earlier: Workflow; changes: Change[] };
  /** Hooks that a policy review would add. */
  proposedHooks?: McpHook[];
}

export const useOverlay = create<Overlay>(() => ({}));

/** The status of each step of the flow on the canvas. A run says nothing of the steps in a sub-flow. */
export function useStepStatuses(): ReadonlyMap<string, StepProgress> | undefined {
  const inMainFlow = useView(({ flowId }) => flowId === undefined);
  return useOverlay(({ run }) => (inMainFlow ? run?.steps : undefined));
}

const runsBySource: Partial<Record<'real' | 'rehearsed' | 'summary', Overlay['run']>> = {};

/** A rehearsal or a summary is drawn in preference to a real run, which is shown again afterwards. */
export function drawRun(source: keyof typeof runsBySource, run: Overlay['run']): void {
  runsBySource[source] = run;
  useOverlay.setState({ run: runsBySource.rehearsed ?? runsBySource.summary ?? runsBySource.real });
}

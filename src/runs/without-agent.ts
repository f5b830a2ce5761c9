// Runs a workflow whose steps Runsheet can all do itself. Its commands have the rights of the user who started it.
import { randomUUID } from 'node:crypto';
import { constants, hostname } from 'node:os';
import { dueCommands } from '../engine/commands.ts';
import type { RunEvent } from '../engine/events.ts';
import type { RunPlan } from '../engine/plan.ts';
import type { HookExecution, RunRecord, StepReport } from '../engine/state.ts';
import { isLive } from '../workflow/run-status.ts';
import { dispatch } from './dispatch.ts';
import { lastEntryNumber } from './report.ts';
import { interrupt, withSession } from './session.ts';
import { runCommand } from './shell.ts';
import { type OpenRun, saveRun } from './store.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** The run, with the steps and hooks that have ended since the last progress. */
export interface RunProgress {
  record: RunRecord;
  steps: StepReport[];
  hooks: HookExecution[];
}

interface RunStart {
  /** The workflow's file, from the project's root. */
  file: string;
  inputs?: ReadonlyMap<string, string>;
  /** The session to which a stopped run was moved, if that run is to continue. */
  session?: string;
}

/** Servers and commands end by themselves once this process has gone, so only the record needs closing. */
function interruptOnSignal(run: OpenRun): void {
  for (const signal of STOP_SIGNALS) {
    process.once(signal, async () => {
      await interrupt(run, `Runsheet was stopped by the signal ${signal}.`);
      process.exit(128 + constants.signals[signal]);
    });
  }
}

export function runWithoutAgent(
  root: string,
  plan: RunPlan,
  { file, inputs, session = randomUUID() }: RunStart,
  onProgress: (progress: RunProgress) => void,
): Promise<RunRecord> {
  const place = { root, folder: root, key: { name: plan.name, session }, plan };
  return withSession(place, async ({ run: resumed, beginRun }) => {
    const run = resumed ?? (await beginRun());
    run.record.workflow = { ...run.record.workflow, file };
    run.isMoved = undefined;
    // History shows the run as interrupted if this process is killed.
    run.runner = { pid: process.pid, host: hostname() };
    interruptOnSignal(run);

    const [start] = plan.steps;
    let lastShown = lastEntryNumber(run);
    function showProgress(): void {
      const steps = run.record.steps.filter(({ number = 0, nodeId }) => number > lastShown && nodeId !== start?.id);
      lastShown = lastEntryNumber(run);
      onProgress({ record: run.record, steps, hooks: run.finished.splice(0) });
    }
    async function send(event: RunEvent): Promise<void> {
      // A hook may still be called after the run has ended, and the end is shown only once.
      await dispatch(run, event, () => isLive(run.record) && showProgress());
      saveRun(run);
      showProgress();
    }

    if (resumed) await send({ type: 'resume' });
    else if (start) await send({ type: 'report', report: { step: start, inputs } });
    for (let [order] = dueCommands(run); order; [order] = dueCommands(run)) {
      await send({ type: 'commandEnded', number: order.number, outcome: await runCommand(order, place) });
    }
    return run.record;
  });
}

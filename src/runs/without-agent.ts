// Runs a workflow whose steps Runsheet can all do itself. Its commands have the rights of the user who started it.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { dueCommands } from '../engine/commands.ts';
import type { RunEvent } from '../engine/events.ts';
import type { RunPlan } from '../engine/plan.ts';
import type { RunRecord } from '../engine/record.ts';
import type { Workflow } from '../workflow/document.ts';
import { isLive } from '../workflow/run-status.ts';
import { dispatch } from './dispatch.ts';
import { recordLaunch } from './origin.ts';
import { interrupt, withSession } from './session.ts';
import { runCommand } from './shell.ts';
import { type OpenRun, saveRun } from './store.ts';

export interface RunStart {
  workflow: Workflow;
  /** The workflow's file, from the project's root. */
  file: string;
  inputs?: ReadonlyMap<string, string>;
  /** The session to which a stopped run was moved, if that run is to continue. */
  session?: string;
  /** Interrupts the run. Its reason is a sentence for history. */
  signal?: AbortSignal;
}

/** Makes this process the one that works on the run. */
function claimRun(run: OpenRun, { workflow, file, signal }: RunStart): void {
  run.record.workflow = { ...run.record.workflow, file };
  recordLaunch(run, workflow);
  // A moved run waits for an agent's first report, and there will be none.
  run.isMoved = undefined;
  // History shows the run as interrupted if this process is killed.
  run.runner = { pid: process.pid, host: hostname() };
  run.signal = signal;
}

/** `onProgress` is first called before any work, and then after each part of it. */
export function runWithoutAgent(
  root: string,
  plan: RunPlan,
  start: RunStart,
  onProgress: (record: RunRecord) => void,
): Promise<RunRecord> {
  const { inputs, session = randomUUID(), signal } = start;
  const place = { root, folder: root, key: { name: plan.name, session }, plan };
  return withSession(place, async ({ run: resumed, beginRun }) => {
    const run = resumed ?? (await beginRun());
    claimRun(run, start);
    saveRun(run);
    onProgress(run.record);

    async function send(event: RunEvent): Promise<void> {
      if (signal?.aborted) return;
      await dispatch(run, event, () => onProgress(run.record));
      saveRun(run);
      onProgress(run.record);
    }

    const [startStep] = plan.steps;
    if (resumed) await send({ type: 'resume' });
    else if (startStep) await send({ type: 'report', report: { step: startStep, inputs } });
    while (!signal?.aborted) {
      const [command] = dueCommands(run);
      if (!command) break;
      const outcome = await runCommand(command, place, signal);
      await send({ type: 'commandEnded', number: command.number, outcome });
    }
    if (signal?.aborted && isLive(run.record)) await interrupt(run, String(signal.reason));
    return run.record;
  });
}

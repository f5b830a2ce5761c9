import { isLive } from '../workflow/run-status.ts';
import { commandsInHand, holdCommand } from './commands.ts';
import type { InternalEvent, Report } from './events.ts';
import { forgetCounts } from './loops.ts';
import { takeInputs } from './reports.ts';
import { type Draft, endRun, refuse, stepsInHand } from './run.ts';
import type { RunState } from './state.ts';

/** A live run counts, since nothing tells a run that its session was killed. */
export const canResume = ({ record, progress }: Pick<RunState, 'record' | 'progress'>): boolean =>
  isLive(record) || progress.resumable === true;

/** The agent may try again by itself what has failed, but only the user may give a spent loop new rounds. */
export const canRetry = (run: RunState): boolean =>
  run.record.status === 'failed' && canResume(run) && run.progress.spent === undefined;

/** Goes on from where the run stopped. The hook, step or command that stopped it is done again, never passed over. */
export function resume(run: Draft, inputs: Report['inputs']): InternalEvent[] {
  const { record, progress } = run;
  if (!canResume(run)) return refuse(run, `The run is ${record.status} and cannot go on. Start the workflow again.`);
  if (isLive(record)) endRun(run, 'interrupted');
  const resumed = { at: run.environment.now, after: record.reason };
  Object.assign(record, {
    status: 'running',
    reason: undefined,
    resumed: [...(record.resumed ?? []).slice(-19), resumed],
  });
  takeInputs(run, inputs);
  if (progress.spent) forgetCounts(run, [progress.spent]);
  Object.assign(progress, { resumable: undefined, halted: undefined, spent: undefined, refusals: 0, unattended: 0 });
  progress.mayWait = stepsInHand(run).some(({ asksUser }) => asksUser) || undefined;
  // The user may have changed anything since, so what an earlier order came to no longer counts.
  for (const { step } of commandsInHand(run)) holdCommand(run, step);
  return [{ type: 'drain' }];
}

import { messageOf, UserError } from '../workflow/errors.ts';
import { isSameJson } from '../workflow/mcp/arguments/shapes.ts';
import { isLive } from '../workflow/run-status.ts';
import { commandsInHand, holdCommand } from './commands.ts';
import type { InternalEvent, Report } from './events.ts';
import { forgetCounts } from './loops.ts';
import { isAutomatic, type RunStep } from './plan.ts';
import { takeInputs } from './reports.ts';
import { resultWith } from './results.ts';
import { type Draft, endRun, refuse, roundAround, stepsInHand } from './run.ts';
import type { RunState } from './state.ts';

/** A live run counts, since nothing tells a run that its session was killed. */
export const canResume = ({ record, progress }: Pick<RunState, 'record' | 'progress'>): boolean =>
  isLive(record) || progress.resumable === true;

/** The agent may try again by itself what has failed, but only the user may give a spent loop new rounds. */
export const canRetry = (run: RunState): boolean =>
  run.record.status === 'failed' && canResume(run) && run.progress.spent === undefined;

/** A rule or a hook may have failed on what the agent reported. What Runsheet saw for itself stands. */
function replaceResult(run: Draft, step: RunStep, output: string): void {
  const { record, values, environment } = run;
  const path = `steps.${step.name}`;
  const listed = record.steps.findLast(({ nodeId }) => nodeId === step.id);
  if (isAutomatic(step) || step.forEach || values[path] === undefined) {
    throw new UserError('invalid', 'Only one that the agent gave for an earlier step can be. Leave out --output.');
  }
  const value = step.outputs ? resultWith(step.outputs, output) : output;
  const last = `last-${roundAround(run, step.id)?.step}`;
  run.values = { ...values, [path]: value, ...(isSameJson(values[last], values[path]) && { [last]: value }) };
  record.steps = record.steps.map((one) =>
    one === listed ? { ...one, output: environment.redact.text(output) } : one,
  );
}

/** Goes on from where the run stopped. The hook, step or command that stopped it is done again, never passed over. */
export function resume(run: Draft, mended?: Report): InternalEvent[] {
  const { record, progress } = run;
  if (!canResume(run)) return refuse(run, `The run is ${record.status} and cannot go on. Start the workflow again.`);
  try {
    if (mended?.output !== undefined) replaceResult(run, mended.step, mended.output);
  } catch (error) {
    return refuse(run, `The result of "${mended?.step.title}" was not replaced. ${messageOf(error)}`);
  }
  if (isLive(record)) endRun(run, 'interrupted');
  const resumed = { at: run.environment.now, after: record.reason };
  Object.assign(record, {
    status: 'running',
    reason: undefined,
    resumed: [...(record.resumed ?? []).slice(-19), resumed],
  });
  takeInputs(run, mended?.inputs);
  if (progress.spent) forgetCounts(run, [progress.spent]);
  Object.assign(progress, { resumable: undefined, halted: undefined, spent: undefined, refusals: 0, unattended: 0 });
  progress.mayWait = stepsInHand(run).some(({ asksUser }) => asksUser) || undefined;
  // The user may have changed anything since, so what an earlier order came to no longer counts.
  for (const { step } of commandsInHand(run)) holdCommand(run, step);
  return [{ type: 'drain' }];
}

// A failure path may lead around a required command. The run still cannot complete until that command has passed.

import { groupBy } from '../workflow/values.ts';
import { isWithinItem, itemNames, redoItems } from './for-each.ts';
import type { CommandKey } from './rechecks.ts';
import { endRunAt, outermostForEachAround, type PlannedRun, type RunDraft, stepOf } from './run.ts';
import type { Task } from './tasks.ts';

/** A pass clears an earlier failure only for the same item. */
export function clearUnpassed({ progress }: RunDraft, { step, item }: CommandKey): void {
  progress.unpassed = progress.unpassed?.filter((one) => one.step !== step || one.item !== item);
}

export function markUnpassed(run: RunDraft, key: CommandKey): void {
  clearUnpassed(run, key);
  run.progress.unpassed = [...(run.progress.unpassed ?? []), key];
}

/**
 * Fails a run that would complete although a required command has not passed. Returns the tasks for a retry, or
 * undefined if there is no such command.
 */
export function failIfRequiredCommandFailed(run: RunDraft): readonly Task[] | undefined {
  const { unpassed = [] } = run.progress;
  const [first] = unpassed;
  if (!first) return undefined;

  // A command inside a for-each is retried by repeating its item, so one task covers all failures in that for-each.
  const byOutermostStep = groupBy(unpassed, ({ step }) => outermostStepId(run, step));
  const tasks = [...byOutermostStep].map(([id, failures]) => retryTask(run, id, failures));
  // There is no task if a failed item is no longer in its for-each's list. That command can then never pass.
  const resumable = !tasks.includes(undefined);
  const title = stepOf(run.plan, first.step)?.title;
  const onItem = first.item ? ` on item ${first.item}` : '';
  const reason = `The required command "${title}" failed${onItem}, and has not passed since.`;
  endRunAt(run, first.step, reason, { resumable });
  return tasks.filter((task) => task !== undefined);
}

/** The id of the outermost for-each around a step, or else the step's own. */
function outermostStepId({ plan }: PlannedRun, id: string): string {
  return outermostForEachAround(plan, id)?.id ?? id;
}

/**
 * Returns the task that repeats a failed command, or the failed items of the for-each around it. `outermostId` is the
 * id of that command or for-each.
 */
function retryTask(run: RunDraft, outermostId: string, failures: CommandKey[]): Task | undefined {
  const isCommandItself = failures[0]?.step === outermostId;
  if (isCommandItself) return { do: 'begin', nodeId: outermostId };
  const names = itemNames(run, outermostId);
  const indexes = failures.map(({ item }) => names.findIndex((name) => isWithinItem(item, name)));
  // The for-each may have run on another list since, and then the item cannot be repeated.
  if (indexes.includes(-1)) return undefined;
  return redoItems(run, outermostId, [...new Set(indexes)]);
}

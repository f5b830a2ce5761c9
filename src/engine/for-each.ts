import { messageOf } from '../workflow/errors.ts';
import { DONE_PORT, EACH_PORT } from '../workflow/kinds/kind.ts';
import { FAILED_ITEMS, SUCCEEDED_ITEMS } from '../workflow/results.ts';
import { excerpt, listOf, patched } from '../workflow/values.ts';
import { stepPath } from '../workflow/variables.ts';
import { readIfDeferred } from './deferred.ts';
import { itemListName, itemResultName, lastResultName, redoListName } from './for-each-names.ts';
import { resetCounts } from './loops.ts';
import { failedIndexes, failedItemsName, resultNamesOf, storeItemOutcome } from './outcomes.ts';
import { allTargetsOf, loopKey, type RunForEach, type RunStep } from './plan.ts';
import type { ForEachRound } from './progress.ts';
import { parseItems } from './results.ts';
import { evaluateRule } from './rules.ts';
import { enclosingRounds, itemPosition, type PlannedRun, type RunDraft, stepOf, stepsOf, takesAnyItem } from './run.ts';
import { addToHistory, completeStep, failStep, hooksOn, type StepResult, storeResult, waitForReport } from './steps.ts';
import type { Task } from './tasks.ts';
import { NO_TASKS } from './tasks.ts';
import { lookupIn, valueOfText } from './variables.ts';

export const itemsOf = ({ values }: PlannedRun, { step }: Pick<ForEachRound, 'step'>): unknown[] =>
  listOf(values[itemListName(step)]);

/** The results up to the last finished item. An item that gave none has `null`. */
export function itemResults(run: PlannedRun, forEachId: string): unknown[] {
  const results = itemsOf(run, { step: forEachId }).map((_, item) =>
    readIfDeferred(run.values[itemResultName(forEachId, item)]),
  );
  const lastFinished = results.findLastIndex((result) => result !== undefined);
  return results.slice(0, lastFinished + 1).map((result) => result ?? null);
}

const MAX_ITEM_NAME_LENGTH = 200;

/**
 * Returns a distinct name for each item, with secrets masked. Unlike an index, a name still identifies the item when
 * the list changes.
 */
export function itemNames(run: RunDraft, forEachId: string): string[] {
  const seen = new Map<string, number>();
  return itemsOf(run, { step: forEachId }).map((item) => {
    const name = excerpt(JSON.stringify(run.environment.redact.value(item)), MAX_ITEM_NAME_LENGTH);
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return count > 1 ? `${name} (${count})` : name;
  });
}

/** Separates the item of an outer for-each from that of an inner one. */
const ITEM_SEPARATOR = ' > ';

export const itemName = (run: RunDraft, rounds: ForEachRound[]): string =>
  rounds.map((round) => itemNames(run, round.step)[round.item]).join(ITEM_SEPARATOR);

/** The name of the item that a step is at. It is empty outside a for-each. */
export const currentItem = (run: RunDraft, { id }: Pick<RunStep, 'id'>): string =>
  itemName(run, enclosingRounds(run, id));

/** Whether `item` is `outerItem` itself, or an item of a for-each inside it. */
export const isWithinItem = (item: string, outerItem: string): boolean =>
  (item + ITEM_SEPARATOR).startsWith(outerItem + ITEM_SEPARATOR);

/** Returns the task that repeats these items of a finished for-each. The other items keep their results. */
export function redoItems(run: RunDraft, forEachId: string, items: number[]): Task {
  run.values = { ...run.values, [redoListName(forEachId)]: items };
  return { do: 'begin', nodeId: forEachId };
}

/**
 * Begins a for-each. It starts at once if `redoItems` has chosen items to repeat, or if the list is in a variable.
 * Otherwise it waits for the agent to report the list.
 */
export function beginForEach(run: RunDraft, step: RunStep, { list }: RunForEach): readonly Task[] {
  const redo = listOf(run.values[redoListName(step.id)]).map(Number);
  if (redo.length > 0) {
    run.values = patched(run.values, { [redoListName(step.id)]: undefined });
    return firstRound(run, step, { left: redo });
  }
  if (list === undefined) return waitForReport(run, step);
  let items: unknown[];
  try {
    items = parseItems(valueOfText(list, lookupIn(run)));
  } catch (error) {
    return failStep(run, step, { by: 'runsheet', reason: `${list} gives no list. ${messageOf(error)}` });
  }
  return startItems(run, step, items, 'runsheet');
}

/** Stores the list of a for-each and starts its first item. A list that is longer than the limit fails the step. */
export function startItems(run: RunDraft, step: RunStep, items: unknown[], by?: StepResult['by']): readonly Task[] {
  const { forEach } = step;
  if (forEach && items.length > forEach.maxItems) {
    const reason = `It has ${items.length} items, but its limit is ${forEach.maxItems}. No item was started. Shorten the list, or raise the step's limit.`;
    return failStep(run, step, { by, reason });
  }
  // History uses the `branch` field to show the number of items.
  const branch = items.length === 1 ? '1 item' : `${items.length} items`;
  addToHistory(run, step, { by, branch, output: JSON.stringify(items) });
  replaceItems(run, step, items);
  const left: number[] = [];
  for (const item of items.keys()) {
    const wasSkipped = skipIfRuledOut(run, step, item);
    if (!wasSkipped) left.push(item);
  }
  const skipped = items.length - left.length;
  // A count of 0 is left out of the stored round.
  return firstRound(run, step, { left, skipped: skipped || undefined });
}

/** Stores a new list, and removes the results and failures of an earlier one. */
function replaceItems(run: RunDraft, { id }: RunStep, items: unknown[]): void {
  const changes: Record<string, unknown> = { [itemListName(id)]: items, [failedItemsName(id)]: undefined };
  for (const item of itemsOf(run, { step: id }).keys()) changes[itemResultName(id, item)] = undefined;
  run.values = patched(run.values, changes);
}

/** The one step in the body of a parallel for-each. Undefined for any other for-each. */
function parallelBodyStep({ plan }: RunDraft, { forEach, exits }: RunStep): RunStep | undefined {
  if (!forEach?.parallel) return undefined;
  const [exitToBody] = exits;
  return stepOf(plan, exitToBody?.to[0]?.step);
}

/**
 * Skips an item of a parallel for-each if the `onlyIf` rule of its one step does not hold for that item, and returns
 * whether it did. This is done before any item begins, because the agent is given all the items together.
 */
function skipIfRuledOut(run: RunDraft, step: RunStep, item: number): boolean {
  const bodyStep = parallelBodyStep(run, step);
  if (!bodyStep?.onlyIf?.rule) return false;
  setCurrentItem(run, step, item);
  let reason: string;
  try {
    const { holds, found: sentences } = evaluateRule(bodyStep.onlyIf.rule, lookupIn(run), run.environment.redact);
    if (holds) return false;
    reason = sentences.join(' ');
  } catch {
    // The rule is applied again when the item's turn comes, and then fails the run in a way that can be resumed.
    return false;
  }
  const position = itemPosition({ item, count: itemsOf(run, { step: step.id }).length });
  addToHistory(run, bodyStep, { by: 'runsheet', skipped: true, reason, item: position });
  // `null` marks an item that has finished without a result.
  run.values = { ...run.values, [itemResultName(step.id, item)]: null };
  return true;
}

/**
 * Starts the first item. `left` has the indexes of the items to do, and `skipped` says how many a rule has left out.
 */
function firstRound(
  run: RunDraft,
  step: RunStep,
  { left, skipped }: Pick<ForEachRound, 'left' | 'skipped'>,
): readonly Task[] {
  const { id, forEach } = step;
  // Inside an outer loop, the for-each may already be marked as done.
  run.record.done = run.record.done.filter((other) => other !== id);
  // The items of a parallel for-each all begin now, so their durations are measured from this time.
  const began = forEach?.parallel ? run.environment.now : undefined;
  const count = itemsOf(run, { step: id }).length;
  return nextRound(run, step, { step: id, count, left, skipped, began });
}

function setRound({ progress }: RunDraft, round: ForEachRound): void {
  const rounds = progress.rounds ?? [];
  progress.rounds = [...rounds.filter(({ step }) => step !== round.step), round];
}

/** Starts the body for the next item. When no item is left, the run continues after the for-each. */
function nextRound(run: RunDraft, step: RunStep, round: Omit<ForEachRound, 'item'>): readonly Task[] {
  const { record } = run;
  const [item, ...left] = round.left;
  const itemsReached = round.count - left.length;
  record.items = { ...record.items, [step.id]: { number: itemsReached, count: round.count } };
  if (item === undefined) {
    closeForEach(run, step);
    return completeStep(run, step, DONE_PORT);
  }
  // The new item must not see the results or loop counts of the previous one.
  resetSteps(run, step.forEach?.body ?? [], { alsoClear: [lastResultName(step.id)] });
  // Only a parallel for-each has a `began` time. It is open to a report of any item that is left.
  const isParallel = round.began !== undefined;
  setRound(run, { ...round, item, left, isOpen: isParallel });
  setCurrentItem(run, step, item);
  return [{ do: 'leave', nodeId: step.id, port: EACH_PORT }];
}

/** The names under which a step's visits, and the loops that leave it, are counted. */
export const countNamesOf = (step: RunStep): string[] => [step.id, ...allTargetsOf(step).map(loopKey)];

/** Clears the loop counts and the results of these steps. `alsoClear` names other values to clear with them. */
export function resetSteps(run: RunDraft, ids: string[], { alsoClear = [] }: { alsoClear?: string[] } = {}): void {
  const steps = stepsOf(run.plan, ids);
  resetCounts(run, steps.flatMap(countNamesOf));
  const names = [...steps.flatMap(resultNamesOf), ...alsoClear];
  // A value is cleared by setting it to undefined, which must not add keys for results that were never stored.
  const storedNames = names.filter((name) => name in run.values);
  run.values = { ...run.values };
  for (const name of storedNames) run.values[name] = undefined;
}

/** Gives `{{steps.NAME.item}}` and `.index` their values. */
export function setCurrentItem(run: RunDraft, { id, name }: RunStep, item: number): void {
  const value = listOf(run.values[itemListName(id)])[item];
  run.values = { ...run.values, [stepPath(name, 'item')]: value, [stepPath(name, 'index')]: item + 1 };
  run.progress.rounds = run.progress.rounds?.map((round) => (round.step === id ? { ...round, item } : round));
}

/** Stores the list of the items' results as the for-each's own result, and clears its current item. */
function closeForEach(run: RunDraft, step: RunStep): void {
  const { id, name } = step;
  run.progress.rounds = run.progress.rounds?.filter((round) => round.step !== id);
  storeResult(run, step, itemResults(run, id));
  // The lists of failed and succeeded items are implicit fields. A step has none if the workflow reads none.
  if (step.implicitFields) storeItemLists(run, step);
  run.values = { ...run.values, [stepPath(name, 'item')]: undefined, [stepPath(name, 'index')]: undefined };
}

/**
 * Stores the list of the items that failed, and the list of those that succeeded. An item that was never begun, because
 * a path left the body early, is in neither.
 */
function storeItemLists(run: RunDraft, { id, name }: RunStep): void {
  const items = itemsOf(run, { step: id });
  const failed = new Set(failedIndexes(run, id));
  const hasSucceeded = (item: number): boolean =>
    run.values[itemResultName(id, item)] !== undefined && !failed.has(item);
  run.values = {
    ...run.values,
    [stepPath(name, FAILED_ITEMS)]: items.filter((_, item) => failed.has(item)),
    [stepPath(name, SUCCEEDED_ITEMS)]: items.filter((_, item) => hasSucceeded(item)),
  };
}

/**
 * Finishes the current item of a for-each whose body has no active step. The next item starts only if a path has led
 * back to the for-each. Returns undefined if every body is still busy.
 */
export function endIdleRound(run: RunDraft, active: string[]): readonly Task[] | undefined {
  for (const round of run.progress.rounds ?? []) {
    const step = stepOf(run.plan, round.step);
    const body = step?.forEach?.body ?? [];
    const isBusy = active.some((id) => body.includes(id));
    if (step && !isBusy) return endRound(run, step, round);
  }
}

/** Stores the current item's result. Then starts the next item, or closes the for-each if no path has led back to it. */
function endRound(run: RunDraft, step: RunStep, round: ForEachRound): readonly Task[] {
  const { progress } = run;
  const body = step.forEach?.body ?? [];
  // With an empty body, the wire leads from the for-each straight back to it.
  const isInside = (id: string): boolean => id === step.id || body.includes(id);
  const pathsBack = progress.arrivals.filter(({ from, to }) => to === step.id && isInside(from));
  progress.arrivals = progress.arrivals.filter((arrival) => !pathsBack.includes(arrival));
  const itemResult = run.values[lastResultName(step.id)] ?? null;
  run.values = { ...run.values, [itemResultName(step.id, round.item)]: itemResult };
  storeItemOutcome(run, step, round.item);
  if (pathsBack.length > 0) return nextRound(run, step, round);
  closeForEach(run, step);
  return completeStep(run, step);
}

/** Whether no item of a parallel for-each has been reported yet. */
export function isFirstItem({ left, count, skipped = 0 }: ForEachRound): boolean {
  // `left` does not include the current item.
  const unreportedItems = left.length + 1;
  const itemsToReport = count - skipped;
  return unreportedItems >= itemsToReport;
}

/** The hooks before a step. The items of a parallel for-each begin together, so all of theirs fire before the first. */
export function hooksBefore(run: RunDraft, { id }: RunStep, round: ForEachRound | undefined): readonly Task[] {
  const hooks = hooksOn(run, 'beforeStep', id);
  if (!round || !takesAnyItem(round) || hooks.length === 0) return hooks;
  if (!isFirstItem(round)) return NO_TASKS;
  const selectItem = (item: number): Task => ({ do: 'item', nodeId: round.step, item });
  const hooksOfAllItems = [round.item, ...round.left].flatMap((item) => [selectItem(item), ...hooks]);
  // The last task makes the first item the current one again.
  return [...hooksOfAllItems, selectItem(round.item)];
}

/**
 * Makes `item` the current one, since a parallel for-each takes reports in any order. Returns false if no report is
 * expected for it.
 */
export function switchToItem(run: RunDraft, round: ForEachRound | undefined, item: number): boolean {
  if (round?.item === item) return true;
  const step = round && stepOf(run.plan, round.step);
  if (!step || !takesAnyItem(round) || !round.left.includes(item)) return false;
  // The item that was current has not been reported, so it goes back among those that are left.
  const left = [round.item, ...round.left].filter((other) => other !== item).sort((a, b) => a - b);
  setRound(run, { ...round, left });
  setCurrentItem(run, step, item);
  return true;
}

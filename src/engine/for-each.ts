import { messageOf } from '../workflow/errors.ts';
import { DONE_PORT, EACH_PORT } from '../workflow/kinds/kind.ts';
import { excerpt, listOf, patched } from '../workflow/values.ts';
import { resetCounts } from './loops.ts';
import { exitsOf, loopKey, type RunForEach, type RunStep } from './plan.ts';
import { parseItems } from './results.ts';
import { type PlannedRun, type RunDraft, stepOf } from './run.ts';
import type { Round, Task } from './state.ts';
import {
  addToHistory,
  completeStep,
  failStep,
  hooksOn,
  markStepCurrent,
  type StepResult,
  storeResult,
} from './steps.ts';
import { lookupIn, valueOfText } from './variables.ts';

export const itemsOf = ({ values }: PlannedRun, { step }: Pick<Round, 'step'>): unknown[] =>
  listOf(values[`items-${step}`]);

/** Each item's result is a value of its own, so that storing one does not rewrite the others. */
export const itemResultName = (forEachId: string, item: number): string => `result-${item}-${forEachId}`;

/** The results up to the last finished item. An item that gave none has `null`. */
export function itemResults(run: PlannedRun, step: string): unknown[] {
  const results = itemsOf(run, { step }).map((_, item) => run.values[itemResultName(step, item)]);
  const finished = results.findLastIndex((result) => result !== undefined) + 1;
  return results.slice(0, finished).map((result) => result ?? null);
}

/** Names that tell the items of a for-each apart, fit for history. Unlike its place, an item keeps its name in another list. */
export function itemNames(run: RunDraft, step: string): string[] {
  const seen = new Map<string, number>();
  return itemsOf(run, { step }).map((item) => {
    const name = excerpt(JSON.stringify(run.environment.redact.value(item)), 200);
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return count > 1 ? `${name} (${count})` : name;
  });
}

/** Gives the task that does these items of a finished for-each again. The results of the others stand. */
export function redoItems(run: RunDraft, step: string, items: number[]): Task {
  run.values = { ...run.values, [`redo-${step}`]: items };
  return { do: 'begin', nodeId: step };
}

/** A list that a variable holds needs no report. */
export function beginForEach(run: RunDraft, step: RunStep, { list }: RunForEach): Task[] {
  const redo = listOf(run.values[`redo-${step.id}`]).map(Number);
  if (redo.length > 0) {
    run.values = patched(run.values, { [`redo-${step.id}`]: undefined });
    return firstRound(run, step, redo);
  }
  if (list === undefined) return markStepCurrent(run, step);
  let items: unknown[];
  try {
    items = parseItems(valueOfText(list, lookupIn(run)));
  } catch (error) {
    return failStep(run, step, { by: 'runsheet', reason: `${list} gives no list. ${messageOf(error)}` });
  }
  return startItems(run, step, items, 'runsheet');
}

export function startItems(run: RunDraft, step: RunStep, items: unknown[], by?: StepResult['by']): Task[] {
  const { id, forEach } = step;
  if (forEach && items.length > forEach.maxItems) {
    const reason = `It has ${items.length} items, and may take at most ${forEach.maxItems}. None was begun. Narrow the list, or raise the step's limit.`;
    return failStep(run, step, { by, reason });
  }
  addToHistory(run, step, {
    by,
    branch: items.length === 1 ? '1 item' : `${items.length} items`,
    output: JSON.stringify(items),
  });
  const earlierResults = itemsOf(run, { step: id }).map((_, item) => [itemResultName(id, item), undefined]);
  run.values = patched(run.values, { ...Object.fromEntries(earlierResults), [`items-${id}`]: items });
  return firstRound(run, step, [...items.keys()]);
}

function firstRound(run: RunDraft, step: RunStep, left: number[]): Task[] {
  const { id, forEach } = step;
  // In an outer loop it may have been done before, and is now under way again.
  run.record.done = run.record.done.filter((other) => other !== id);
  const began = forEach?.parallel ? run.environment.now : undefined;
  return nextRound(run, step, { step: id, item: 0, count: itemsOf(run, { step: id }).length, left, began });
}

function setRound({ progress }: RunDraft, round: Round): void {
  const rounds = progress.rounds ?? [];
  progress.rounds = [...rounds.filter(({ step }) => step !== round.step), round];
}

/** Begins the body for the first item that is left, or else goes on past the for-each. */
function nextRound(run: RunDraft, step: RunStep, round: Round): Task[] {
  const { record } = run;
  const [item, ...left] = round.left;
  record.items = { ...record.items, [step.id]: { number: round.count - left.length, count: round.count } };
  if (item === undefined) {
    closeForEach(run, step);
    return completeStep(run, step, DONE_PORT);
  }
  resetBody(run, step);
  setRound(run, { ...round, item, left, isOpen: round.began !== undefined });
  setCurrentItem(run, step, item);
  return [{ do: 'leave', nodeId: step.id, port: EACH_PORT }];
}

/** Each item begins with fresh loop bounds, and with none of the last one's results. */
function resetBody(run: RunDraft, { id, forEach }: RunStep): void {
  const body = forEach?.body.flatMap((member) => stepOf(run.plan, member) ?? []) ?? [];
  resetCounts(
    run,
    body.flatMap((step) => [step.id, ...exitsOf(step).flatMap(({ to }) => to.map(loopKey))]),
  );
  const paths = body.flatMap(({ name }) => ['', '.stderr', '.exitCode'].map((field) => `steps.${name}${field}`));
  run.values = { ...run.values };
  for (const path of [...paths, `last-${id}`]) if (path in run.values) run.values[path] = undefined;
}

/** Gives `{{steps.NAME.item}}` and `.index` their values. */
export function setCurrentItem(run: RunDraft, { id, name }: RunStep, item: number): [] {
  const value = listOf(run.values[`items-${id}`])[item];
  run.values = { ...run.values, [`steps.${name}.item`]: value, [`steps.${name}.index`]: item + 1 };
  run.progress.rounds = run.progress.rounds?.map((round) => (round.step === id ? { ...round, item } : round));
  return [];
}

function closeForEach(run: RunDraft, step: RunStep): void {
  const { id, name } = step;
  run.progress.rounds = run.progress.rounds?.filter((round) => round.step !== id);
  storeResult(run, step, itemResults(run, id));
  run.values = { ...run.values, [`steps.${name}.item`]: undefined, [`steps.${name}.index`]: undefined };
}

/** Ends the round of a for-each whose body has nothing left to do. If no path has come back, the for-each ends there. */
export function endIdleRound(run: RunDraft, active: string[]): Task[] | undefined {
  const { progress, plan } = run;
  for (const round of progress.rounds ?? []) {
    const step = stepOf(plan, round.step);
    const body = step?.forEach?.body ?? [];
    if (!step || active.some((id) => body.includes(id))) continue;
    const others = progress.arrivals.filter(({ from, to }) => to !== step.id || !(from === to || body.includes(from)));
    const hasReturned = others.length < progress.arrivals.length;
    progress.arrivals = others;
    run.values = { ...run.values, [itemResultName(step.id, round.item)]: run.values[`last-${step.id}`] ?? null };
    if (hasReturned) return nextRound(run, step, round);
    closeForEach(run, step);
    return completeStep(run, step);
  }
}

/** The hooks before a step. The items of a parallel for-each begin together, so all of theirs fire before the first. */
export function hooksBefore(run: RunDraft, { id }: RunStep, round: Round | undefined): Task[] {
  const hooks = hooksOn(run, 'beforeStep', id);
  if (!round?.isOpen || hooks.length === 0) return hooks;
  if (round.left.length < round.count - 1) return [];
  const show = (item: number): Task => ({ do: 'item', nodeId: round.step, item });
  return [...[round.item, ...round.left].flatMap((item) => [show(item), ...hooks]), show(round.item)];
}

/** Lets the items of a parallel for-each be reported in any order. Gives false if that one is not awaited. */
export function switchToItem(run: RunDraft, round: Round | undefined, item: number): boolean {
  if (round?.item === item) return true;
  const step = round && stepOf(run.plan, round.step);
  if (!step || !round.isOpen || !round.left.includes(item)) return false;
  const left = [round.item, ...round.left].filter((other) => other !== item).sort((a, b) => a - b);
  setRound(run, { ...round, left });
  setCurrentItem(run, step, item);
  return true;
}

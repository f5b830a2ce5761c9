// A run may have to return to a step in a for-each after it has moved on: to a check that no longer passes, or to the
// decision that led to a failing end. A snapshot holds what the for-each forgets in the meantime.

import { patched } from '../workflow/values.ts';
import { stepPath } from '../workflow/variables.ts';
import { countNamesOf, itemsOf } from './for-each.ts';
import { itemListName, itemResultName, lastResultName } from './for-each-names.ts';
import { resetCounts } from './loops.ts';
import { resultNamesOf } from './outcomes.ts';
import type { RunStep } from './plan.ts';
import type { ForEachRound } from './progress.ts';
import { enclosingRounds, type RunDraft, stepOf, stepsOf } from './run.ts';

export interface ItemSnapshot {
  /** The outermost first. */
  rounds: ForEachRound[];
  loops: Record<string, number>;
  values: Record<string, unknown>;
}

/** The names of the values that a for-each has for its current item. */
const itemValueNames = ({ id, name }: RunStep): string[] => [
  stepPath(name, 'item'),
  stepPath(name, 'index'),
  lastResultName(id),
];

/** The names of the values that hold a for-each's list and the result of each item. */
function listValueNames(run: RunDraft, { id }: RunStep): string[] {
  const resultNames = itemsOf(run, { step: id }).map((_, item) => itemResultName(id, item));
  return [itemListName(id), ...resultNames];
}

/** The names of the loop counts and values that belong to the current item of a for-each. */
function namesOfCurrentItem(run: RunDraft, outermost: ForEachRound | undefined): { loops: string[]; values: string[] } {
  const outerStep = stepOf(run.plan, outermost?.step);
  if (!outerStep?.forEach) return { loops: [], values: [] };
  const body = stepsOf(run.plan, outerStep.forEach.body);
  const innerForEaches = body.filter((step) => step.forEach);
  return {
    loops: body.flatMap(countNamesOf),
    values: [
      ...body.flatMap(resultNamesOf),
      ...[outerStep, ...innerForEaches].flatMap(itemValueNames),
      // An inner for-each has a new list for each outer item. The outermost list is the same for all of its items.
      ...innerForEaches.flatMap((inner) => listValueNames(run, inner)),
    ],
  };
}

function pick<Value>(record: Record<string, Value>, names: string[]): Record<string, Value> {
  const present = names.filter((name) => record[name] !== undefined);
  return Object.fromEntries(present.map((name) => [name, record[name] as Value]));
}

/** Copies the position, results and loop counts of the step's current item. Returns undefined outside a for-each. */
export function snapshotOfItem(run: RunDraft, step: RunStep): ItemSnapshot | undefined {
  const rounds = enclosingRounds(run, step.id);
  if (rounds.length === 0) return undefined;
  const names = namesOfCurrentItem(run, rounds[0]);
  return { rounds, loops: pick(run.progress.loops, names.loops), values: pick(run.values, names.values) };
}

/** Reopens the snapshot's item, with the results and loop counts that it had then. */
export function restoreItem(run: RunDraft, { rounds, loops, values }: ItemSnapshot): void {
  const { record, progress } = run;
  const names = namesOfCurrentItem(run, rounds[0]);
  const reopenedForEachIds = rounds.map(({ step }) => step);
  resetCounts(run, names.loops);
  progress.loops = { ...progress.loops, ...loops };
  // A value that the item did not have then must go, or the reopened item would inherit it.
  const cleared = Object.fromEntries(names.values.map((name) => [name, undefined]));
  run.values = patched(run.values, { ...cleared, ...values });
  const otherRounds = progress.rounds?.filter(({ step }) => !reopenedForEachIds.includes(step)) ?? [];
  progress.rounds = [...otherRounds, ...rounds];
  record.done = record.done.filter((id) => !reopenedForEachIds.includes(id));
}

// Remembers which steps and items have failed or were skipped, so that rules can test it.

import { OUTCOME, type Outcome } from '../workflow/results.ts';
import { listOf, patched } from '../workflow/values.ts';
import type { RunStep } from './plan.ts';
import type { PlannedRun, RunDraft } from './run.ts';
import { stepsOf } from './run.ts';

/** The name of the value that holds the outcome of a step's latest visit. */
export const outcomeName = (stepName: string): string => `latest.${stepName}.outcome`;

/** The name of the value that holds the indexes of a for-each's failed items. */
export const failedItemsName = (forEachId: string): string => `failed-${forEachId}`;

/** Every command that ends stores its error output, even if that is empty. So this shows that the command has run. */
export const hasStoredStderr = (values: PlannedRun['values'], stepName: string): boolean =>
  values[`steps.${stepName}.stderr`] !== undefined;

/** The names of the values that a visit to the step leaves. */
export function resultNamesOf({ id, name, implicitFields = [] }: RunStep): string[] {
  const fields = ['stderr', 'exitCode', ...implicitFields].map((field) => `steps.${name}.${field}`);
  return [`steps.${name}`, ...fields, outcomeName(name), failedItemsName(id)];
}

/**
 * Stores the outcome of a step's latest visit. A failure or a skip is always stored. A success is stored only if the
 * workflow reads the step's `outcome`, because most steps succeed and the values would grow for nothing.
 */
export function storeOutcome(run: RunDraft, { name, implicitFields }: RunStep, outcome: Outcome): void {
  const isStored = outcome !== 'succeeded' || implicitFields?.includes(OUTCOME);
  const value = isStored ? outcome : undefined;
  if (run.values[outcomeName(name)] !== value) run.values = patched(run.values, { [outcomeName(name)]: value });
}

export const failedIndexes = ({ values }: PlannedRun, forEachId: string): unknown[] =>
  listOf(values[failedItemsName(forEachId)]);

/**
 * Adds a finished item to the for-each's list of failed items, or removes it from that list. The item has failed if the
 * latest visit to one of its steps failed, or if an item of an inner for-each did. A call counts as one step, so a
 * failure that the called workflow has dealt with does not count.
 */
export function storeItemOutcome(run: RunDraft, { id, forEach }: RunStep, item: number): void {
  const body = stepsOf(run.plan, forEach?.body);
  const calledIds = new Set(body.flatMap(({ call }) => call?.body ?? []));
  const ownSteps = body.filter((step) => !calledIds.has(step.id));
  const hasFailed = ownSteps.some(
    (step) => run.values[outcomeName(step.name)] === 'failed' || failedIndexes(run, step.id).length > 0,
  );
  const earlier = failedIndexes(run, id);
  const isListedAsFailed = earlier.includes(item);
  if (hasFailed === isListedAsFailed) return;
  const failed = hasFailed ? [...earlier, item] : earlier.filter((other) => other !== item);
  run.values = { ...run.values, [failedItemsName(id)]: failed };
}

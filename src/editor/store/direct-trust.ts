import { directStepsAsHooks } from '../../workflow/direct.ts';
import type { Workflow } from '../../workflow/document.ts';
import { callOf, type McpHook } from '../../workflow/hooks.ts';
import { carryTrust, withVariablesEmptied } from '../../workflow/trust.ts';
import type { LocalApp } from '../backend/backend.ts';

/** A step's call as text, with each variable emptied, so that calls that differ only in their variables are equal. */
const withoutVariables = ({ action }: McpHook): string => withVariablesEmptied(JSON.stringify(callOf(action)));

/**
 * Keeps a direct step trusted if the user edited its call themselves, or if only its variables changed, as in a rename.
 * Any other change, such as a merge, brings in a call that nobody has read.
 */
export function carryDirectTrust(
  earlier: Workflow,
  later: Workflow,
  typedStepIds: ReadonlySet<string>,
  store: LocalApp['trust'],
): Promise<void> {
  const before = directStepsAsHooks(earlier);
  const beforeById = new Map(before.map((step) => [step.id, step]));
  const mayKeepTrust = directStepsAsHooks(later).filter((step) => {
    const earlierStep = beforeById.get(step.id);
    // A new step has no trust to keep, and an unchanged call keeps its trust anyway.
    if (!earlierStep || earlierStep.action === step.action) return false;
    return typedStepIds.has(step.id) || withoutVariables(earlierStep) === withoutVariables(step);
  });
  return carryTrust(before, mayKeepTrust, store);
}

import type { Workflow } from '../../document.ts';
import { comparisonOf, keepsNodes, type SideEffect } from './comparison.ts';
import { broughtValues, changedReferences, unsetVariables } from './references.ts';
import { strandedRules } from './rules.ts';
import { changedHooks, changedInheritance, changedKinds, changedSubFlows, changedWires } from './structure.ts';

export type { SideEffect };

const FINDERS = [
  changedHooks,
  changedWires,
  changedKinds,
  changedSubFlows,
  changedInheritance,
  changedReferences,
  broughtValues,
];

/**
 * Lists what an edit removed or rewrote besides what was asked, such as a hook that was removed with its step.
 * It compares the two documents, so that no edit can forget to report a side effect.
 */
export function sideEffectsOf(before: Workflow, after: Workflow): SideEffect[] {
  const comparison = comparisonOf(before, after);
  const finders = [...(keepsNodes(comparison) ? [changedWires] : FINDERS), unsetVariables, strandedRules];
  return finders.flatMap((find) => [...find(comparison)]);
}

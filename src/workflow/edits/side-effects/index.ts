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
 * What an edit dropped or rewrote besides what was asked. It is read from the two documents, so no edit can forget to
 * tell: a change is a side effect when it follows from another, as a hook's removal does from its step's.
 */
export function sideEffectsOf(before: Workflow, after: Workflow): SideEffect[] {
  const comparison = comparisonOf(before, after);
  const finders = [...(keepsNodes(comparison) ? [changedWires] : FINDERS), unsetVariables, strandedRules];
  return finders.flatMap((find) => [...find(comparison)]);
}

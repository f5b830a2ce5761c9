import type { Workflow } from '../../document.ts';
import { comparisonOf, keepsReferenceTargets, type SideEffect } from './comparison.ts';
import { addedInputsAndFiles, changedReferences, unsetVariables } from './references.ts';
import { rulesOnRemovedOptions } from './rules.ts';
import { changedHooks, changedInheritance, changedKinds, changedSubFlows } from './structure.ts';
import { changedWires } from './wires.ts';

export type { SideEffect };

const FINDERS = [
  changedHooks,
  changedWires,
  changedKinds,
  changedSubFlows,
  changedInheritance,
  changedReferences,
  addedInputsAndFiles,
];

/**
 * Lists what an edit removed or rewrote besides what was asked, such as a hook that was removed with its step.
 * It compares the two documents, so that no edit can forget to report a side effect.
 */
export function sideEffectsOf(before: Workflow, after: Workflow): SideEffect[] {
  const comparison = comparisonOf(before, after);
  // An edit such as typing changes nothing that can be referred to, so the other `FINDERS` are skipped to save time.
  const structureFinders = keepsReferenceTargets(comparison) ? [changedWires] : FINDERS;
  const finders = [...structureFinders, unsetVariables, rulesOnRemovedOptions];
  return finders.flatMap((find) => [...find(comparison)]);
}

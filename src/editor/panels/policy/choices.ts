import { create } from 'zustand';
import type { InjectOptions } from '../../../policy/review.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { useDocument, wasOpened } from '../../store/document.ts';

export interface Choices extends Required<Pick<InjectOptions, 'skip' | 'add' | 'inputs' | 'servers' | 'steps'>> {
  task: string;
  addPhases: string[];
}

const NONE: Choices = { task: '', skip: [], add: [], inputs: {}, servers: {}, steps: {}, addPhases: [] };

/** The user's choices in the review. They are kept when the panel closes, since a fix may open another panel. */
export const useChoices = create<Choices>(() => NONE);

/** The typed parameters that belong to the workflow just before an Apply, and just after it. */
const inputsAt = new WeakMap<Workflow, Choices['inputs']>();

/**
 * Clears the typed parameters after Apply, so that they cannot overwrite a later edit of a hook. Undo restores them.
 */
export function clearAppliedInputs(before: Workflow, after: Workflow): void {
  inputsAt.set(after, {});
  inputsAt.set(before, useChoices.getState().inputs);
  useChoices.setState({ inputs: {} });
}

useDocument.subscribe((state, before) => {
  if (wasOpened(state, before)) useChoices.setState(NONE);
  const inputs = inputsAt.get(state.workflow);
  const crossesApply = state.cause === 'history' && state.workflow !== before.workflow && inputsAt.has(before.workflow);
  if (inputs && crossesApply) useChoices.setState({ inputs });
});

/** Returns the list with `item` at its end if `isIn`, and otherwise without it. */
export function toggled(list: string[], item: string, isIn: boolean): string[] {
  const others = list.filter((other) => other !== item);
  return isIn ? [...others, item] : others;
}

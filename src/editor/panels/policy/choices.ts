import { create } from 'zustand';
import type { InjectOptions } from '../../../policy/review.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { useDocument, wasOpened } from '../../store/document.ts';

export interface Choices extends Required<Pick<InjectOptions, 'skip' | 'add' | 'inputs' | 'servers' | 'steps'>> {
  task: string;
  addPhases: string[];
}

const NO_CHOICES: Choices = { task: '', skip: [], add: [], inputs: {}, servers: {}, steps: {}, addPhases: [] };

/** The user's choices in the review. They are kept when the panel closes, since a fix may open another panel. */
export const useChoices = create<Choices>(() => NO_CHOICES);

/** The typed parameters that belong to the workflow as it was just before each Apply, and just after it. */
const inputsByWorkflow = new WeakMap<Workflow, Choices['inputs']>();

/** Clears the typed parameters after Apply, so that they cannot overwrite a later edit of a hook. */
export function clearAppliedInputs(before: Workflow, after: Workflow): void {
  // Redo returns to `after` and must clear them again. Undo returns to `before` and must bring them back.
  inputsByWorkflow.set(after, {});
  inputsByWorkflow.set(before, useChoices.getState().inputs);
  useChoices.setState({ inputs: {} });
}

useDocument.subscribe((state, before) => {
  if (wasOpened(state, before)) useChoices.setState(NO_CHOICES);
  const inputs = inputsByWorkflow.get(state.workflow);
  const undoesOrRedoesApply =
    state.cause === 'history' && state.workflow !== before.workflow && inputsByWorkflow.has(before.workflow);
  if (inputs && undoesOrRedoesApply) useChoices.setState({ inputs });
});

/** Returns the list with `item` at its end if `isIn`, and otherwise without it. */
export function toggled(list: string[], item: string, isIn: boolean): string[] {
  const others = list.filter((other) => other !== item);
  return isIn ? [...others, item] : others;
}

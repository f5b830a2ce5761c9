import { create } from 'zustand';
import type { InjectOptions } from '../../../policy/review.ts';
import { useDocument } from '../../store/document.ts';

export interface Choices extends Required<Pick<InjectOptions, 'skip' | 'add' | 'inputs' | 'servers' | 'steps'>> {
  task: string;
  addPhases: string[];
}

const NONE: Choices = { task: '', skip: [], add: [], inputs: {}, servers: {}, steps: {}, addPhases: [] };

/** The review in hand. It outlives the panel, because a remedy may take the user to another one. */
export const useChoices = create<Choices>(() => NONE);

useDocument.subscribe(({ cause, workflow }, before) => {
  if (cause === 'open' && workflow !== before.workflow) useChoices.setState(NONE);
});

export function toggled(list: string[], item: string, isIn: boolean): string[] {
  return [...list.filter((other) => other !== item), ...(isIn ? [item] : [])];
}

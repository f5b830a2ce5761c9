import type { Workflow } from '../../workflow/document.ts';
import { hunksOf, unitsOf } from './units.ts';

/** A hand edit that no field of the workflow can hold. */
export interface Leftover {
  path: string;
  section: string;
  added?: string;
  removed?: string;
}

export interface Pull {
  sides: { base?: Workflow; ours: Workflow; theirs: Workflow };
  leftovers: Leftover[];
}

export const leftoversOf = (path: string, exported: string, edited: string): Leftover[] =>
  hunksOf(unitsOf(exported), unitsOf(edited)).flatMap(({ removed, added }) => [
    ...removed.map(({ section, text }) => ({ path, section, removed: text })),
    ...added.map(({ section, text }) => ({ path, section, added: text })),
  ]);

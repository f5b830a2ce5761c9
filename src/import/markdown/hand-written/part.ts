import type { Section } from './sections.ts';

/** A run of lines that may become a step. */
export interface Part {
  /** Its first line, counted from 0. It ends where the next part begins. */
  line: number;
  title: string;
  /** The author wrote it as a step. `findSteps` also makes steps of some other parts. */
  isStep: boolean;
  /** Its first line is a heading with exactly the text of its title. */
  isTitleLine?: boolean;
  /** It introduces the steps that follow, as the heading above them does. */
  introducesSteps?: boolean;
  /** The phase that holds it. */
  group?: { title: string };
}

export function partOf({ line, title, isPlainHeading }: Section, role: Pick<Part, 'isStep' | 'introducesSteps'>): Part {
  return { line, title, isTitleLine: isPlainHeading, ...role };
}

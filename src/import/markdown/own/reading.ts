import type { KindName } from '../../../workflow/kinds/index.ts';
import type { Fields, Log } from '../../report.ts';
import type { Skill } from '../skill.ts';
import type { Line } from './line.ts';
import type { Passage } from './passage.ts';

/** What the readers of an export's parts share. */
export interface Reading {
  skill: Skill;
  log: Log;
  /** What the names of the workflow's own agents begin with. */
  prefix: string;
  /** Every passage of every file so far, to find what no reader took. */
  passages: Passage[];
  /** Reads the sub-flow that a step runs, and gives its id and what its caller set. */
  subFlow(name: string, purpose: string | undefined): Fields | undefined;
}

/** One line of a list of ways on. */
export interface Way {
  when: Line;
  exit: string;
}

export interface ReadStep {
  type: KindName;
  data: Fields;
  /** The port of each of the step's listed ways on, in their order. */
  ports?: (string | undefined)[];
  /** What its agent is named after. */
  slug?: string;
}

/** Gives nothing for a step that is not of its kind. */
export type StepReader = (passage: Passage, ways: Way[], reading: Reading) => ReadStep | undefined;

import type { Workflow } from '../../workflow/document.ts';
import type { PathPart } from '../../workflow/three-way.ts';

export type Side = 'ours' | 'theirs';

/** One side, or both in the order that is named. */
export type Resolution = Side | 'oursFirst' | 'theirsFirst';

export const otherSide = (side: Side): Side => (side === 'ours' ? 'theirs' : 'ours');

/** The side that is kept alone, or that comes first. */
export const leadingSide = (resolution: Resolution): Side =>
  resolution === 'ours' || resolution === 'oursFirst' ? 'ours' : 'theirs';

export const keepsBoth = (resolution: Resolution): boolean => resolution !== leadingSide(resolution);

export interface Versions {
  base?: Workflow;
  ours: Workflow;
  theirs: Workflow;
}

/** Something that both sides changed, each in its own way, as text to show. A side that removed it has none. */
export interface Conflict {
  key: string;
  place: string;
  base?: string;
  ours?: string;
  theirs?: string;
  canKeepBoth?: boolean;
}

export interface ConflictAtPath {
  path: PathPart[];
  values: { base?: unknown; ours: unknown; theirs: unknown };
  /** Which part of the value is meant, such as a line. */
  part?: string;
  canKeepBoth?: boolean;
}

/** Records a conflict, and returns how it is to be resolved. */
export type Ask = (conflict: ConflictAtPath) => Resolution;

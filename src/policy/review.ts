import type { Problem } from '../workflow/problem.ts';
import type { Analysis } from './analysis.ts';

/** What the user is shown before anything changes. */
export interface Review {
  analysis: Analysis;
  /** Phase by phase, in running order. */
  hooks: ReviewedHook[];
  questions: PhaseQuestion[];
  /** Errors first. */
  problems: Problem[];
}

export interface ReviewedHook {
  phase: string;
  plugin: string;
  hook: string;
  required: boolean;
  reason: string;
  /**
   * `restore`: it is there, but disabled or optional. `unplaced`: it waits for an answer about its phase.
   * `leftOut`: it is optional, and the workflow has none of its phases.
   */
  status: 'add' | 'present' | 'restore' | 'unplaced' | 'skipped' | 'leftOut';
  server: string;
  tools: string[];
  inputs: string[];
  outputs: string[];
  /** The steps or groups that it follows. */
  nodeIds: string[];
}

/** A phase that a hook needs and the workflow lacks. */
export interface PhaseQuestion {
  phase: string;
  /** Each is `PLUGIN/HOOK`. */
  hooks: string[];
  /** The steps that these hooks can follow without breaking a required-after rule. */
  steps: { id: string; name: string; title: string }[];
  answered: boolean;
}

export const changesWorkflow = ({ status }: ReviewedHook): boolean => status === 'add' || status === 'restore';
export const isDropped = ({ status }: ReviewedHook): boolean => status === 'skipped' || status === 'leftOut';

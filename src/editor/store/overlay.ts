import { create } from 'zustand';
import type { Change } from '../../changes/compare.ts';
import type { Workflow } from '../../workflow/document.ts';
import type { McpHook } from '../../workflow/hooks.ts';

export type StepProgress = 'current' | 'done' | 'failed' | 'interrupted' | 'skipped';
/** `recovered`: it has failed, and passed since. */
export type HookProgress = 'pending' | 'passed' | 'failed' | 'recovered';

/** What is drawn over the main flow without being part of it. */
export interface Overlay {
  /** The run being shown, by node, wire and hook id. */
  run?: {
    steps: ReadonlyMap<string, StepProgress>;
    /** How far a step has come, such as "3 of 7". */
    counts?: ReadonlyMap<string, string>;
    wires: ReadonlySet<string>;
    hooks: ReadonlyMap<string, HookProgress>;
  };
  /** What has changed since an earlier version, in any flow. */
  comparison?: { earlier: Workflow; changes: Change[] };
  /** Hooks that a policy review would add. */
  proposedHooks?: McpHook[];
}

export const useOverlay = create<Overlay>(() => ({}));

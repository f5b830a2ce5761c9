import { create } from 'zustand';
import type { Change } from '../../changes/compare.ts';
import type { Workflow } from '../../workflow/document.ts';
import type { McpHook } from '../../workflow/hooks.ts';

export type StepProgress = 'current' | 'done' | 'skipped';
export type HookProgress = 'pending' | 'passed' | 'failed';

/** What is drawn over the main flow without being part of it. */
export interface Overlay {
  /** The run being shown, by node, wire and hook id. */
  run?: {
    steps: ReadonlyMap<string, StepProgress>;
    wires: ReadonlySet<string>;
    hooks: ReadonlyMap<string, HookProgress>;
  };
  /** What has changed since an earlier version, in any flow. */
  comparison?: { earlier: Workflow; changes: Change[] };
  /** Hooks that a policy review would add. */
  proposedHooks?: McpHook[];
}

export const useOverlay = create<Overlay>(() => ({}));

import { create } from 'zustand';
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
  /** Hooks that a policy review would add. */
  proposedHooks?: McpHook[];
}

export const useOverlay = create<Overlay>(() => ({}));

import { create } from 'zustand';
import type { Change } from '../../changes/compare.ts';
import type { Workflow } from '../../workflow/document.ts';
import type { McpHook } from '../../workflow/hooks.ts';

/** `asked` is a rehearsal's `current`. */
type RunProgress = 'current' | 'asked' | 'done' | 'failed' | 'interrupted' | 'skipped';
/** `partly`: scenarios take the step, but not every way out of it. */
type Covered = 'covered' | 'partly' | 'missed';
export type StepProgress = RunProgress | Covered;
/** `recovered`: it has failed, and passed since. */
export type HookProgress = 'pending' | 'passed' | 'failed' | 'recovered';

/** What is drawn over the main flow without being part of it. */
export interface Overlay {
  /** The run, rehearsal or coverage being shown, by node, wire and hook id. */
  run?: {
    steps: ReadonlyMap<string, StepProgress>;
    /** How far a step has come, such as "3 of 7". */
    counts?: ReadonlyMap<string, string>;
    wires: ReadonlySet<string>;
    /** Those that no scenario takes. */
    missedWires?: ReadonlySet<string>;
    hooks: ReadonlyMap<string, HookProgress>;
  };
  /** What has changed since an earlier version, in any flow. */
  comparison?: { earlier: Workflow; changes: Change[] };
  /** Hooks that a policy review would add. */
  proposedHooks?: McpHook[];
}

export const useOverlay = create<Overlay>(() => ({}));

const drawn: { real?: Overlay['run']; rehearsed?: Overlay['run'] } = {};

/** A real run may go on during a rehearsal, and gets the canvas back after it. */
export function drawRun(source: keyof typeof drawn, run: Overlay['run']): void {
  drawn[source] = run;
  useOverlay.setState({ run: drawn.rehearsed ?? drawn.real });
}

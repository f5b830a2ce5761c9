import { create } from 'zustand';
import type { Workflow } from '../../workflow/document.ts';
import { blankWorkflow } from '../../workflow/edits/flow.ts';
import { UserError } from '../../workflow/errors.ts';
import { toast } from '../ui/notices.ts';
import { shareUnchanged } from './share-unchanged.ts';

const MAX_UNDO_STEPS = 200;
const TYPING_PAUSE_MS = 1500;

export interface DocumentState {
  /** The workflow exactly as it is saved. */
  workflow: Workflow;
  /** Its file, relative to the project. */
  path: string;
  /** What made the latest change. */
  cause: 'open' | 'edit' | 'history' | 'outside';
  past: Workflow[];
  future: Workflow[];
}

export const useDocument = create<DocumentState>(() => ({
  workflow: blankWorkflow('', ''),
  path: '',
  cause: 'open',
  past: [],
  future: [],
}));

export const currentWorkflow = (): Workflow => useDocument.getState().workflow;

let lastMerge: { key: string; at: number } | undefined;

export function openDocument(workflow: Workflow, path: string): void {
  lastMerge = undefined;
  useDocument.setState({ workflow, path, cause: 'open', past: [], future: [] });
}

function commit(next: Workflow, cause: DocumentState['cause'], mergeKey?: string): void {
  const { workflow, past } = useDocument.getState();
  if (next === workflow) return;
  const merges = lastMerge !== undefined && lastMerge.key === mergeKey && Date.now() - lastMerge.at < TYPING_PAUSE_MS;
  lastMerge = mergeKey === undefined ? undefined : { key: mergeKey, at: Date.now() };
  useDocument.setState({
    workflow: next,
    cause,
    past: merges ? past : [...past, workflow].slice(-MAX_UNDO_STEPS),
    future: [],
  });
}

/**
 * Applies a pure edit as one undo step; edits in quick succession with one `mergeKey` share a step.
 * A refused edit is shown to the user, and gives `false`.
 */
export function applyEdit(edit: (workflow: Workflow) => Workflow, mergeKey?: string): boolean {
  try {
    commit(edit(currentWorkflow()), 'edit', mergeKey);
    return true;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    toast(error.message, { tone: 'danger' });
    return false;
  }
}

/** Takes a version from outside (disk, an agent) as one undo step. What did not change keeps its identity. */
export function replaceDocument(workflow: Workflow): void {
  commit(shareUnchanged(currentWorkflow(), workflow), 'outside');
}

export function undo(): void {
  const { workflow, past, future } = useDocument.getState();
  const previous = past.at(-1);
  lastMerge = undefined;
  if (previous)
    useDocument.setState({
      workflow: previous,
      cause: 'history',
      past: past.slice(0, -1),
      future: [...future, workflow],
    });
}

export function redo(): void {
  const { workflow, past, future } = useDocument.getState();
  const next = future.at(-1);
  lastMerge = undefined;
  if (next)
    useDocument.setState({ workflow: next, cause: 'history', past: [...past, workflow], future: future.slice(0, -1) });
}

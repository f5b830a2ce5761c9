import { create } from 'zustand';
import type { Workflow } from '../../workflow/document.ts';
import { blankWorkflow } from '../../workflow/edits/flow.ts';
import { revertEdit } from '../../workflow/edits/revert.ts';
import { type SideEffect, sideEffectsOf } from '../../workflow/edits/side-effects/index.ts';
import { UserError } from '../../workflow/errors.ts';
import { addToToast, announce, dismissToast, type Tone, toast, useNotices } from '../ui/notices.ts';
import { shareUnchanged } from './share-unchanged.ts';

const MAX_UNDO_STEPS = 200;
const TYPING_PAUSE_MS = 1500;
const MAX_SIDE_EFFECTS_SHOWN = 4;

export interface DocumentState {
  /** The workflow exactly as it is saved. */
  workflow: Workflow;
  /** Its file, relative to the project. */
  path: string;
  /** It came from a link, and has no file yet. */
  isReadOnly: boolean;
  /** What made the latest change. */
  cause: 'open' | 'edit' | 'history' | 'outside';
  past: Workflow[];
  future: Workflow[];
}

export const useDocument = create<DocumentState>(() => ({
  workflow: blankWorkflow('', ''),
  path: '',
  isReadOnly: false,
  cause: 'open',
  past: [],
  future: [],
}));

export const currentWorkflow = (): Workflow => useDocument.getState().workflow;
export const useIsReadOnly = (): boolean => useDocument(({ isReadOnly }) => isReadOnly);

/** The latest edit, if the next one with the same key may join its undo step. */
let lastMerge: { key: string; at: number } | undefined;

/** Makes the next edit begin an undo step of its own, even if it has the same key as the last edit. */
function closeUndoStep(): void {
  lastMerge = undefined;
}

/** The notices that offer Undo, each with the version from before its edit. */
const undoNotices = new Map<number, Workflow>();

/** Dismisses the notices whose Undo `isStale`, and forgets those that have already gone from the screen. */
function dismissUndoNotices(isStale: (before: Workflow) => boolean): void {
  const shown = new Set(useNotices.getState().toasts.map(({ id }) => id));
  for (const [id, before] of undoNotices) {
    if (shown.has(id) && !isStale(before)) continue;
    undoNotices.delete(id);
    dismissToast(id);
  }
}

export function openDocument(workflow: Workflow, path: string, { isReadOnly = false } = {}): void {
  dismissUndoNotices(() => true);
  closeUndoStep();
  useDocument.setState({ workflow, path, isReadOnly, cause: 'open', past: [], future: [] });
}

/**
 * For a subscriber to `useDocument`: whether this change opened a workflow. Comparing the workflows' ids would not do,
 * because two files can have the same id.
 */
export function wasOpened(state: DocumentState, before: DocumentState): boolean {
  return state.cause === 'open' && state.workflow !== before.workflow;
}

/** Edits with the same key share an undo step, until the user pauses. */
function joinsLastUndoStep(mergeKey: string | undefined): boolean {
  if (!lastMerge || lastMerge.key !== mergeKey) return false;
  return Date.now() - lastMerge.at < TYPING_PAUSE_MS;
}

/** Makes `next` the current workflow, and records an undo step for it. */
function commit(next: Workflow, cause: DocumentState['cause'], mergeKey?: string): void {
  const { workflow, past } = useDocument.getState();
  if (next === workflow) return;
  const nextPast = joinsLastUndoStep(mergeKey) ? past : [...past, workflow].slice(-MAX_UNDO_STEPS);
  lastMerge = mergeKey === undefined ? undefined : { key: mergeKey, at: Date.now() };
  useDocument.setState({ workflow: next, cause, past: nextPast, future: [] });
}

/**
 * Reverts the edit that led from `before` to `after`. If it is the latest edit, this is a plain undo. Otherwise it is
 * reverted by a new edit, which keeps the later ones.
 */
export function undoEdit(before: Workflow, after: Workflow): void {
  if (currentWorkflow() === after) undo();
  else applyEdit((now) => revertEdit(now, before, after));
}

/**
 * Shows a notice about the latest edit. Its Undo button reverts only that edit, even after later ones. Returns the
 * notice's id. If there is no edit to undo, it shows nothing and returns undefined.
 */
export function offerUndo(message: string, tone?: Tone): number | undefined {
  const { workflow: after, past } = useDocument.getState();
  const before = past.at(-1);
  if (!before) return undefined;
  const run = (): void => undoEdit(before, after);
  const noticeId = toast(message, { tone, action: { label: 'Undo', run } });
  undoNotices.set(noticeId, before);
  return noticeId;
}

type DocumentEdit = (workflow: Workflow) => Workflow;

/** Shows what else an edit changed, in a notice with Undo. Harmful side effects come first, and make it a warning. */
function reportSideEffects(sideEffects: SideEffect[], heading?: string): void {
  const harmful = sideEffects.filter(({ isHarmless }) => !isHarmless);
  const harmless = sideEffects.filter(({ isHarmless }) => isHarmless);
  const shown = [...harmful, ...harmless].slice(0, MAX_SIDE_EFFECTS_SHOWN);
  const lines = shown.map(({ message }) => message);
  const hiddenCount = sideEffects.length - shown.length;
  if (hiddenCount > 0) lines.push(`And ${hiddenCount} more.`);
  if (heading) lines.unshift(`${heading}.`);
  offerUndo(lines.join('\n'), harmful.length > 0 ? 'warning' : undefined);
}

/** Commits an edit, and passes the side effects of its whole undo step to `notify`. Returns false if it is refused. */
function perform(
  edit: DocumentEdit,
  mergeKey: string | undefined,
  notify: (sideEffects: SideEffect[]) => void,
): boolean {
  const earlier = currentWorkflow();
  try {
    if (useDocument.getState().isReadOnly) throw new UserError('failed', 'Save a copy to edit this workflow.');
    commit(edit(earlier), 'edit', mergeKey);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    toast(error.message, { tone: 'danger' });
    return false;
  }
  const { workflow, past } = useDocument.getState();
  const beforeUndoStep = past.at(-1);
  // An edit that changed nothing has no side effects to report.
  if (workflow === earlier || !beforeUndoStep) return true;
  // Replace the earlier notice for this undo step, so that each typed letter does not get its own.
  dismissUndoNotices((before) => before === beforeUndoStep);
  notify(sideEffectsOf(beforeUndoStep, workflow));
  return true;
}

/**
 * Applies a pure edit as one undo step, and shows its side effects. Edits in quick succession with the same `mergeKey`
 * share a step. If the edit is refused, shows why and returns false.
 */
export function applyEdit(edit: DocumentEdit, mergeKey?: string): boolean {
  return perform(edit, mergeKey, (sideEffects) => {
    if (sideEffects.length > 0) reportSideEffects(sideEffects);
  });
}

/** Like `applyEdit`, and shows `message` with Undo. If the result `isVisible`, only screen readers get the message. */
export function applyAndNotify(message: string, edit: DocumentEdit, { isVisible = false } = {}): boolean {
  return perform(edit, undefined, (sideEffects) => {
    if (sideEffects.length > 0) reportSideEffects(sideEffects, message);
    else if (isVisible) announce(message);
    else offerUndo(message);
  });
}

/** Takes a version from outside (disk, an agent) as one undo step. What did not change keeps its identity. */
export function replaceDocument(workflow: Workflow): void {
  commit(shareUnchanged(currentWorkflow(), workflow), 'outside');
}

/** The versions that `applyOutsideChange` has brought in. The editor asks before it undoes one of them. */
const outsideVersions = new WeakSet<Workflow>();
export const isFromOutside = (version: Workflow): boolean => outsideVersions.has(version);

/** Like `replaceDocument`, and notifies the user, who did not make this change here. */
export function applyOutsideChange(workflow: Workflow, message: string): void {
  const earlier = currentWorkflow();
  replaceDocument(workflow);
  const latest = currentWorkflow();
  // Nothing has changed, so there is no step for an Undo button to revert.
  if (latest === earlier) {
    toast(message);
    return;
  }
  outsideVersions.add(latest);
  const noticeId = offerUndo(message);
  if (noticeId === undefined) return;
  // The notice is already shown, and gets a summary of the changes once that code has loaded. If loading fails, the
  // notice stays as it is.
  import('./change-summary.ts').then(
    ({ summarizeChanges }) => addToToast(noticeId, summarizeChanges(earlier, latest)),
    () => undefined,
  );
}

export function undo(): void {
  const { workflow, past, future } = useDocument.getState();
  const previous = past.at(-1);
  // A notice that offers to undo this same step is no longer needed.
  dismissUndoNotices((before) => before === previous);
  closeUndoStep();
  if (!previous) return;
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
  closeUndoStep();
  if (!next) return;
  useDocument.setState({ workflow: next, cause: 'history', past: [...past, workflow], future: future.slice(0, -1) });
}

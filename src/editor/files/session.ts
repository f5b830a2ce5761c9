import { create } from 'zustand';
import type { ReadResult } from '../../import/index.ts';
import type { Repair, ShellHook, StoredWorkflow } from '../../server/contract.ts';
import type { Workflow } from '../../workflow/document.ts';
import { currentWorkflow, useDocument } from '../store/document.ts';
import type { StoredDraft } from './drafts.ts';

/** Why the file does not hold what the editor shows. `unsaved` is a failed request, which is tried again. */
export type SaveProblem =
  { kind: 'changed'; theirs: StoredWorkflow } | { kind: 'gone' } | { kind: 'unreadable' | 'unsaved'; message: string };

/** What reading the file changed and found. */
export interface ReadReport {
  migrated: boolean;
  repairs: Repair[];
  shellHooks: ShellHook[];
  /** The workflow as it was read, if it came from a skill or command. */
  openedSkill?: Workflow;
  /** The options that `shellHooks` were read from. The user trusts these, even if the document has changed since. */
  slashCommandOptions: Workflow['slashCommandOptions'];
}

/** Connects the document in the editor to its file. */
export interface FileSession {
  /** New each time a file is opened. It keys this tab's draft. */
  id: string;
  root: string;
  file: string;
  revision: string;
  /** False for an original: a file outside the workflows folder, which is never changed. Edits to it go into a copy. */
  savable: boolean;
  /** The latest rename or deletion in the project when this tab last looked. Only later ones can concern its file. */
  lastMove: string;
  /** The workflow as saved in `revision`. If the editor holds a different object, it has unsaved edits. */
  saved: Workflow;
  /** The version that was sent in a save that has not been confirmed. It may have reached the disk all the same. */
  unconfirmedSave?: Workflow;
  report: ReadReport;
  saveProblem?: SaveProblem;
  /** Edits to this file that an earlier visit could not save. */
  offer?: StoredDraft;
}

export const useSession = create<{ session?: FileSession }>(() => ({}));

export const currentSession = (): FileSession | undefined => useSession.getState().session;

/** Changes the open session, and keeps the document's path and the address bar in step with it. */
export function updateSession(patch: Partial<FileSession>): void {
  const before = currentSession();
  if (!before) return;
  // A new revision tells us what the file holds, so it no longer matters whether an unconfirmed save reached it.
  const unconfirmedSave = patch.revision ? undefined : before.unconfirmedSave;
  const session = { ...before, unconfirmedSave, ...patch };
  useSession.setState({ session });
  const isNewFile = session.file !== useDocument.getState().path;
  if (isNewFile) useDocument.setState({ path: session.file });
  if (isNewFile || session.lastMove !== before.lastMove) showInAddress(session);
}

/**
 * Puts the file in the address bar. The history entry also keeps `lastMove`, so that the browser's Back button can find
 * the workflow even if it is renamed later.
 */
export function showInAddress({ file, lastMove }: Pick<FileSession, 'file' | 'lastMove'>): void {
  history.replaceState({ lastMove }, '', addressOf(file));
}

export function hasUnsavedEdits(): boolean {
  const session = currentSession();
  return session !== undefined && session.saved !== currentWorkflow();
}

/** The URL of a workflow, or of the home page. */
export const addressOf = (file?: string): string =>
  location.pathname + (file ? `?file=${encodeURIComponent(file).replaceAll('%2F', '/')}` : '');

export function reportOf({ migrated, repairs, shellHooks, workflow }: ReadResult): ReadReport {
  const openedSkill = workflow.opened ? workflow : undefined;
  return { migrated, repairs, shellHooks, slashCommandOptions: workflow.slashCommandOptions, openedSkill };
}

/** Whether two workflows are equal, apart from the time at which they were last saved. */
export function sameContent(a: Workflow, b: Workflow): boolean {
  return JSON.stringify({ ...a, updatedAt: undefined }) === JSON.stringify({ ...b, updatedAt: undefined });
}

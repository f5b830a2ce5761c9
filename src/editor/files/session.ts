import { create } from 'zustand';
import type { ReadResult } from '../../import/index.ts';
import type { Repair, ShellHook, StoredWorkflow } from '../../server/contract.ts';
import type { Workflow } from '../../workflow/document.ts';
import { currentWorkflow, useDocument } from '../store/document.ts';
import type { Draft } from './drafts.ts';

/** Why the file does not hold what the editor shows. */
export type Trouble =
  { kind: 'changed'; theirs: StoredWorkflow } | { kind: 'gone' } | { kind: 'unreadable' | 'unsaved'; message: string };

/** What reading the file changed and found. */
export interface Report {
  migrated: boolean;
  repairs: Repair[];
  shellHooks: ShellHook[];
  /** The workflow as it was read, if it is an opened skill. */
  opened?: Workflow;
  /** Where `shellHooks` came from: trust goes to these, whatever the document holds by then. */
  slashCommandOptions: Workflow['slashCommandOptions'];
}

/** The tie between the document in the editor and its file. */
export interface Session {
  /** New each time a file is opened. It keys this tab's draft. */
  id: string;
  root: string;
  file: string;
  revision: string;
  savable: boolean;
  /** The latest rename or deletion in the project when this tab last looked. Only later ones can concern its file. */
  lastMove: string;
  /** The document that `revision` holds. Any other object in the editor has unsaved edits. */
  saved: Workflow;
  /** A save that was not confirmed. It may have reached the disk all the same. */
  unanswered?: Workflow;
  report: Report;
  trouble?: Trouble;
  /** Edits to this file that an earlier visit could not save. */
  offer?: Draft;
}

export const useSession = create<{ session?: Session }>(() => ({}));

export const currentSession = (): Session | undefined => useSession.getState().session;

export function updateSession(patch: Partial<Session>): void {
  const before = currentSession();
  const settled = patch.revision && { unanswered: undefined };
  useSession.setState(({ session }) => ({ session: session && { ...session, ...settled, ...patch } }));
  const session = currentSession();
  if (!session) return;
  const isNewFile = session.file !== useDocument.getState().path;
  if (isNewFile) useDocument.setState({ path: session.file });
  if (isNewFile || session.lastMove !== before?.lastMove) showInAddress(session);
}

/** The history entry also keeps `lastMove`, by which Back finds the workflow after a rename. */
export function showInAddress({ file, lastMove }: Pick<Session, 'file' | 'lastMove'>): void {
  history.replaceState({ lastMove }, '', addressOf(file));
}

export function hasUnsavedEdits(): boolean {
  const session = currentSession();
  return session !== undefined && session.saved !== currentWorkflow();
}

/** The page's address for a workflow, or for the first screen. */
export const addressOf = (file?: string): string =>
  location.pathname + (file ? `?file=${encodeURIComponent(file).replaceAll('%2F', '/')}` : '');

export function reportOf({ migrated, repairs, shellHooks, workflow }: ReadResult): Report {
  const opened = workflow.opened && workflow;
  return { migrated, repairs, shellHooks, slashCommandOptions: workflow.slashCommandOptions, opened };
}

export function sameContent(a: Workflow, b: Workflow): boolean {
  return JSON.stringify({ ...a, updatedAt: undefined }) === JSON.stringify({ ...b, updatedAt: undefined });
}

import type { Workflow } from '../../workflow/document.ts';
import { backend } from '../backend/backend.ts';
import { createTaskQueue } from '../backend/timing.ts';
import { currentWorkflow, useDocument } from '../store/document.ts';
import { toast } from '../ui/notices.ts';
import { finishTyping } from '../ui/typing.ts';
import { deleteDraft, type StoredDraft, stashDraft, storeDraft } from './drafts.ts';
import { reconcile, saveRequest } from './reconcile.ts';
import { currentSession, type FileSession, hasUnsavedEdits } from './session.ts';

const DEBOUNCE_MS = 400;
const MAX_WAIT_MS = 5000;
const RETRY_MS = 2000;

let timer: ReturnType<typeof setTimeout> | undefined;
/** When the oldest edit that waits for a scheduled save was made. It is undefined while no edit is waiting. */
let firstEditAt: number | undefined;
/** The version that this tab last tried to store as a draft. It is undefined once the draft is deleted. */
let draftedVersion: Workflow | undefined;

const isSaveScheduled = (): boolean => firstEditAt !== undefined;

/** Every task that touches the open file is queued, so that a late reply cannot overwrite newer state. */
export const enqueueFileTask = createTaskQueue();

/** Saves without waiting for a pause. Returns whether the file then holds what the editor shows. */
export function saveNow(): Promise<boolean> {
  return enqueueFileTask(saveInCurrentTask);
}

/**
 * Saves from within a file task, where waiting for `saveNow` would block the queue for ever. Returns whether the file
 * then holds what the editor shows.
 */
export async function saveInCurrentTask(): Promise<boolean> {
  clearTimeout(timer);
  firstEditAt = undefined;
  await reconcile({ maySave: true });
  await syncDraft();
  const saveProblem = currentSession()?.saveProblem;
  // A save that failed may work later. Any other problem, such as a conflict, waits for the user.
  const needsRetry = saveProblem ? saveProblem.kind === 'unsaved' : hasUnsavedEdits();
  // An edit that was made during this save has already scheduled the next one.
  if (needsRetry && !isSaveScheduled()) timer = setTimeout(saveNow, RETRY_MS);
  return !saveProblem && !hasUnsavedEdits();
}

function draftOf({ id, root, file, revision, saved }: FileSession): StoredDraft {
  return { id, root, file, baseRevision: revision, base: saved, workflow: currentWorkflow(), at: Date.now() };
}

/** Stores the unsaved edits as a draft at once, for a page that is closing. Returns false if there is no room. */
function stashEdits(session: FileSession): boolean {
  draftedVersion = currentWorkflow();
  return stashDraft(draftOf(session));
}

/** Stores the unsaved edits as a draft while a problem prevents saving, and deletes that draft afterwards. */
async function syncDraft(): Promise<void> {
  const session = currentSession();
  if (!session) return;
  if (session.saveProblem && hasUnsavedEdits()) {
    if (draftedVersion === currentWorkflow()) return;
    draftedVersion = currentWorkflow();
    const isStored = await storeDraft(draftOf(session));
    if (isStored) return;
    toast('This browser has no room for your unsaved edits. Download them before you leave.', { tone: 'danger' });
  } else if (draftedVersion) {
    draftedVersion = undefined;
    await deleteDraft(session.id);
  }
}

/** Saves when the edits pause, but no later than `MAX_WAIT_MS` after the first of them. */
function saveSoon(): void {
  firstEditAt ??= Date.now();
  clearTimeout(timer);
  timer = setTimeout(saveNow, Math.min(DEBOUNCE_MS, firstEditAt + MAX_WAIT_MS - Date.now()));
}

/** Takes in a change on disk. Without `changedFile`, any file may have changed. */
function onFileChange(changedFile?: string): void {
  if (changedFile !== undefined && changedFile !== currentSession()?.file) return;
  // `saveNow` also loads changes from disk. If a save is already scheduled, that one will load them. Our own saves are
  // reported as changes too, and must not make the next save come early.
  if (!isSaveScheduled()) void saveNow();
}

/** Keeps unsaved edits as a draft when the page is left. If that fails, the browser asks the user before leaving. */
function keepDraftOrWarn(event: BeforeUnloadEvent): void {
  finishTyping();
  const session = currentSession();
  if (!session || !hasUnsavedEdits()) return;
  const isKept = stashEdits(session);
  if (!isKept) event.preventDefault();
}

/** When the page closes, stores the unsaved edits as a draft, and also tries to save them to the file. */
function saveWhileClosing(): void {
  finishTyping();
  const session = currentSession();
  if (!session || !hasUnsavedEdits()) return;
  stashEdits(session);
  if (!session.savable || session.saveProblem) return;
  // A browser sends at most 64 kB for a closed page. For a larger workflow, the draft is offered on the next visit.
  backend.workflows.save(saveRequest(session), { keepalive: true }).catch(() => undefined);
}

/**
 * Runs when another tab writes to local storage. That tab may have stored the token of a restarted server, with which a
 * failed save now works.
 */
function retrySaveWithNewToken(): void {
  if (currentSession()?.saveProblem?.kind === 'unsaved') void saveNow();
}

/** Runs when the tab is hidden or shown. It saves at once, because a browser slows down the timers of a hidden tab. */
function saveUnsavedEdits(): void {
  if (hasUnsavedEdits()) void saveNow();
}

/** Keeps the open workflow and its file in sync, until the returned function is called. */
export function startAutosave(): () => void {
  const stopped = new AbortController();
  const { signal } = stopped;
  addEventListener('beforeunload', keepDraftOrWarn, { signal });
  addEventListener('pagehide', saveWhileClosing, { signal });
  addEventListener('storage', retrySaveWithNewToken, { signal });
  document.addEventListener('visibilitychange', saveUnsavedEdits, { signal });
  const stopFollowingFile = backend.onChange('workflows', onFileChange);
  const stopFollowingEdits = useDocument.subscribe(({ workflow, cause }, before) => {
    if (workflow !== before.workflow && cause !== 'open') saveSoon();
  });
  return () => {
    stopped.abort();
    stopFollowingFile();
    stopFollowingEdits();
    clearTimeout(timer);
    firstEditAt = undefined;
  };
}

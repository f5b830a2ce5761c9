import type { Workflow } from '../../workflow/document.ts';
import { backend } from '../backend/backend.ts';
import { takingTurns } from '../backend/timing.ts';
import { currentWorkflow, useDocument } from '../store/document.ts';
import { toast } from '../ui/notices.ts';
import { finishTyping } from '../ui/typing.ts';
import { type Draft, dropDraft, keepDraft, stashDraft } from './drafts.ts';
import { reconcile, saveRequest } from './reconcile.ts';
import { currentSession, hasUnsavedEdits, type Session } from './session.ts';

const PAUSE_MS = 400;
const LONGEST_WAIT_MS = 5000;
const RETRY_MS = 2000;

let timer: ReturnType<typeof setTimeout> | undefined;
let firstEditAt: number | undefined;
/** The version that this visit's draft holds. */
let drafted: Workflow | undefined;

/** Whatever touches the open file takes its turn, so that no reply lands on a later state. */
export const inTurn = takingTurns();

/** Saves without waiting for a pause. True if the file then holds what the editor shows. */
export function saveNow(): Promise<boolean> {
  return inTurn(flush);
}

/** `saveNow` for a task that already has its turn. */
export async function flush(): Promise<boolean> {
  clearTimeout(timer);
  firstEditAt = undefined;
  await reconcile(true);
  await settleDraft();
  const trouble = currentSession()?.trouble;
  const worthRetrying = trouble ? trouble.kind === 'unsaved' : hasUnsavedEdits();
  if (worthRetrying && firstEditAt === undefined) timer = setTimeout(saveNow, RETRY_MS);
  return !trouble && !hasUnsavedEdits();
}

function draftOf({ id, root, file, revision, saved }: Session): Draft {
  drafted = currentWorkflow();
  return { id, root, file, baseRevision: revision, base: saved, workflow: drafted, at: Date.now() };
}

/** Keeps a draft for as long as saving fails, and no longer. */
async function settleDraft(): Promise<void> {
  const session = currentSession();
  if (!session) return;
  if (session.trouble && hasUnsavedEdits()) {
    if (drafted === currentWorkflow() || (await keepDraft(draftOf(session)))) return;
    toast('This browser has no room for your unsaved edits. Download them before you leave.', { tone: 'danger' });
  } else if (drafted) {
    drafted = undefined;
    await dropDraft(session.id);
  }
}

function saveSoon(): void {
  firstEditAt ??= Date.now();
  clearTimeout(timer);
  timer = setTimeout(saveNow, Math.min(PAUSE_MS, firstEditAt + LONGEST_WAIT_MS - Date.now()));
}

function checkFile(subject?: string): void {
  if (subject !== undefined && subject !== currentSession()?.file) return;
  // Our own saves are announced too. While edits are arriving, the save that they set up will look at the file.
  if (firstEditAt === undefined) void saveNow();
}

function warnIfNotKept(event: BeforeUnloadEvent): void {
  finishTyping();
  const session = currentSession();
  if (session && hasUnsavedEdits() && !stashDraft(draftOf(session))) event.preventDefault();
}

function saveWhileClosing(): void {
  finishTyping();
  const session = currentSession();
  if (!session || !hasUnsavedEdits()) return;
  stashDraft(draftOf(session));
  if (!session.savable || session.trouble) return;
  // A browser sends at most 64 kB for a closed page. The draft covers the rest.
  backend.workflows.save(saveRequest(session), { keepalive: true }).catch(() => undefined);
}

/** Keeps the open workflow and its file in step until the returned function is called. */
export function startAutosave(): () => void {
  const stopped = new AbortController();
  const { signal } = stopped;
  addEventListener('beforeunload', warnIfNotKept, { signal });
  addEventListener('pagehide', saveWhileClosing, { signal });
  // Another tab may have stored a restarted server's token, and a hidden tab's timers are slow.
  addEventListener('storage', () => currentSession()?.trouble?.kind === 'unsaved' && saveNow(), { signal });
  document.addEventListener('visibilitychange', () => hasUnsavedEdits() && saveNow(), { signal });
  const stopFollowingFile = backend.onChange('workflows', checkFile);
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

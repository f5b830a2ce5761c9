import { create } from 'zustand';
import type { StoredWorkflow } from '../../server/contract.ts';
import { LINK_MARK } from '../../storage/link-mark.ts';
import { messageOf } from '../../workflow/errors.ts';
import { newId } from '../../workflow/names.ts';
import { backend } from '../backend/backend.ts';
import { openDocument } from '../store/document.ts';
import { useRequestedFile } from '../store/requested-file.ts';
import { toast } from '../ui/notices.ts';
import { finishTyping } from '../ui/typing.ts';
import { enqueueFileTask, saveInCurrentTask } from './autosave.ts';
import { refreshDraftOffer } from './reconcile.ts';
import { addressOf, type FileSession, hasUnsavedEdits, reportOf, showInAddress, useSession } from './session.ts';

/** Stands for the last known move of a file that is opened for the first time. No earlier rename is followed. */
const NEVER_SEEN = '';

type Screen =
  | { name: 'link'; link: string }
  | { name: 'loading' | 'home' | 'editor' }
  | { name: 'unopened'; file: string; message: string };

export const useScreen = create<{ screen: Screen }>(() => ({ screen: { name: 'loading' } }));

/** Opens a workflow, or the home page if there is no file. */
export function navigate(file?: string): Promise<void> {
  return switchScreen(() => {
    const currentAddress = location.pathname + location.search + location.hash;
    if (currentAddress !== addressOf(file)) history.pushState(null, '', addressOf(file));
    return openScreen(file);
  });
}

export const navigateHome = (): Promise<void> => navigate();

useRequestedFile.subscribe(({ file }) => navigate(file));

/** Opens the link, the workflow or the home page that the address bar names. */
export function navigateToCurrentAddress(): Promise<void> {
  const { href, hash, search } = location;
  const isLink = backend.browser !== undefined && hash.startsWith(LINK_MARK);
  const file = new URLSearchParams(search).get('file') || undefined;
  const entry: { lastMove?: string } | null = history.state;
  return switchScreen(async () => {
    // Saving the workflow that was left may have put its file in the address bar.
    history.replaceState(entry, '', isLink ? href : addressOf(file));
    if (isLink) return { name: 'link', link: hash };
    return openScreen(file, entry?.lastMove);
  });
}

/**
 * Saves and closes the open workflow, and shows the screen that `next` returns. `next` must set the address, because
 * the save may rename the file that is being left.
 */
function switchScreen(next: () => Promise<Screen>): Promise<void> {
  finishTyping();
  return enqueueFileTask(async () => {
    // The page for a file that cannot be opened retries whenever the file changes. Hiding it meanwhile would flicker.
    if (useScreen.getState().screen.name !== 'unopened') useScreen.setState({ screen: { name: 'loading' } });
    if (hasUnsavedEdits()) await saveInCurrentTask();
    useSession.setState({ session: undefined });
    useScreen.setState({ screen: await next() });
  });
}

/**
 * Reads a workflow. If the file is an original that already has a copy, reads the copy, which has the earlier edits.
 */
async function readFileOrCopy(file: string): Promise<StoredWorkflow> {
  const stored = await backend.workflows.open({ file });
  if (!stored.copy) return stored;
  toast(`${file} already has a copy, so this is ${stored.copy}`);
  return backend.workflows.open({ file: stored.copy });
}

function startSession(stored: StoredWorkflow, { root, lastMove }: Pick<FileSession, 'root' | 'lastMove'>): void {
  const { file, workflow: saved, revision, savable } = stored;
  openDocument(saved, file);
  showInAddress({ file, lastMove });
  useSession.setState({
    session: { id: newId('visit'), root, file, revision, savable, lastMove, saved, report: reportOf(stored) },
  });
}

/**
 * Opens a file, and returns the screen to show, which is the home page if there is no file. `lastKnownMove` marks when
 * the user last saw the file. If it has been renamed since then, it is opened under its new name.
 */
async function openScreen(file: string | undefined, lastKnownMove = NEVER_SEEN): Promise<Screen> {
  if (!file) return { name: 'home' };
  try {
    const reading = readFileOrCopy(file);
    // The file is read while we ask whether it was renamed, which is rare. If it was, `reading` is never awaited, and
    // this keeps its failure from being an unhandled rejection.
    reading.catch(() => undefined);
    const { root, lastMove, movedTo } = await backend.workflows.revision({ file, since: lastKnownMove });
    const stored = await (movedTo ? readFileOrCopy(movedTo) : reading);
    startSession(stored, { root, lastMove });
    await refreshDraftOffer();
    return { name: 'editor' };
  } catch (error) {
    return { name: 'unopened', file, message: messageOf(error) };
  }
}

import { create } from 'zustand';
import type { StoredWorkflow } from '../../server/contract.ts';
import { LINK_MARK } from '../../storage/link.ts';
import { messageOf } from '../../workflow/errors.ts';
import { newId } from '../../workflow/names.ts';
import { backend } from '../backend/backend.ts';
import { openDocument } from '../store/document.ts';
import { useRequestedFile } from '../store/requested-file.ts';
import { toast } from '../ui/notices.ts';
import { finishTyping } from '../ui/typing.ts';
import { enqueueFileTask, flush } from './autosave.ts';
import { refreshDraftOffer } from './reconcile.ts';
import { addressOf, hasUnsavedEdits, reportOf, showInAddress, useSession } from './session.ts';

export type Screen =
  | { name: 'link'; link: string }
  | { name: 'loading' | 'home' | 'editor' }
  | { name: 'unopened'; file: string; message: string };

export const useScreen = create<{ screen: Screen }>(() => ({ screen: { name: 'loading' } }));

/** Opens a workflow, or the home page if there is no file. */
export function navigate(file?: string): Promise<void> {
  return show(() => {
    const currentAddress = location.pathname + location.search + location.hash;
    if (currentAddress !== addressOf(file)) history.pushState(null, '', addressOf(file));
    return open(file);
  });
}

useRequestedFile.subscribe(({ file }) => navigate(file));

/** Shows what the address bar names. */
export function showAddress(): Promise<void> {
  const { hash: link } = location;
  if (backend.browser && link.startsWith(LINK_MARK)) return show(async () => ({ name: 'link', link }));
  const file = new URLSearchParams(location.search).get('file') || undefined;
  const entry: { lastMove?: string } | null = history.state;
  return show(() => {
    history.replaceState(entry, '', addressOf(file));
    return open(file, entry?.lastMove);
  });
}

/**
 * Saves and closes the open workflow, and shows the screen that `next` returns. `next` must set the address, because
 * the save may rename the file that is being left.
 */
function show(next: () => Promise<Screen>): Promise<void> {
  finishTyping();
  return enqueueFileTask(async () => {
    // The page for a file that cannot be opened retries whenever the file changes. Hiding it meanwhile would flicker.
    if (useScreen.getState().screen.name !== 'unopened') useScreen.setState({ screen: { name: 'loading' } });
    if (hasUnsavedEdits()) await flush();
    useSession.setState({ session: undefined });
    useScreen.setState({ screen: await next() });
  });
}

/**
 * Reads a workflow. If the file is an original that already has a copy, reads the copy, which has the earlier edits.
 */
async function read(file: string): Promise<StoredWorkflow> {
  const stored = await backend.workflows.open({ file });
  if (!stored.copy) return stored;
  toast(`${file} already has a copy, so this is ${stored.copy}`);
  return backend.workflows.open({ file: stored.copy });
}

/**
 * Opens a file, and returns the screen to show. When the user returns to a history entry, `lastKnownMove` is the
 * `lastMove` stored in it. If the file has been renamed since then, it is opened under its new name.
 */
async function open(wanted: string | undefined, lastKnownMove = ''): Promise<Screen> {
  if (!wanted) return { name: 'home' };
  try {
    const reading = read(wanted);
    // The file is read while we ask whether it was renamed, which is rare. If it was, `reading` is never awaited, and
    // this keeps its failure from being an unhandled rejection.
    reading.catch(() => undefined);
    const { root, lastMove, movedTo } = await backend.workflows.revision({ file: wanted, since: lastKnownMove });
    const stored = await (movedTo ? read(movedTo) : reading);
    const { file, workflow: saved, revision, savable } = stored;
    openDocument(saved, file);
    showInAddress({ file, lastMove });
    useSession.setState({
      session: { id: newId('visit'), root, file, revision, savable, lastMove, saved, report: reportOf(stored) },
    });
    await refreshDraftOffer();
    return { name: 'editor' };
  } catch (error) {
    return { name: 'unopened', file: wanted, message: messageOf(error) };
  }
}

import { create } from 'zustand';
import { messageOf } from '../../workflow/errors.ts';
import { newId } from '../../workflow/names.ts';
import { backend } from '../backend/backend.ts';
import { openDocument } from '../store/document.ts';
import { flush, inTurn } from './autosave.ts';
import { refreshOffer } from './reconcile.ts';
import { addressOf, hasUnsavedEdits, reportOf, useSession } from './session.ts';

export type Screen = { name: 'loading' | 'home' | 'editor' } | { name: 'unopened'; file: string; message: string };

export const useScreen = create<{ screen: Screen }>(() => ({ screen: { name: 'loading' } }));

/** Opens a workflow, or with none the first screen. */
export function navigate(file?: string): Promise<void> {
  return show(file, () => {
    if (location.pathname + location.search !== addressOf(file)) history.pushState(null, '', addressOf(file));
  });
}

/** Shows what the address bar names. */
export function showAddress(): Promise<void> {
  const file = new URLSearchParams(location.search).get('file') || undefined;
  return show(file, () => history.replaceState(null, '', addressOf(file)));
}

/** The address is set after the last save, which may rename the file that is being left. */
function show(file: string | undefined, setAddress: () => void): Promise<void> {
  return inTurn(async () => {
    if (useScreen.getState().screen.name !== 'unopened') useScreen.setState({ screen: { name: 'loading' } });
    if (hasUnsavedEdits()) await flush();
    useSession.setState({ session: undefined });
    setAddress();
    useScreen.setState({ screen: file ? await open(file) : { name: 'home' } });
  });
}

async function open(file: string): Promise<Screen> {
  try {
    const [{ root }, stored] = await Promise.all([backend.workflows.project(), backend.workflows.open({ file })]);
    const { workflow: saved, revision, savable } = stored;
    openDocument(saved, file);
    useSession.setState({
      session: { id: newId('visit'), root, file, revision, savable, saved, report: reportOf(stored) },
    });
    await refreshOffer();
    return { name: 'editor' };
  } catch (error) {
    return { name: 'unopened', file, message: messageOf(error) };
  }
}

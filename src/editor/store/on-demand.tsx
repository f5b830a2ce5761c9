import { Unplug } from 'lucide-react';
import { type ComponentType, type ReactNode, useEffect, useState } from 'react';
import { create } from 'zustand';
import { messageOf } from '../../workflow/errors.ts';
import { BackendError, backend } from '../backend/backend.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { EmptyState } from '../ui/Feedback.tsx';
import { loadMenus } from '../ui/Menu.tsx';
import { closeDialog } from './view.ts';

/**
 * Imports a part of the editor, after a small request has shown that the server is up. A browser remembers a failed
 * import until the page is reloaded, so none is tried while the server is down.
 */
export async function loadPart<Module>(load: () => Promise<Module>): Promise<Module> {
  try {
    await backend.workflows.project();
  } catch (error) {
    // Any other error is an answer from the server, which shows that it is up.
    if (error instanceof BackendError && error.kind === 'offline') throw error;
  }
  return load().catch((cause: unknown) => {
    throw new Error('Runsheet was stopped or updated. Reload the page; your edits are kept.', { cause });
  });
}

type Load<Props> = () => Promise<{ default: ComponentType<Props> }>;

/** An `early` part is loaded at the first input, so that it opens at once and works even if the server stops. */
interface Options {
  early?: boolean;
}

/** Whether the user has pointed or typed since the page loaded. */
export const useHasInput = create(() => false);

/**
 * Waits for the user to point or type for the first time, and then loads the menus and the parts that have the `early`
 * option. The returned function stops the waiting.
 */
export function loadEarlyParts(): () => void {
  const listening = new AbortController();
  function onFirstInput(): void {
    listening.abort();
    useHasInput.setState(true);
    // If this fails, a menu tries again when it is opened.
    loadPart(loadMenus).catch(() => undefined);
  }
  for (const type of ['pointermove', 'pointerdown', 'keydown'])
    addEventListener(type, onFirstInput, { signal: listening.signal, capture: true });
  return () => listening.abort();
}

function afterFirstInput(run: () => void): void {
  if (useHasInput.getState()) run();
  else useHasInput.subscribe(run);
}

const FAILURE_TITLE = 'This part could not be loaded';

/**
 * Makes a component that loads its code when it is first shown. It replaces React's `lazy`, which crashes the editor
 * when loading fails and cannot retry.
 */
function onDemand<Props extends object>(
  load: Load<Props>,
  { early }: Options,
  showFailure: (message: string, retry: () => void, props: Props) => ReactNode,
): ComponentType<Props> {
  const useLoaded = create<{ Part?: ComponentType<Props> }>(() => ({}));
  const fetchPart = async (): Promise<void> => useLoaded.setState({ Part: (await loadPart(load)).default });
  // A part that fails here is tried again, and says why, when it is shown.
  const prefetch = (): void => void fetchPart().catch(() => undefined);
  if (early) afterFirstInput(prefetch);
  return function OnDemand(props) {
    const { Part } = useLoaded();
    const [failure, setFailure] = useState<string>();
    useEffect(() => {
      if (Part || failure) return;
      fetchPart().catch((error: unknown) => setFailure(messageOf(error)));
    }, [Part, failure]);
    if (Part) return <Part {...props} />;
    if (!failure) return null;
    // Clearing the failure runs the effect again.
    const retry = (): void => setFailure(undefined);
    return showFailure(failure, retry, props);
  };
}

export function panelOnDemand<Props extends object>(load: Load<Props>, options: Options = {}): ComponentType<Props> {
  return onDemand(load, options, (message, retry) => (
    <EmptyState icon={Unplug} title={FAILURE_TITLE} action={<Button onClick={retry}>Try again</Button>}>
      {message}
    </EmptyState>
  ));
}

/** For a part that the editor works without. It appears after the first input, and says nothing if it cannot be loaded. */
export function extraOnDemand(load: Load<object>): ComponentType {
  const Extra = onDemand(load, {}, () => null);
  return function AfterFirstInput() {
    return useHasInput() && <Extra />;
  };
}

/** For a dialog that takes `onClose`, or that `openDialog` shows. */
export function dialogOnDemand<Props extends object & { onClose?(): void }>(
  load: Load<Props>,
  options: Options = {},
): ComponentType<Props> {
  return onDemand(load, options, (message, retry, { onClose = closeDialog }) => (
    <Dialog title={FAILURE_TITLE} size="small" onClose={onClose} action={{ label: 'Try again', onClick: retry }}>
      <p>{message}</p>
    </Dialog>
  ));
}

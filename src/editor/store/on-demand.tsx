import { Unplug } from 'lucide-react';
import { type ComponentType, type ReactNode, useEffect, useState } from 'react';
import { create } from 'zustand';
import { messageOf } from '../../workflow/errors.ts';
import { BackendError, backend } from '../backend/backend.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { EmptyState } from '../ui/Feedback.tsx';
import { closeDialog } from './view.ts';

/** A browser remembers a failed import until the page is reloaded, so none is tried while the server is down. */
export async function loadPart<Module>(load: () => Promise<Module>): Promise<Module> {
  try {
    await backend.workflows.project();
  } catch (error) {
    if (error instanceof BackendError && error.kind === 'offline') throw error;
  }
  return load().catch((cause: unknown) => {
    throw new Error('Runsheet was stopped or updated. Reload the page; your edits are kept.', { cause });
  });
}

type Load<Props> = () => Promise<{ default: ComponentType<Props> }>;

const TITLE = 'This part could not be loaded';

/** In place of React's `lazy`, whose failure takes the editor with it and cannot be tried again. */
function onDemand<Props extends object>(
  load: Load<Props>,
  showFailure: (message: string, retry: () => void, props: Props) => ReactNode,
): ComponentType<Props> {
  const useLoaded = create<{ Part?: ComponentType<Props> }>(() => ({}));
  return function OnDemand(props) {
    const { Part } = useLoaded();
    const [failure, setFailure] = useState<string>();
    useEffect(() => {
      if (Part || failure) return;
      loadPart(load).then(
        (module) => useLoaded.setState({ Part: module.default }),
        (error: unknown) => setFailure(messageOf(error)),
      );
    }, [Part, failure, load]);
    if (Part) return <Part {...props} />;
    return failure && showFailure(failure, () => setFailure(undefined), props);
  };
}

export function panelOnDemand<Props extends object>(load: Load<Props>): ComponentType<Props> {
  return onDemand(load, (message, retry) => (
    <EmptyState icon={Unplug} title={TITLE} action={<Button onClick={retry}>Try again</Button>}>
      {message}
    </EmptyState>
  ));
}

/** For a dialog that takes `onClose`, or that `openDialog` shows. */
export function dialogOnDemand<Props extends object & { onClose?(): void }>(load: Load<Props>): ComponentType<Props> {
  return onDemand(load, (message, retry, { onClose = closeDialog }) => (
    <Dialog title={TITLE} size="small" onClose={onClose} action={{ label: 'Try again', onClick: retry }}>
      <p>{message}</p>
    </Dialog>
  ));
}

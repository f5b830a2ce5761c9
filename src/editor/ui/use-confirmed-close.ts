import { useEffect } from 'react';
import { confirm } from './notices.ts';

/** Returns a function that closes a dialog. If it has unsaved changes, closing and reloading ask first. */
export function useConfirmedClose(hasChanges: boolean, saveLabel: string, close: () => void): () => Promise<void> {
  useEffect(() => {
    if (!hasChanges) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [hasChanges]);
  return async () => {
    const question = { title: 'Discard your changes?', message: `They are kept only when you press ${saveLabel}.` };
    const mayClose = !hasChanges || (await confirm({ ...question, confirmLabel: 'Discard', danger: true }));
    if (mayClose) close();
  };
}

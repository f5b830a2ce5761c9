import { useEffect } from 'react';
import { confirm } from './notices.ts';

/** Gives the way out of a dialog whose work is kept only by its `button`. With work in it, that and a reload ask first. */
export function useDismissal(hasWork: boolean, button: string, close: () => void): () => Promise<void> {
  useEffect(() => {
    if (!hasWork) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [hasWork]);
  return async () => {
    const question = { title: 'Discard your changes?', message: `They are kept only when you press ${button}.` };
    if (!hasWork || (await confirm({ ...question, confirmLabel: 'Discard', danger: true }))) close();
  };
}

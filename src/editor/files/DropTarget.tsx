import { FileUp } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import styles from './DropTarget.module.css';
import { importDropped } from './start-import.ts';

/** Imports files that are dropped anywhere on the page. Other drags, such as from the palette, are ignored. */
export function DropTarget(): ReactNode {
  // Each element under the pointer has its own enter and leave events, so they are counted.
  const [enteredCount, setEnteredCount] = useState(0);

  useEffect(() => {
    const stopped = new AbortController();
    function onFileDrag(
      type: 'dragenter' | 'dragover' | 'dragleave' | 'drop',
      handle?: (dropped: DataTransfer) => void,
    ): void {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        event.stopPropagation();
        handle?.(event.dataTransfer);
      };
      addEventListener(type, listener, { capture: true, signal: stopped.signal });
    }
    // The browser allows a drop only if the default action of `dragover` is prevented.
    onFileDrag('dragover');
    onFileDrag('dragenter', () => setEnteredCount((count) => count + 1));
    // The count stays at zero if a leave comes without a counted enter, since any other count shows the veil.
    onFileDrag('dragleave', () => setEnteredCount((count) => Math.max(0, count - 1)));
    onFileDrag('drop', (dropped) => {
      setEnteredCount(0);
      void importDropped(dropped);
    });
    return () => stopped.abort();
  }, []);

  if (enteredCount === 0) return null;
  return (
    <div className={styles.veil} aria-hidden>
      <p>
        <FileUp />
        Drop to import as a new workflow
      </p>
    </div>
  );
}

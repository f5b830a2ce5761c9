import { FileUp } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { importWorkflows } from './actions.ts';
import styles from './DropTarget.module.css';

/** Imports files that are dropped anywhere on the page. Other drags, such as the palette's, pass by. */
export function DropTarget(): ReactNode {
  const [depth, setDepth] = useState(0);

  useEffect(() => {
    const stopped = new AbortController();
    function onFileDrag(type: 'dragenter' | 'dragover' | 'dragleave' | 'drop', handle?: (files: File[]) => void): void {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        event.stopPropagation();
        handle?.([...event.dataTransfer.files]);
      };
      addEventListener(type, listener, { capture: true, signal: stopped.signal });
    }
    onFileDrag('dragover');
    onFileDrag('dragenter', () => setDepth((count) => count + 1));
    onFileDrag('dragleave', () => setDepth((count) => Math.max(0, count - 1)));
    onFileDrag('drop', (files) => {
      setDepth(0);
      void importWorkflows(files);
    });
    return () => stopped.abort();
  }, []);

  if (depth === 0) return null;
  return (
    <div className={styles.veil} aria-hidden>
      <p>
        <FileUp />
        Drop to import as a new workflow
      </p>
    </div>
  );
}

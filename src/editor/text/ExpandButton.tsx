import { Maximize2 } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { dialogOnDemand } from '../store/on-demand.tsx';
import { IconButton } from '../ui/Button.tsx';
import type { LargeEditorProps } from './LargeEditor.tsx';
import styles from './VariableInput.module.css';

const LargeEditor = dialogOnDemand(() => import('./LargeEditor.tsx'));

/** Stands beside a text area, and opens its text in the large editor under the same name, with the same selection. */
export function ExpandButton({
  isOffered = true,
  ...text
}: Omit<LargeEditorProps, 'field' | 'onClose'> & { isOffered?: boolean }): ReactNode {
  const [field, setField] = useState<HTMLTextAreaElement | null>();

  function open({ currentTarget }: MouseEvent): void {
    const small = currentTarget.parentElement?.querySelector('textarea');
    // What is typed while the large editor loads goes to the same place in the same text.
    small?.focus({ preventScroll: true });
    setField(small);
  }

  return (
    <>
      {isOffered && (
        <IconButton icon={Maximize2} size="small" label="Enlarge" className={styles.expand} onClick={open} />
      )}
      {field && <LargeEditor {...text} field={field} onClose={() => setField(undefined)} />}
    </>
  );
}

import { Maximize2 } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { dialogOnDemand } from '../store/on-demand.tsx';
import { IconButton } from '../ui/Button.tsx';
import type { LargeEditorProps } from './LargeEditor.tsx';
import styles from './VariableInput.module.css';

const LargeEditor = dialogOnDemand(() => import('./LargeEditor.tsx'));

/** A button beside a text area that opens its text in the large editor, with the same label and selection. */
export function ExpandButton({
  isOffered = true,
  ...text
}: Omit<LargeEditorProps, 'field' | 'onClose'> & { isOffered?: boolean }): ReactNode {
  const [field, setField] = useState<HTMLTextAreaElement | null>();

  function open({ currentTarget }: MouseEvent): void {
    const small = currentTarget.parentElement?.querySelector('textarea');
    // Keep the focus in the text area, so that nothing typed while the large editor loads is lost.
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

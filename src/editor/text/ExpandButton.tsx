import { Maximize2 } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { dialogOnDemand } from '../store/on-demand.tsx';
import { IconButton } from '../ui/Button.tsx';
import type { LargeEditorProps } from './LargeEditor.tsx';
import styles from './VariableInput.module.css';

const LargeEditor = dialogOnDemand(() => import('./LargeEditor.tsx'));

/** Stands beside a text area, and opens its text in the large editor under the same name. */
export function ExpandButton({
  isOffered = true,
  ...text
}: Omit<LargeEditorProps, 'label' | 'onClose'> & { isOffered?: boolean }): ReactNode {
  const [label, setLabel] = useState<string>();

  function open({ currentTarget }: MouseEvent): void {
    const field = currentTarget.parentElement?.querySelector('textarea');
    setLabel(field?.labels[0]?.textContent || field?.ariaLabel || 'Text');
  }

  return (
    <>
      {isOffered && (
        <IconButton icon={Maximize2} size="small" label="Enlarge" className={styles.expand} onClick={open} />
      )}
      {label && <LargeEditor {...text} label={label} onClose={() => setLabel(undefined)} />}
    </>
  );
}

import { Maximize2 } from 'lucide-react';
import { type MouseEvent, type ReactNode, useState } from 'react';
import { dialogOnDemand } from '../store/on-demand.tsx';
import { IconButton } from '../ui/Button.tsx';
import type { LargeEditorProps } from './LargeEditor.tsx';
import styles from './VariableInput.module.css';

const LargeEditor = dialogOnDemand(() => import('./LargeEditor.tsx'));

interface ExpandButtonProps extends Omit<LargeEditorProps, 'field' | 'onClose'> {
  /** Hides only the button. A large editor that is already open stays open. */
  isHidden?: boolean;
}

/** A button beside a text area that opens its text in the large editor, with the same label and selection. */
export function ExpandButton({ isHidden, ...editorProps }: ExpandButtonProps): ReactNode {
  const [expandedField, setExpandedField] = useState<HTMLTextAreaElement | null>();

  function expand({ currentTarget }: MouseEvent): void {
    const textArea = currentTarget.parentElement?.querySelector('textarea');
    // Keep the focus in the text area, so that nothing typed while the large editor loads is lost.
    textArea?.focus({ preventScroll: true });
    setExpandedField(textArea);
  }

  return (
    <>
      {!isHidden && (
        <IconButton icon={Maximize2} size="small" label="Enlarge" className={styles.expand} onClick={expand} />
      )}
      {expandedField && (
        <LargeEditor {...editorProps} field={expandedField} onClose={() => setExpandedField(undefined)} />
      )}
    </>
  );
}

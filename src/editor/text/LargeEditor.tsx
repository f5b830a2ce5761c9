import { closeCompletion } from '@codemirror/autocomplete';
import { closeSearchPanel, openSearchPanel } from '@codemirror/search';
import { Search } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { estimateTokens } from '../../export/outline.ts';
import type { VariableOption } from '../store/variables.ts';
import { Button } from '../ui/Button.tsx';
import { classes } from '../ui/classes.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { counted } from '../ui/format.ts';
import styles from './LargeEditor.module.css';
import { useEditorView } from './use-editor-view.ts';

export interface LargeEditorProps {
  /** The text area whose text it edits. */
  field: HTMLTextAreaElement;
  value: string;
  /** The text is code, not markdown. */
  mono?: boolean;
  variables?(): VariableOption[];
  onChange(value: string): void;
  onClose(): void;
}

/** A dialog that edits the text of a field. Each keystroke calls `onChange`, so closing has nothing to save. */
export default function LargeEditor({ field, value, mono, variables, onChange, onClose }: LargeEditorProps): ReactNode {
  const label = field.labels[0]?.textContent || field.ariaLabel || 'Text';
  // CodeMirror turns every line ending into LF. Doing the same here keeps that difference from counting as an edit.
  const text = value.replace(/\r\n?/g, '\n');
  const [parent, setParent] = useState<HTMLElement | null>(null);
  const editor = useEditorView({ parent, field, text, label, isMarkdown: !mono, variables, onChange });

  /** Closes the completion list or the find bar. Returns false if neither is open, and Escape then closes the dialog. */
  function closePopup(): boolean {
    const view = editor.current;
    if (!view) return false;
    return closeCompletion(view) || closeSearchPanel(view);
  }

  return (
    <Dialog
      title={label}
      size="large"
      onEscape={closePopup}
      onClose={onClose}
      footer={
        <>
          <span className={classes('note', styles.count)}>About {counted(estimateTokens(text), 'token')}</span>
          <Button icon={Search} onClick={() => editor.current && openSearchPanel(editor.current)}>
            Find
          </Button>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </>
      }
    >
      <div ref={setParent} className={classes(styles.editor, mono && styles.mono)} />
    </Dialog>
  );
}

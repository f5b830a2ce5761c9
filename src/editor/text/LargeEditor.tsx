import { closeCompletion } from '@codemirror/autocomplete';
import { closeSearchPanel, openSearchPanel } from '@codemirror/search';
import { Transaction } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { estimateTokens } from '../../export/outline.ts';
import type { VariableOption } from '../store/variables.ts';
import { Button } from '../ui/Button.tsx';
import { classes } from '../ui/classes.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { counted } from '../ui/format.ts';
import { changeBetween } from '../ui/text-undo.ts';
import styles from './LargeEditor.module.css';
import { editorExtensions } from './markdown-editor.ts';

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

/** Each keystroke reaches the document as it does from the small field, so closing has nothing to save or to lose. */
export default function LargeEditor({
  field,
  value: stored,
  mono,
  variables,
  onChange,
  onClose,
}: LargeEditorProps): ReactNode {
  const label = field.labels[0]?.textContent || field.ariaLabel || 'Text';
  // The editor turns every line ending into LF. Doing the same here keeps that difference from counting as an edit.
  const value = stored.replace(/\r\n?/g, '\n');
  const [parent, setParent] = useState<HTMLElement | null>(null);
  const editor = useRef<EditorView>(undefined);
  const onTyped = useEffectEvent((text: string) => {
    if (text !== value) onChange(text);
  });
  const create = useEffectEvent((element: HTMLElement) => {
    const listener = EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) onTyped(state.sliceDoc());
    });
    // Start with the selection that the small field has.
    const anchor = Math.min(field.selectionStart, value.length);
    const head = Math.min(field.selectionEnd, value.length);
    return new EditorView({
      parent: element,
      doc: value,
      selection: { anchor, head },
      scrollTo: EditorView.scrollIntoView(head, { y: 'center' }),
      extensions: [editorExtensions(label, !mono, variables), listener],
    });
  });

  useEffect(() => {
    if (!parent) return;
    const view = create(parent);
    editor.current = view;
    view.focus();
    // The small field is hidden at its current height while the dialog covers it. Laying out pages of text in it would
    // otherwise take most of each keystroke's time.
    const { cssText } = field.style;
    Object.assign(field.style, { height: `${field.offsetHeight}px`, contentVisibility: 'hidden' });
    return () => {
      const { from, to } = view.state.selection.main;
      field.style.cssText = cssText;
      field.setSelectionRange(from, to);
      view.destroy();
    };
  }, [parent, field]);

  // The text can also change from outside: on disk, or because its owner rewrote what was typed.
  useEffect(() => {
    const view = editor.current;
    if (!view || view.state.sliceDoc() === value) return;
    view.dispatch({
      // Replacing no more than has changed keeps the cursor and the undo history in their places.
      changes: changeBetween(view.state.sliceDoc(), value),
      annotations: Transaction.addToHistory.of(false),
    });
  }, [value]);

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
          <span className={classes('note', styles.count)}>About {counted(estimateTokens(value), 'token')}</span>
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

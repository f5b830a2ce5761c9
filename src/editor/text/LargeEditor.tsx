import { closeCompletion } from '@codemirror/autocomplete';
import { closeSearchPanel, openSearchPanel } from '@codemirror/search';
import { EditorView } from '@codemirror/view';
import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { estimateTokens } from '../../export/outline.ts';
import type { VariableOption } from '../store/variables.ts';
import { Button } from '../ui/Button.tsx';
import { classes } from '../ui/classes.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { counted } from '../ui/format.ts';
import styles from './LargeEditor.module.css';
import { editorExtensions } from './markdown-editor.ts';

export interface LargeEditorProps {
  label: string;
  value: string;
  /** Code, and not markdown. */
  mono?: boolean;
  variables?(): VariableOption[];
  onChange(value: string): void;
  onClose(): void;
}

/** Each keystroke reaches the document as it does from the small field, so closing has nothing to save or to lose. */
export default function LargeEditor({
  label,
  value: stored,
  mono,
  variables,
  onChange,
  onClose,
}: LargeEditorProps): ReactNode {
  // As in any text area, lines end in LF. Opening alone must not count as an edit.
  const value = stored.replace(/\r\n?/g, '\n');
  const [parent, setParent] = useState<HTMLElement | null>(null);
  const editor = useRef<EditorView>(undefined);
  const typed = useEffectEvent((text: string) => text !== value && onChange(text));
  const create = useEffectEvent((element: HTMLElement) => {
    const listener = EditorView.updateListener.of(({ docChanged, state }) => docChanged && typed(state.sliceDoc()));
    return new EditorView({
      parent: element,
      doc: value,
      extensions: [editorExtensions(label, !mono, variables), listener],
    });
  });

  useEffect(() => {
    if (!parent) return;
    const view = create(parent);
    editor.current = view;
    view.focus();
    return () => view.destroy();
  }, [parent]);

  // The text can also change from outside: on disk, or because its owner rewrote what was typed.
  useEffect(() => {
    const view = editor.current;
    if (!view || view.state.sliceDoc() === value) return;
    const fromEnd = view.state.doc.length - view.state.selection.main.head;
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: value },
      selection: { anchor: Math.max(0, value.length - fromEnd) },
    });
  }, [value]);

  return (
    <Dialog
      title={label}
      size="large"
      onEscape={() => Boolean(editor.current && (closeCompletion(editor.current) || closeSearchPanel(editor.current)))}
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

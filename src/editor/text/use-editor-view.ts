import { Transaction } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { type RefObject, useEffect, useEffectEvent, useRef } from 'react';
import { changeBetween } from '../ui/text-undo.ts';
import { editorExtensions, type TextEditorOptions } from './markdown-editor.ts';

interface EditorViewOptions extends TextEditorOptions {
  /** The element to draw in. It is null until it has been rendered. */
  parent: HTMLElement | null;
  /** The text area that the editor covers. The selection is taken from it at the start, and given back at the end. */
  field: HTMLTextAreaElement;
  text: string;
  onChange(text: string): void;
}

/**
 * Hides the text of a covered field and keeps its height, until the returned function is called. Laying out pages of
 * text in it would otherwise take most of each keystroke's time.
 */
function hideContent(field: HTMLTextAreaElement): () => void {
  const { cssText } = field.style;
  Object.assign(field.style, { height: `${field.offsetHeight}px`, contentVisibility: 'hidden' });
  return () => {
    field.style.cssText = cssText;
  };
}

/** Makes the editor show a text that was changed from outside: on disk, or by an `onChange` that rewrote the input. */
function showText(view: EditorView, text: string): void {
  const shown = view.state.sliceDoc();
  if (shown === text) return;
  view.dispatch({
    // Replacing no more than has changed keeps the cursor and the undo history in their places.
    changes: changeBetween(shown, text),
    annotations: Transaction.addToHistory.of(false),
  });
}

/** Shows `text` in a CodeMirror editor inside `parent`, and calls `onChange` when the user edits it. */
export function useEditorView(options: EditorViewOptions): RefObject<EditorView | undefined> {
  const { parent, field, text, onChange } = options;
  const viewRef = useRef<EditorView>(undefined);

  const reportEdit = useEffectEvent((edited: string) => {
    // The listener also hears the changes that `showText` makes, and those are not the user's edits.
    if (edited !== text) onChange(edited);
  });

  const createView = useEffectEvent((element: HTMLElement) => {
    const listener = EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) reportEdit(state.sliceDoc());
    });
    // The editor takes over the field's selection. CodeMirror would throw if that reached beyond `text`.
    const anchor = Math.min(field.selectionStart, text.length);
    const head = Math.min(field.selectionEnd, text.length);
    return new EditorView({
      parent: element,
      doc: text,
      selection: { anchor, head },
      scrollTo: EditorView.scrollIntoView(head, { y: 'center' }),
      extensions: [editorExtensions(options), listener],
    });
  });

  useEffect(() => {
    if (!parent) return;
    const view = createView(parent);
    viewRef.current = view;
    view.focus();
    const showContent = hideContent(field);
    return () => {
      const { from, to } = view.state.selection.main;
      showContent();
      field.setSelectionRange(from, to);
      view.destroy();
    };
  }, [parent, field]);

  useEffect(() => {
    if (viewRef.current) showText(viewRef.current, text);
  }, [text]);

  return viewRef;
}

// The browser's own undo fails in a field that React controls: it takes back one letter at a time, and loses its
// place once code has changed the text. So each text field keeps a history of its own.
import { type ChangeEvent, type FocusEvent, type KeyboardEvent as KeyEvent, useLayoutEffect, useState } from 'react';

type TextElement = HTMLInputElement | HTMLTextAreaElement;

const MAX_STEPS = 200;
const TYPING_PAUSE_MS = 1500;
/** The kinds of input that share an undo step with the same kind just before. */
const CONTINUOUS = /^(?:insert(?:Text|LineBreak|CompositionText)|deleteContent(?:Backward|Forward))$/;

/** Replaces part of a field's text as typing would, so that its owner and its history both see the change. */
export function replaceText(field: TextElement, from: number, to: number, text: string): void {
  field.setRangeText(text, from, to, 'end');
  field.dispatchEvent(new InputEvent('input', { bubbles: true, inputType: 'insertReplacementText' }));
}

/** The smallest replacement that turns `before` into `after`. */
export function changeBetween(before: string, after: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(before.length, after.length);
  let from = 0;
  let sameAtEnd = 0;
  while (from < shorter && before[from] === after[from]) from++;
  while (from + sameAtEnd < shorter && before.at(-1 - sameAtEnd) === after.at(-1 - sameAtEnd)) sameAtEnd++;
  return { from, to: before.length - sameAtEnd, insert: after.slice(from, after.length - sameAtEnd) };
}

class TextHistory {
  private past: string[] = [];
  private future: string[] = [];
  private text = '';
  private lastInput?: { kind: string; at: number };
  private isRestoring = false;
  /** Set when the next text results from input in this field, even if `onChange` rewrites it. */
  private expectsChange = false;

  /** Records the text that is now shown. A change from outside the field clears the history. */
  show(text: string): void {
    if (text !== this.text && !this.expectsChange) {
      this.past = [];
      this.future = [];
      this.lastInput = undefined;
    }
    this.text = text;
    this.expectsChange = false;
  }

  /** Starts a new undo step, unless this input continues the last one. Call it before the field's `onChange`. */
  noteInput(inputType = ''): void {
    // This keeps `show` from taking the new text for a change from outside, which would clear the history.
    this.expectsChange = true;
    // An undo or redo fires an input event too, which must not be recorded as a new step.
    if (this.isRestoring) return;
    const kind = inputType.startsWith('delete') ? 'delete' : 'insert';
    const isContinuous = CONTINUOUS.test(inputType);
    const continuesStep =
      isContinuous && this.lastInput?.kind === kind && Date.now() - this.lastInput.at < TYPING_PAUSE_MS;
    if (!continuesStep) this.past = [...this.past, this.text].slice(-MAX_STEPS);
    this.future = [];
    this.lastInput = isContinuous ? { kind, at: Date.now() } : undefined;
  }

  /** Undoes or redoes one step in the field. Returns false if there is no such step. */
  step(field: TextElement, direction: 'undo' | 'redo'): boolean {
    const [source, target] = direction === 'undo' ? [this.past, this.future] : [this.future, this.past];
    const text = source.pop();
    if (text === undefined) return false;
    target.push(this.text);
    this.lastInput = undefined;
    const { from, to, insert } = changeBetween(field.value, text);
    this.isRestoring = true;
    replaceText(field, from, to, insert);
    this.isRestoring = false;
    return true;
  }
}

/** Ctrl+Z undoes, and Ctrl+Shift+Z or Ctrl+Y redoes. Cmd counts as Ctrl. With Alt, it is another shortcut. */
function undoDirectionOf({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): 'undo' | 'redo' | undefined {
  if (!(ctrlKey || metaKey) || altKey) return undefined;
  if (key.toLowerCase() === 'z') return shiftKey ? 'redo' : 'undo';
  return key === 'y' ? 'redo' : undefined;
}

interface Handlers<Field> {
  onChange?(event: ChangeEvent<Field>): void;
  onFocus?(event: FocusEvent<Field>): void;
  onKeyDown?(event: KeyEvent<Field>): void;
}

/** Returns a field's handlers with undo and redo added. */
export function useTextUndo<Field extends TextElement>(text: string, own: Handlers<Field>): Required<Handlers<Field>> {
  const [history] = useState(() => new TextHistory());
  useLayoutEffect(() => history.show(text));
  return {
    onChange(event) {
      history.noteInput((event.nativeEvent as InputEvent).inputType);
      own.onChange?.(event);
    },
    onKeyDown(event) {
      own.onKeyDown?.(event);
      const direction = undoDirectionOf(event.nativeEvent);
      if (direction && history.step(event.currentTarget, direction)) event.preventDefault();
    },
    onFocus(event) {
      const field = event.currentTarget;
      // The browser also undoes from its menus. React's `onBeforeInput` does not report that.
      field.onbeforeinput = (input) => {
        if (!input.inputType.startsWith('history')) return;
        input.preventDefault();
        history.step(field, input.inputType === 'historyUndo' ? 'undo' : 'redo');
      };
      own.onFocus?.(event);
    },
  };
}

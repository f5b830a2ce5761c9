import { type KeyboardEvent, useState } from 'react';
import { flushSync } from 'react-dom';
import type { VariableOption } from '../store/variables.ts';
import { replaceText } from '../ui/text-undo.ts';
import { type PartialVariable, partialVariableAt } from './completion.ts';

/** An open list of variables, and the text that a choice from it replaces. */
export interface Completion extends PartialVariable {
  field: HTMLTextAreaElement;
  /** The highlighted option, which Enter and Tab choose. */
  activeIndex: number;
}

interface CompletionControls {
  /** Undefined while the list is closed. */
  completion: Completion | undefined;
  /** A variable is being typed, but there is none at all to offer. */
  hasNoVariables: boolean;
  /** Shows the variables that match what is being typed after `{{`, or closes the list if there are none. */
  suggest(field: HTMLTextAreaElement): void;
  closeList(): void;
  /** Closes the list, and resets `hasNoVariables`. */
  reset(): void;
  onKeyDown(event: KeyboardEvent): void;
}

const MAX_OPTIONS = 8;
const CARET_KEYS = ['ArrowLeft', 'ArrowRight', 'Home', 'End'];

/** Replaces the partly typed variable with the chosen one, and puts the caret after it. */
export function insertVariable({ field, from, to }: Completion, { path }: VariableOption): void {
  const textAfter = field.value.slice(to);
  flushSync(() => replaceText(field, from, to, `{{${path}}}`));
  // The field's `onChange` may have rewritten the variable, so find the caret's place by counting from the end.
  const caret = field.value.length - textAfter.length;
  field.setSelectionRange(caret, caret);
}

/** Moves the highlight down or up by one option. It wraps around at both ends. */
function moveHighlight(completion: Completion, offset: 1 | -1): Completion {
  const count = completion.options.length;
  return { ...completion, activeIndex: (completion.activeIndex + offset + count) % count };
}

/** The state of a text area's list of variables, and the keys that control it. */
export function useCompletion(variables: (() => VariableOption[]) | undefined): CompletionControls {
  const [completion, setCompletion] = useState<Completion>();
  const [hasNoVariables, setHasNoVariables] = useState(false);
  const closeList = (): void => setCompletion(undefined);

  function reset(): void {
    closeList();
    setHasNoVariables(false);
  }

  function suggest(field: HTMLTextAreaElement): void {
    const partial = variables && partialVariableAt(field.value, field.selectionStart, variables);
    setHasNoVariables(Boolean(partial?.hasNoVariables));
    if (!partial || partial.options.length === 0) closeList();
    else setCompletion({ ...partial, field, options: partial.options.slice(0, MAX_OPTIONS), activeIndex: 0 });
  }

  /** Returns true if the list has used the key, so that nothing else may react to it. */
  function handleListKey(key: string, list: Completion): boolean {
    const highlighted = list.options[list.activeIndex];
    if (key === 'ArrowDown') setCompletion(moveHighlight(list, 1));
    else if (key === 'ArrowUp') setCompletion(moveHighlight(list, -1));
    else if (highlighted && (key === 'Enter' || key === 'Tab')) insertVariable(list, highlighted);
    else if (key === 'Escape') closeList();
    else return false;
    return true;
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!completion || event.nativeEvent.isComposing) return;
    if (CARET_KEYS.includes(event.key)) closeList();
    if (!handleListKey(event.key, completion)) return;
    event.preventDefault();
    event.stopPropagation();
  }

  return { completion, hasNoVariables, suggest, closeList, reset, onKeyDown };
}

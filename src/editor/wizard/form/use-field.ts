import { type RefObject, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { wholeVariable } from '../../../workflow/variables.ts';
import { type ShapeChoice, useShape } from './use-shape.ts';

interface FieldState extends ShapeChoice {
  element: RefObject<HTMLDivElement | null>;
  /** Whether a variable input replaces the usual control. Undefined for text and numbers, which accept variables. */
  isVariable?: boolean;
  /** Like `change`, and then focuses the field, because the pressed button may disappear. */
  set(value: unknown): void;
  toggleVariable(): void;
}

/** Whether a field shows its shape's control or a variable, and where the focus goes when that changes. */
export function useField(...args: Parameters<typeof useShape>): FieldState {
  const [, value] = args;
  const element = useRef<HTMLDivElement>(null);
  const [wantsVariable, setWantsVariable] = useState(false);
  const choice = useShape(...args);
  const { kind, schema } = choice.shape ?? {};
  const acceptsVariablesInline = kind === 'text' || kind === 'number';
  const holdsVariable =
    kind === 'json'
      ? schema?.type === 'object' && wholeVariable(value) !== undefined
      : typeof value === 'string' && value.includes('{{');
  const canHoldVariable = value === undefined || typeof value === 'string';
  const isVariable = acceptsVariablesInline ? undefined : holdsVariable || (wantsVariable && canHoldVariable);

  function thenFocus(act: () => void): void {
    flushSync(act);
    const field = element.current;
    const input = field?.querySelector<HTMLElement>('textarea, select:not([data-shape])');
    (input ?? field?.querySelector('button'))?.focus();
  }

  return {
    ...choice,
    element,
    isVariable,
    change(next) {
      if (isVariable) setWantsVariable(true);
      choice.change(next);
    },
    set: (next) =>
      thenFocus(() => {
        setWantsVariable(false);
        choice.change(next);
      }),
    toggleVariable() {
      thenFocus(() => {
        setWantsVariable(isVariable === false);
        if (kind !== 'text') choice.change(undefined);
      });
      // Typing the braces opens the completion list.
      if (!isVariable) document.execCommand?.('insertText', false, '{{');
    },
    pick(index) {
      setWantsVariable(false);
      choice.pick(index);
    },
  };
}

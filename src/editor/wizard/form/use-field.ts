import { type RefObject, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { wholeVariable } from '../../../workflow/variables.ts';
import { type ShapeChoice, useShape } from './use-shape.ts';

interface FieldState extends ShapeChoice {
  element: RefObject<HTMLDivElement | null>;
  /** Whether a text input stands in for the shape's own control. Absent for text and numbers, which take variables as they are. */
  isVariable?: boolean;
  /** `change` for a button, which may vanish when it is pressed. */
  set(value: unknown): void;
  toggleVariable(): void;
}

/** Whether a field shows its shape's control or a variable, and where the focus goes when that changes. */
export function useField(...given: Parameters<typeof useShape>): FieldState {
  const [, value] = given;
  const element = useRef<HTMLDivElement>(null);
  const [wantsVariable, setWantsVariable] = useState(false);
  const choice = useShape(...given);
  const { kind, schema } = choice.shape ?? {};
  const isInline = kind === 'text' || kind === 'number';
  const holdsVariable =
    kind === 'json'
      ? schema?.type === 'object' && wholeVariable(value) !== undefined
      : typeof value === 'string' && value.includes('{{');
  const isVariable = isInline
    ? undefined
    : holdsVariable || (wantsVariable && (value === undefined || typeof value === 'string'));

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

import { type RefObject, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Shape } from '../../../workflow/mcp/arguments/shapes.ts';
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

/** Whether the value needs the variable input. A JSON field needs it only for a variable that is the whole object. */
function holdsVariable(shape: Shape | undefined, value: unknown): boolean {
  if (shape?.kind === 'json') return shape.schema.type === 'object' && wholeVariable(value) !== undefined;
  return typeof value === 'string' && value.includes('{{');
}

/** Whether a field shows its shape's control or a variable, and where the focus goes when that changes. */
export function useField(
  schema: unknown,
  value: unknown,
  isInUnion: boolean,
  onChange: (value: unknown) => void,
): FieldState {
  const element = useRef<HTMLDivElement>(null);
  const [wantsVariable, setWantsVariable] = useState(false);
  const choice = useShape(schema, value, isInUnion, onChange);
  const kind = choice.shape?.kind;
  const acceptsVariablesInline = kind === 'text' || kind === 'number';

  const canHoldVariable = value === undefined || typeof value === 'string';
  const showsVariable = holdsVariable(choice.shape, value) || (wantsVariable && canHoldVariable);
  const isVariable = acceptsVariablesInline ? undefined : showsVariable;

  /** Runs `act` and renders its changes at once. Then focuses the field's input, or a button if it has no input. */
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
      // Keep the variable input while the user types in it, even if they delete the braces.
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
        // `isVariable` is undefined for text and numbers, so they never switch to the variable input.
        setWantsVariable(isVariable === false);
        // Text can have a variable inside it. Any other value is replaced by the variable, so it is cleared.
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

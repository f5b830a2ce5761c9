import { type RefObject, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Shape } from '../../../workflow/mcp/arguments/shapes.ts';
import { wholeVariable } from '../../../workflow/variables.ts';
import { type ShapeChoice, useShape } from './use-shape.ts';

interface FieldState extends ShapeChoice {
  element: RefObject<HTMLDivElement | null>;
  /** Variables are typed into the usual control, as they are for text and numbers. */
  acceptsVariablesInline: boolean;
  /** A variable input replaces the usual control. */
  isVariable: boolean;
  /** For buttons. It moves the focus into the field, because the pressed button may disappear. */
  changeAndFocus(value: unknown): void;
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
  // The controls for text and numbers take typed variables, so only other controls give way to a variable input.
  const acceptsVariablesInline = kind === 'text' || kind === 'number';

  const canHoldVariable = value === undefined || typeof value === 'string';
  const needsVariableInput = holdsVariable(choice.shape, value) || (wantsVariable && canHoldVariable);
  const isVariable = needsVariableInput && !acceptsVariablesInline;

  /** Runs `update` and renders its changes at once. Then focuses the field's input, or a button if it has no input. */
  function updateAndFocus(update: () => void): void {
    flushSync(update);
    const field = element.current;
    const input = field?.querySelector<HTMLElement>('textarea, select:not([data-shape])');
    (input ?? field?.querySelector('button'))?.focus();
  }

  return {
    ...choice,
    element,
    acceptsVariablesInline,
    isVariable,
    change(next) {
      // Keep the variable input while the user types in it, even if they delete the braces.
      if (isVariable) setWantsVariable(true);
      choice.change(next);
    },
    changeAndFocus(next) {
      updateAndFocus(() => {
        setWantsVariable(false);
        choice.change(next);
      });
    },
    toggleVariable() {
      updateAndFocus(() => {
        setWantsVariable(!isVariable && !acceptsVariablesInline);
        // Text can have a variable inside it. Any other value, even a number, is cleared to make way for it.
        if (kind !== 'text') choice.change(undefined);
      });
      // Typing the braces opens the completion list.
      if (!isVariable) document.execCommand?.('insertText', false, '{{');
    },
    pickShape(index) {
      setWantsVariable(false);
      choice.pickShape(index);
    },
  };
}

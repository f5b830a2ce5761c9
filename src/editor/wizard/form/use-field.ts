import { type RefObject, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Shape } from '../../../workflow/mcp/arguments/shapes.ts';
import { wholeVariable } from '../../../workflow/variables.ts';
import { type ShapeChoice, useShape } from './use-shape.ts';

interface FieldState extends ShapeChoice {
  element: RefObject<HTMLDivElement | null>;
  /** Variables are typed into the usual control, as they are for text and numbers. */
  controlTakesVariables: boolean;
  /** A variable input replaces the usual control. */
  hasVariableInput: boolean;
  /** For buttons. It moves the focus into the field, because the pressed button may disappear. */
  changeAndFocus(value: unknown): void;
  toggleVariable(): void;
}

/** Whether the value needs the variable input. A JSON field needs it only for a variable that is the whole object. */
function holdsVariable(shape: Shape | undefined, value: unknown): boolean {
  if (shape?.kind === 'json') return shape.schema.type === 'object' && wholeVariable(value) !== undefined;
  return typeof value === 'string' && value.includes('{{');
}

const canTypeVariableInControl = (shape: Shape | undefined): boolean =>
  shape?.kind === 'text' || shape?.kind === 'number';

/** Whether an input for a variable replaces the usual control, such as a checkbox, in which none can be typed. */
function showsVariableInput(shape: Shape | undefined, value: unknown, isRequested: boolean): boolean {
  if (canTypeVariableInControl(shape)) return false;
  if (holdsVariable(shape, value)) return true;
  const isEmptyOrText = value === undefined || typeof value === 'string';
  return isRequested && isEmptyOrText;
}

/** Types two braces into the focused input, which opens the list of variables. */
function openVariableList(): void {
  document.execCommand?.('insertText', false, '{{');
}

/** Whether a field shows its shape's control or a variable, and where the focus goes when that changes. */
export function useField(
  schema: unknown,
  value: unknown,
  parentHasSeveralShapes: boolean,
  onChange: (value: unknown) => void,
): FieldState {
  const element = useRef<HTMLDivElement>(null);
  const [isVariableInputRequested, setVariableInputRequested] = useState(false);
  const choice = useShape(schema, value, parentHasSeveralShapes, onChange);
  const controlTakesVariables = canTypeVariableInControl(choice.shape);
  const hasVariableInput = showsVariableInput(choice.shape, value, isVariableInputRequested);

  /** Runs `update` and renders its changes at once. Then focuses the field's input, or a button if it has no input. */
  function updateAndFocus(update: () => void): void {
    flushSync(update);
    const field = element.current;
    const input = field?.querySelector<HTMLElement>('textarea, select:not([data-shape])');
    (input ?? field?.querySelector('button'))?.focus();
  }

  function startVariableInControl(): void {
    updateAndFocus(() => {
      setVariableInputRequested(false);
      // Text can have a variable inside it, but a number must make way.
      if (choice.shape?.kind === 'number') choice.change(undefined);
    });
    openVariableList();
  }

  function toggleVariableInput(): void {
    updateAndFocus(() => {
      setVariableInputRequested(!hasVariableInput);
      choice.change(undefined);
    });
    if (!hasVariableInput) openVariableList();
  }

  return {
    ...choice,
    element,
    controlTakesVariables,
    hasVariableInput,
    change(next) {
      // Keep the variable input while the user types in it, even if they delete the braces.
      if (hasVariableInput) setVariableInputRequested(true);
      choice.change(next);
    },
    changeAndFocus(next) {
      updateAndFocus(() => {
        setVariableInputRequested(false);
        choice.change(next);
      });
    },
    toggleVariable: controlTakesVariables ? startVariableInControl : toggleVariableInput,
    pickShape(index) {
      setVariableInputRequested(false);
      choice.pickShape(index);
    },
  };
}

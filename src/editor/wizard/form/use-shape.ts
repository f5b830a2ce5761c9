import { useState } from 'react';
import { type Schema, type Shape, shapesOf } from '../../../workflow/mcp/arguments/shapes.ts';
import { valueForShape } from '../../../workflow/mcp/arguments/starting-values.ts';
import {
  matchScore,
  matchShape,
  OTHER_OBJECT_MATCH,
  TYPE_NOUNS,
  typesOfShape,
} from '../../../workflow/mcp/arguments/values.ts';
import { tooManyDigitsMessage, wouldRound } from '../../../workflow/numbers.ts';
import { type VariableType, wholeVariable, withType } from '../../../workflow/variables.ts';
import { useBlocker, useEnclosingForm } from './use-form.ts';

export interface ShapeChoice {
  /** The shapes that the user can choose from. */
  shapes: Shape[];
  /** Undefined if the schema has no shapes, as with `{"type": []}`. */
  shape: Shape | undefined;
  /** The value without the variable's type, if that only records the chosen shape. */
  shownValue: unknown;
  hasWrongType: boolean;
  /** Set while the typed value would be read as a different shape than the chosen one. */
  shapeError?: string;
  change(value: unknown): void;
  pickShape(index: number): void;
}

/** The shape and the value as the user last set them in a field. */
interface LastEdit {
  shapeIndex: number;
  value: unknown;
}

/**
 * The type to store with a variable, so that the form reopens with the chosen shape. Returns undefined if there is no
 * other shape to tell it from, or if the shape has no single type.
 */
function variableTypeFor(
  chosen: Shape | undefined,
  choices: Shape[],
  parentHasSeveralShapes: boolean,
): VariableType | undefined {
  const types = chosen ? typesOfShape(chosen) : [];
  if (types.length !== 1) return undefined;
  const [type] = types;
  const typesOfEachChoice = choices.map((choice) => typesOfShape(choice).join());
  const choicesDifferInType = new Set(typesOfEachChoice).size > 1;
  if (choicesDifferInType) return type;
  if (!parentHasSeveralShapes) return undefined;
  // This field's own choices agree, but it may be an item of a parent that is a list of text or a list of numbers. The
  // item's type then tells which. Text is the default, so it is not stored.
  return type === 'string' ? undefined : type;
}

/** Says what is wrong with a value that does not have the shape's type. Returns undefined if the shape has no type. */
function wrongTypeMessage(shape: Shape, value: unknown): string | undefined {
  // The inputs keep a number as text if it has too many digits.
  const isTooLongNumber = typeof value === 'string' && wouldRound(value);
  if (isTooLongNumber) return tooManyDigitsMessage(value);
  // Only a choice among mixed values, such as 1 and "all", has several types. The message names the first.
  const [wantedType] = typesOfShape(shape);
  return wantedType && `Must be ${TYPE_NOUNS[wantedType]}, or one {{variable}}.`;
}

/** `{ kind: 'file' }` does not fit a shape that demands `kind: 'url'`, although any object scores above zero for it. */
const fitsShape = (shape: Shape, value: unknown, root: Schema): boolean =>
  matchScore(shape, value, root) > OTHER_OBJECT_MATCH;

/** The shape whose control a field shows. */
function shapeToShow(shapes: Shape[], value: unknown, lastEdit: LastEdit | undefined, root: Schema): Shape | undefined {
  const lastShape = lastEdit && shapes[lastEdit.shapeIndex];
  if (lastShape) {
    // The field must not jump to another shape while it is being typed in.
    if (value === undefined || value === lastEdit.value) return lastShape;
    // The value was changed elsewhere, such as in the JSON view.
    if (fitsShape(lastShape, value, root)) return lastShape;
  }
  return matchShape(shapes, value, root) ?? lastShape ?? shapes[0];
}

/** Leaves out null, which has its own button, unless it is the only shape. */
function selectableShapes(schema: unknown, root: Schema): Shape[] {
  const shapes = shapesOf(schema, root);
  return shapes.length > 1 ? shapes.filter(({ kind }) => kind !== 'null') : shapes;
}

/** Whether the field holds a value, other than null or a variable, that cannot have `shape`. */
function isOfWrongType(shape: Shape | undefined, value: unknown, root: Schema): boolean {
  if (!shape || value === undefined || value === null || wholeVariable(value)) return false;
  return matchScore(shape, value, root) === 0;
}

/** If the value is a variable without a type, gives it `type`. */
function withVariableType(value: unknown, type: VariableType | undefined): unknown {
  const variable = wholeVariable(value);
  return variable && !variable.type ? withType(variable, type) : value;
}

/** If the value is a variable of `type`, takes the type off. */
function withoutVariableType(value: unknown, type: VariableType | undefined): unknown {
  const variable = wholeVariable(value);
  return variable?.type && variable.type === type ? withType(variable, undefined) : value;
}

/**
 * Blocks the form on a wrong type that its check against the schema would miss. For example, a schema for text or a
 * number accepts "abc", even if the user chose "number".
 */
function useTypeCheck(
  shape: Shape | undefined,
  shapes: Shape[],
  value: unknown,
  mayFitAnotherShapeOfParent: boolean,
): Pick<ShapeChoice, 'hasWrongType' | 'shapeError'> {
  const { root } = useEnclosingForm();
  const hasWrongType = isOfWrongType(shape, value, root);
  const isMissedBySchema =
    hasWrongType && (mayFitAnotherShapeOfParent || matchShape(shapes, value, root) !== undefined);
  const shapeError = shape && isMissedBySchema ? wrongTypeMessage(shape, value) : undefined;
  useBlocker(shapeError && `${shapeError} Or choose another kind for the field.`);
  return { hasWrongType, shapeError };
}

/** Tracks which shape a field has. Its parents are the lists and objects that it is inside. */
export function useShape(
  schema: unknown,
  value: unknown,
  parentHasSeveralShapes: boolean,
  onChange: (value: unknown) => void,
): ShapeChoice {
  const { root } = useEnclosingForm();
  const [lastEdit, setLastEdit] = useState<LastEdit>();
  // Returning to a shape restores the value that it had.
  const [valuesByShape] = useState(() => new Map<Shape | undefined, unknown>());
  const shapes = selectableShapes(schema, root);
  const shape = shapeToShow(shapes, value, lastEdit, root);
  const variableType = variableTypeFor(shape, shapes, parentHasSeveralShapes);
  // The parent's other shapes are not known here, so whatever the user typed in this field may fit one.
  const mayFitAnotherShapeOfParent = parentHasSeveralShapes && value === lastEdit?.value;
  const typeCheck = useTypeCheck(shape, shapes, value, mayFitAnotherShapeOfParent);

  function edit(shapeIndex: number, next: unknown): void {
    setLastEdit({ shapeIndex, value: next });
    onChange(next);
  }

  function change(next: unknown): void {
    edit(shape ? shapes.indexOf(shape) : 0, withVariableType(next, variableType));
  }

  /** Switches to another shape. A variable stays and changes its type. Of any other value, only what fits stays. */
  function pickShape(index: number): void {
    const nextShape = shapes[index];
    valuesByShape.set(shape, value);
    if (!nextShape) return;
    const variable = wholeVariable(value);
    if (variable) edit(index, withType(variable, variableTypeFor(nextShape, shapes, parentHasSeveralShapes)));
    else edit(index, valueForShape(nextShape, value, valuesByShape.get(nextShape), root));
  }

  return { shapes, shape, shownValue: withoutVariableType(value, variableType), ...typeCheck, change, pickShape };
}

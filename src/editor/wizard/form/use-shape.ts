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
  /** The value without the type that the choice adds to a variable. */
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
 * A variable fits any shape. So where the choice matters, it is stored as the variable's type, from which the form
 * finds the shape again. Returns undefined if the choice does not matter, or if the shape has no single type.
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
  // Suppose that the parent is either a list of text or a list of numbers. With an untyped variable as its item, it would
  // reopen as a list of text. So every type but text is stored.
  return parentHasSeveralShapes && type !== 'string' ? type : undefined;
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

/** The value as the field shows it. A variable's type is hidden if choosing the shape is what added it. */
function withoutAddedType(value: unknown, addedType: VariableType | undefined): unknown {
  const variable = wholeVariable(value);
  return variable?.type && variable.type === addedType ? withType(variable, undefined) : value;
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
  const typeFor = (one: Shape | undefined): VariableType | undefined =>
    variableTypeFor(one, shapes, parentHasSeveralShapes);

  const shownValue = withoutAddedType(value, typeFor(shape));

  const hasWrongType = isOfWrongType(shape, value, root);
  // The form's own check misses a wrong type that another shape allows, as with "abc" where the user chose "number".
  const fitsAnotherShape = hasWrongType && matchShape(shapes, value, root) !== undefined;
  // The parent's other shapes are not known here, so any value that was typed here may fit one.
  const mayFitShapeOfParent = hasWrongType && parentHasSeveralShapes && value === lastEdit?.value;
  const shapeError = shape && (fitsAnotherShape || mayFitShapeOfParent) ? wrongTypeMessage(shape, value) : undefined;
  useBlocker(shapeError && `${shapeError} Or choose another kind for the field.`);

  function edit(shapeIndex: number, next: unknown): void {
    setLastEdit({ shapeIndex, value: next });
    onChange(next);
  }

  /** Sets the value, and keeps the current shape. A variable that has no type gets the shape's, if it needs one. */
  function change(next: unknown): void {
    const index = shape ? shapes.indexOf(shape) : 0;
    const nextVariable = wholeVariable(next);
    if (nextVariable && !nextVariable.type) edit(index, withType(nextVariable, typeFor(shape)));
    else edit(index, next);
  }

  /** Switches to another shape. A variable stays and changes its type. Of any other value, only what fits stays. */
  function pickShape(index: number): void {
    const nextShape = shapes[index];
    valuesByShape.set(shape, value);
    if (!nextShape) return;
    const variable = wholeVariable(value);
    if (variable) edit(index, withType(variable, typeFor(nextShape)));
    else edit(index, valueForShape(nextShape, value, valuesByShape.get(nextShape), root));
  }

  return { shapes, shape, shownValue, hasWrongType, shapeError, change, pickShape };
}

import { useEffect, useState } from 'react';
import { type Shape, shapesOf } from '../../../workflow/mcp/arguments/shapes.ts';
import {
  affinity,
  inShape,
  matchShape,
  OTHER_OBJECT_MATCH,
  TYPE_NOUNS,
  typesOfShape,
} from '../../../workflow/mcp/arguments/values.ts';
import { tooLong, wouldRound } from '../../../workflow/numbers.ts';
import { type VariableType, wholeVariable, withType } from '../../../workflow/variables.ts';
import { useEnclosingForm } from './use-form.ts';

export interface ShapeChoice {
  /** The shapes that the user can choose from. Null has its own button. */
  shapes: Shape[];
  shape: Shape | undefined;
  /** The value without the type that the choice adds to a variable. */
  shown: unknown;
  /** Set while the typed value would be read as a different shape than the chosen one. */
  shapeError?: string;
  change(value: unknown): void;
  pick(index: number): void;
}

/**
 * The type to write into a variable, so that the chosen shape is known when the form is opened again. Returns
 * undefined if no type is needed for that, or if the shape has no single type.
 */
function variableTypeFor(shape: Shape | undefined, shapes: Shape[], isInUnion: boolean): VariableType | undefined {
  const types = shape ? typesOfShape(shape) : [];
  if (types.length !== 1) return undefined;
  const [type] = types;
  const shapesDifferInType = new Set(shapes.map((each) => typesOfShape(each).join())).size > 1;
  const needsType = shapesDifferInType || (isInUnion && type !== 'string');
  return needsType ? type : undefined;
}

/** Says what is wrong with a value that does not have the shape's type. */
function wrongTypeMessage(shape: Shape, value: unknown): string | undefined {
  if (typeof value === 'string' && wouldRound(value)) return tooLong(value);
  const [wanted] = typesOfShape(shape);
  return wanted && `Must be ${TYPE_NOUNS[wanted]}, or one {{variable}}.`;
}

/**
 * Tracks which shape a field has. A shape is one kind of value that its schema allows, such as text or a list. A
 * variable fits any shape, so the choice is stored as the variable's type.
 */
export function useShape(
  schema: unknown,
  value: unknown,
  isInUnion: boolean,
  onChange: (value: unknown) => void,
): ShapeChoice {
  const { root, block } = useEnclosingForm();
  // The shape and the value as the user last set them in this field.
  const [picked, setPicked] = useState<{ index: number; value: unknown }>();
  // Returning to a shape restores the value that it had.
  const [valuesByShape] = useState(() => new Map<Shape | undefined, unknown>());
  const allShapes = shapesOf(schema, root);
  const shapes = allShapes.length > 1 ? allShapes.filter(({ kind }) => kind !== 'null') : allShapes;
  const typeFor = (one: Shape | undefined): VariableType | undefined => variableTypeFor(one, shapes, isInUnion);

  // The field must not jump to another shape while it is being typed in.
  const pickedShape = picked && shapes[picked.index];
  const matchedShape = matchShape(shapes, value, root);
  const isUnsetOrSetHere = value === undefined || value === picked?.value;
  const fitsValue = (one: Shape): boolean => affinity(one, value, root) > OTHER_OBJECT_MATCH;
  const keepsPickedShape = pickedShape && (isUnsetOrSetHere || fitsValue(pickedShape));
  const fallbackShape = matchedShape ?? pickedShape ?? shapes[0];
  const shape = keepsPickedShape ? pickedShape : fallbackShape;

  // If the user chose "number" and types "abc", the form's own check accepts that wherever text is allowed too. So
  // this field must report a value that does not fit the chosen shape.
  const variable = wholeVariable(value);
  const isLiteral = !variable && value !== undefined && value !== null;
  const hasWrongType = isLiteral && shape && !affinity(shape, value, root);
  const mayFitAnotherShape = matchedShape !== undefined || (isInUnion && isUnsetOrSetHere);
  const shapeError = hasWrongType && mayFitAnotherShape ? wrongTypeMessage(shape, value) : undefined;
  useEffect(() => {
    if (shapeError) return block(`${shapeError} Or choose another kind for the field.`);
  }, [shapeError, block]);

  function set(index: number, next: unknown): void {
    setPicked({ index, value: next });
    onChange(next);
  }

  /** Sets the value, and keeps the current shape. A variable that has no type gets the shape's, if it needs one. */
  function change(next: unknown): void {
    const index = shape ? shapes.indexOf(shape) : 0;
    const nextVariable = wholeVariable(next);
    if (nextVariable && !nextVariable.type) set(index, withType(nextVariable, typeFor(shape)));
    else set(index, next);
  }

  /** Switches to another shape. A variable stays and changes its type. Of any other value, only what fits stays. */
  function pick(index: number): void {
    const next = shapes[index];
    valuesByShape.set(shape, value);
    if (!next) return;
    if (variable) set(index, withType(variable, typeFor(next)));
    else set(index, inShape(next, value, valuesByShape.get(next), root));
  }

  const isTypeImplied = variable?.type && variable.type === typeFor(shape);
  const shown = isTypeImplied ? withType(variable, undefined) : value;
  return { shapes, shape, shapeError, shown, change, pick };
}

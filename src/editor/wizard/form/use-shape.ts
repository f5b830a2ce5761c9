import { useEffect, useState } from 'react';
import { type Shape, shapesOf } from '../../../workflow/mcp/arguments/shapes.ts';
import { affinity, inShape, matchShape, TYPE_NOUNS, typesOfShape } from '../../../workflow/mcp/arguments/values.ts';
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

/** Tracks which of its schema's shapes a field has. A variable has no shape, so the choice is stored as its type. */
export function useShape(
  schema: unknown,
  value: unknown,
  isInUnion: boolean,
  onChange: (value: unknown) => void,
): ShapeChoice {
  const { root, block } = useEnclosingForm();
  const [picked, setPicked] = useState<{ index: number; value: unknown }>();
  const [valuesByShape] = useState(() => new Map<Shape | undefined, unknown>());
  const all = shapesOf(schema, root);
  const shapes = all.length > 1 ? all.filter(({ kind }) => kind !== 'null') : all;
  const pickedShape = shapes[picked?.index ?? -1];
  // The field must not jump to another shape while it is being typed in.
  const isTypedHere = value === undefined || value === picked?.value;
  const keepsPickedShape = pickedShape && (isTypedHere || affinity(pickedShape, value, root) > 0.1);
  const shape = (keepsPickedShape ? pickedShape : matchShape(shapes, value, root)) ?? pickedShape ?? shapes[0];

  /** The type to write into a variable, if its shape would be ambiguous without one. */
  function variableTypeFor(one: Shape | undefined): VariableType | undefined {
    const [type, ...others] = one ? typesOfShape(one) : [];
    const isAmbiguous = new Set(shapes.map((each) => typesOfShape(each).join())).size > 1;
    return others.length === 0 && (isAmbiguous || (isInUnion && type !== 'string')) ? type : undefined;
  }

  function set(index: number, next: unknown): void {
    setPicked({ index, value: next });
    onChange(next);
  }

  const variable = wholeVariable(value);
  const [wanted] = shape ? typesOfShape(shape) : [];
  const hasWrongType = !variable && value !== undefined && value !== null && shape && !affinity(shape, value, root);
  const needsError = hasWrongType && ((isInUnion && isTypedHere) || matchShape(shapes, value, root));
  let shapeError: string | undefined;
  if (needsError && typeof value === 'string' && wouldRound(value)) shapeError = tooLong(value);
  else if (needsError && wanted) shapeError = `Must be ${TYPE_NOUNS[wanted]}, or one {{variable}}.`;
  useEffect(
    () => (shapeError ? block(`${shapeError} Or choose another kind for the field.`) : undefined),
    [shapeError, block],
  );

  return {
    shapes,
    shape,
    shapeError,
    shown: variable?.type && variable.type === variableTypeFor(shape) ? withType(variable, undefined) : value,
    change(next) {
      const typed = wholeVariable(next);
      set(shape ? shapes.indexOf(shape) : 0, typed && !typed.type ? withType(typed, variableTypeFor(shape)) : next);
    },
    pick(index) {
      const next = shapes[index];
      valuesByShape.set(shape, value);
      if (next)
        set(
          index,
          variable ? withType(variable, variableTypeFor(next)) : inShape(next, value, valuesByShape.get(next), root),
        );
    },
  };
}

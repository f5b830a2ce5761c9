import { useEffect, useState } from 'react';
import { type Shape, shapesOf } from '../../../workflow/mcp/arguments/shapes.ts';
import { affinity, inShape, matchShape, TYPE_NOUNS, typesOfShape } from '../../../workflow/mcp/arguments/values.ts';
import { tooLong, wouldRound } from '../../../workflow/numbers.ts';
import { type VariableType, wholeVariable, withType } from '../../../workflow/variables.ts';
import { useEnclosingForm } from './use-form.ts';

export interface ShapeChoice {
  /** Those to choose from. Null has a button of its own. */
  shapes: Shape[];
  shape: Shape | undefined;
  /** The value without the type that the choice adds to a variable. */
  shown: unknown;
  /** Set while what is typed would pass as another shape than the chosen one. */
  fault?: string;
  change(value: unknown): void;
  pick(index: number): void;
}

/** Which of its schema's shapes a field has. A variable does not show that, so the choice is written into it. */
export function useShape(
  schema: unknown,
  value: unknown,
  isInUnion: boolean,
  onChange: (value: unknown) => void,
): ShapeChoice {
  const { root, hold } = useEnclosingForm();
  const [picked, setPicked] = useState<{ index: number; value: unknown }>();
  const [held] = useState(() => new Map<Shape | undefined, unknown>());
  const all = shapesOf(schema, root);
  const shapes = all.length > 1 ? all.filter(({ kind }) => kind !== 'null') : all;
  const kept = shapes[picked?.index ?? -1];
  // The field must not jump to another shape while it is being typed in.
  const isTypedHere = value === undefined || value === picked?.value;
  const suits = kept && (isTypedHere || affinity(kept, value, root) > 0.1);
  const shape = (suits ? kept : matchShape(shapes, value, root)) ?? kept ?? shapes[0];

  function typeToName(one: Shape | undefined): VariableType | undefined {
    const [type, ...others] = one ? typesOfShape(one) : [];
    const isInDoubt = new Set(shapes.map((each) => typesOfShape(each).join())).size > 1;
    return others.length === 0 && (isInDoubt || (isInUnion && type !== 'string')) ? type : undefined;
  }

  function set(index: number, next: unknown): void {
    setPicked({ index, value: next });
    onChange(next);
  }

  const variable = wholeVariable(value);
  const [wanted] = shape ? typesOfShape(shape) : [];
  const isMisfit = !variable && value !== undefined && value !== null && shape && !affinity(shape, value, root);
  const isStray = isMisfit && ((isInUnion && isTypedHere) || matchShape(shapes, value, root));
  const mismatch = wanted && `Must be ${TYPE_NOUNS[wanted]}, or one {{variable}}.`;
  const fault = isStray ? (typeof value === 'string' && wouldRound(value) ? tooLong(value) : mismatch) : undefined;
  useEffect(() => (fault ? hold(`${fault} Or choose another kind for the field.`) : undefined), [fault, hold]);

  return {
    shapes,
    shape,
    fault,
    shown: variable?.type && variable.type === typeToName(shape) ? withType(variable, undefined) : value,
    change(next) {
      const typed = wholeVariable(next);
      set(shape ? shapes.indexOf(shape) : 0, typed && !typed.type ? withType(typed, typeToName(shape)) : next);
    },
    pick(index) {
      const next = shapes[index];
      held.set(shape, value);
      if (next)
        set(index, variable ? withType(variable, typeToName(next)) : inShape(next, value, held.get(next), root));
    },
  };
}

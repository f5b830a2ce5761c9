// The values that the fields of an arguments form start with.
import { recordOf, withoutUndefined } from '../../values.ts';
import { wholeVariable } from '../../variables.ts';
import {
  argumentsSchema,
  memberSchema,
  propertiesOf,
  requiredOf,
  type Schema,
  type Shape,
  shapesOf,
} from './shapes.ts';
import { matchScore, matchShape, NO_MATCH, onlyAllowedValue, TYPE_AND_CONTENT_MATCH } from './values.ts';

/** How many levels of nested objects get initial values. A recursive schema would otherwise never end. */
const MAX_PREFILL_DEPTH = 4;

/** An object with the required fields that have a fixed value or a default. Optional fields stay unset. */
export function prefilled(schema: Schema, root: Schema, depth = 0): Schema {
  const entries = requiredOf(schema).map((name) => [name, startingValue(memberSchema(schema, name), root, depth + 1)]);
  return withoutUndefined(Object.fromEntries(entries));
}

/** The initial value of a required field or a new item. Returns undefined if it starts unfilled. */
export function startingValue(schema: unknown, root: Schema, depth = 0): unknown {
  const shapes = shapesOf(schema, root);
  // The form shows the first shape of a field that has no value yet, so the value must be for that shape.
  const [first] = shapes;
  const hasValidDefault = first && 'default' in first.schema && matchShape(shapes, first.schema.default, root);
  if (hasValidDefault) return first.schema.default;
  if (first?.kind === 'object' && depth <= MAX_PREFILL_DEPTH) return prefilled(first.schema, root, depth);
  return onlyAllowedValue(shapes);
}

/**
 * A field's value after the user picks another of the types that its schema allows, such as a list in place of text.
 * What fits the new `shape` is kept. The rest comes from `earlier`, the field's value when it last had that shape.
 */
export function valueForShape(shape: Shape, value: unknown, earlier: unknown, root: Schema): unknown {
  if (shape.kind === 'object') return objectForShape(shape.schema, value, earlier, root);
  const score = matchScore(shape, value, root);
  // A list of texts is no fit for a list of numbers, so for a list the type alone is not enough.
  const fits = shape.kind === 'array' ? score === TYPE_AND_CONTENT_MATCH : score !== NO_MATCH;
  return fits ? value : earlier;
}

/** The fields of `value` that fit `schema`. Any other field comes from `earlier`, or else has its initial value. */
function objectForShape(schema: Schema, value: unknown, earlier: unknown, root: Schema): Schema {
  function stillFits([name, member]: [string, unknown]): boolean {
    if (!Object.hasOwn(propertiesOf(schema), name)) return false;
    // A variable is always kept, because its value is not known yet.
    if (wholeVariable(member)) return true;
    return matchShape(shapesOf(memberSchema(schema, name), root), member, root) !== undefined;
  }
  const kept = Object.entries(recordOf(value)).filter(stillFits);
  return { ...prefilled(schema, root), ...recordOf(earlier), ...Object.fromEntries(kept) };
}

export const startingArguments = (root: Schema): Schema => prefilled(argumentsSchema(root), root);

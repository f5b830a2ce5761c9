import { isValidName } from '../names.ts';
import type { FieldType, Output } from '../results.ts';
import { recordOf } from '../values.ts';
import { memberSchema, propertiesOf, requiredOf, type Shape, shapesOf } from './arguments/shapes.ts';

const FIELD_TYPE_BY_KIND: Partial<Record<Shape['kind'], FieldType>> = {
  text: 'string',
  number: 'number',
  array: 'list',
};
const SCALAR_TYPES = ['string', 'number', 'boolean'] as const;

/** The type of result field that holds values of this shape. A choice has one only if its options share it. */
function fieldTypeOf({ kind, options }: Shape): FieldType | undefined {
  if (kind !== 'choice') return FIELD_TYPE_BY_KIND[kind];
  const optionTypes = new Set(options.map(({ value }) => typeof value));
  if (optionTypes.size !== 1) return undefined;
  return SCALAR_TYPES.find((type) => optionTypes.has(type));
}

/**
 * Lists the fields that a tool's output schema requires in every result. Descriptions are left out, because a server's
 * text may reach an export only after review.
 */
export function outputsIn(outputSchema: unknown): Output[] {
  const root = recordOf(outputSchema);
  // If the root is a union, a result may fit any of these schemas.
  const alternatives = shapesOf(root, root).map(({ schema }) => schema);
  const isAlwaysRequired = (name: string): boolean => alternatives.every((one) => requiredOf(one).includes(name));
  const names = Object.keys(propertiesOf(alternatives[0] ?? {})).filter(isAlwaysRequired);
  return names.flatMap((name) => {
    const fieldInAnyAlternative = { anyOf: alternatives.map((one) => memberSchema(one, name)) };
    const [shape, secondShape] = shapesOf(fieldInAnyAlternative, root);
    // A result field has exactly one type, so one that may be a text or a number is left out.
    if (!shape || secondShape) return [];
    return outputOfShape(name, shape) ?? [];
  });
}

/** Returns undefined if a result field cannot have this name or hold this shape. */
function outputOfShape(name: string, shape: Shape): Output | undefined {
  const type = fieldTypeOf(shape);
  if (!type || !isValidName(name)) return undefined;
  const output: Output = { name, type, path: [name] };
  const choices = type === 'string' ? shape.options.map(({ value }) => String(value)) : [];
  // Choices are the server's text too, so they are kept only if each is a plain name and cannot hold a sentence.
  if (choices.length > 0 && choices.every(isValidName)) output.choices = [...new Set(choices)];
  return output;
}

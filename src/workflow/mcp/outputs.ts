import { isValidName } from '../names.ts';
import type { FieldType, Output } from '../results.ts';
import { recordOf } from '../values.ts';
import { propertiesOf, requiredOf, type Shape, shapesOf } from './arguments/shapes.ts';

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
  // This resolves a `$ref` at the root. If the root is a union, only its first alternative is read.
  const schema = shapesOf(root, root)[0]?.schema ?? {};
  return Object.entries(propertiesOf(schema)).flatMap(([name, property]) => {
    const [shape, secondShape] = shapesOf(property, root);
    // An output has exactly one type.
    if (!shape || secondShape) return [];
    const type = fieldTypeOf(shape);
    if (!type || !isValidName(name) || !requiredOf(schema).includes(name)) return [];
    const output: Output = { name, type, path: [name] };
    const choices = type === 'string' ? shape.options.map(({ value }) => String(value)) : [];
    // Choices are the server's text too, so they are kept only if each is a plain name and cannot hold a sentence.
    if (choices.length > 0 && choices.every(isValidName)) output.choices = choices;
    return [output];
  });
}

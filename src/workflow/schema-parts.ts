import type { TOptional, TUnsafe } from '@sinclair/typebox';
// The browser's bundle can drop the unused parts of this namespace, but not those of the `Type` object.
import * as Type from '@sinclair/typebox';

export const OptionalText = Type.Optional(Type.String());
export const OptionalFlag = Type.Optional(Type.Boolean());
export const OptionalTextList = Type.Optional(Type.Array(Type.String()));
export const JsonObject = Type.Unsafe<Record<string, unknown>>({ type: 'object' });

/** `enum` rather than a union of constants, because Ajv's message for it lists the choices. */
export function Choice<const Values extends readonly string[]>(values: Values): TUnsafe<Values[number]> {
  return Type.Unsafe<Values[number]>({ type: 'string', enum: values });
}

export const ValidationStatus: TOptional<TUnsafe<'valid' | 'missing' | 'invalid'>> = Type.Optional(
  Choice(['valid', 'missing', 'invalid']),
);

export const TextRecord = Type.Unsafe<Record<string, string>>({
  type: 'object',
  additionalProperties: { type: 'string' },
});

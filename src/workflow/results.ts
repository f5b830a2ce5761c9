import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { Choice, OptionalText, OptionalTextList } from './schema-parts.ts';

export const FIELD_TYPES = ['string', 'number', 'boolean', 'list'] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

/** One field of a step's result. */
export const OutputSchema = Type.Object({
  name: Type.String(),
  type: Choice(FIELD_TYPES),
  description: OptionalText,
  /** The only values that a `string`, or an item of a `list`, may have. */
  choices: OptionalTextList,
});

export type Output = Static<typeof OutputSchema>;

/** What `{{steps.NAME.FIELD}}` can name: an output, or a field that the kind always has. */
export interface ResultField extends Omit<Output, 'type'> {
  /** Absent if the value may be anything, including an object with its own fields. */
  type?: FieldType;
  /** It has a value only in the body of its for-each. */
  inBody?: boolean;
}

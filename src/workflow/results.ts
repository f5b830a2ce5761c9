import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { Choice, OptionalText, OptionalTextList } from './schema-parts.ts';

export const FIELD_TYPES = ['string', 'number', 'boolean', 'list'] as const;
export type FieldType = (typeof FIELD_TYPES)[number];

/** A value that the items of a list have. The name of a nested value has dots, such as `author.name`. */
const ItemFieldSchema = Type.Object({ name: Type.String(), type: Choice(FIELD_TYPES) });

export type ItemField = Static<typeof ItemFieldSchema>;

/** One field of a step's result. */
export const OutputSchema = Type.Object({
  name: Type.String(),
  type: Choice(FIELD_TYPES),
  description: OptionalText,
  /** The only values that a `string`, or an item of a `list`, may have. */
  choices: OptionalTextList,
  /** The keys that lead to the value in a tool's result. Empty means the whole result. The default is the name. */
  path: OptionalTextList,
  itemFields: Type.Optional(Type.Array(ItemFieldSchema)),
});

export type Output = Static<typeof OutputSchema>;

/** What `{{steps.NAME.FIELD}}` can name: an output, or a field that the kind always has. */
export interface ResultField extends Omit<Output, 'type'> {
  /** Absent if the value may be anything, including an object with its own fields. */
  type?: FieldType;
  /** It has a value only in the body of its for-each. */
  inBody?: boolean;
}

/** The names of the implicit fields, which Runsheet works out itself. */
export const OUTCOME = 'outcome';
export const CHOSEN = 'chosen';
export const FAILED_ITEMS = 'failedItems';
export const SUCCEEDED_ITEMS = 'succeededItems';

export const OUTCOMES = ['succeeded', 'failed', 'skipped'] as const;
export type Outcome = (typeof OUTCOMES)[number];

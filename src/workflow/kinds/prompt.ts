import * as Type from '@sinclair/typebox';
import { finding } from '../problem.ts';
import { JsonObject, OptionalText } from '../schema-parts.ts';
import { isBlank, isRecord, mapFields } from '../values.ts';
import { defineKind } from './kind.ts';

const schema = Type.Object({
  label: OptionalText,
  prompt: Type.String(),
  /** An older file's declarations of its free `{{name}}` variables. */
  variables: Type.Optional(JsonObject),
});

/**
 * The value of an entry in `variables`: the entry itself, or its `value` or `default`. Empty text counts as no
 * value.
 */
export function storedValueOf(declared: unknown): unknown {
  const value = isRecord(declared) ? (declared.value ?? declared.default) : declared;
  const isEmptyText = typeof value === 'string' && isBlank(value);
  return value === null || isEmptyText ? undefined : value;
}

export const prompt = defineKind(schema, {
  title: 'Prompt',
  summary: 'Tells the agent what to do',
  role: 'step',
  doesWork: true,
  defaults: () => ({ prompt: '' }),
  variables: (data) => data.variables,
  subject: (data) => data.prompt.trim().split('\n', 1)[0],
  gist: (data) => data.prompt,
  mapText: (data, change) => mapFields(data, ['prompt'], change),
  *check(data) {
    if (isBlank(data.prompt)) yield finding('PROMPT_EMPTY');
  },
});

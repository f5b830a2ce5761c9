import type { ErrorObject, ValidateFunction } from 'ajv';
import { DIALECTS } from './dialects.ts';
import { expressionOf, MULTIPLE_PRECISION } from './limits.ts';
import type { Schema } from './shapes.ts';

// Servers write loose patterns and keywords of their own, and take more than their formats say.
const OPTIONS = {
  strict: false,
  allErrors: true,
  validateFormats: false,
  validateSchema: false,
  meta: false,
  code: { regExp: Object.assign((pattern: string) => expressionOf(pattern), { code: 'expressionOf' }) },
  multipleOfPrecision: MULTIPLE_PRECISION,
  ownProperties: true,
  logger: false,
} as const;

const MAX_KEPT = 2000;

function compile({ $schema, $async, ...schema }: Schema): ValidateFunction | undefined {
  const dialect = String($schema);
  // MCP reads a schema that names no dialect as 2020-12. One instance each, since two schemas may share an `$id`.
  const Dialect = DIALECTS[/draft-0\d/.test(dialect) ? 'draft' : dialect.includes('2019-09') ? 2019 : 2020]();
  try {
    return new Dialect(OPTIONS).compile(schema);
  } catch {
    return undefined;
  }
}

/** By the schema's text, since every step of a tool holds a copy of its own. */
const validators = new Map<string, ValidateFunction | undefined>();

/** What Ajv finds wrong. Absent if the schema itself is broken or refers to another document. */
export function schemaErrors(schema: Schema, value: unknown): ErrorObject[] | undefined {
  const key = JSON.stringify(schema);
  if (validators.size > MAX_KEPT) validators.clear();
  if (!validators.has(key)) validators.set(key, compile(schema));
  const validate = validators.get(key);
  try {
    return validate && (validate(value) ? [] : (validate.errors ?? []));
  } catch {
    // A schema that refers only to itself overflows the stack.
    return undefined;
  }
}

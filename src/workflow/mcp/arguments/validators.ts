import type { ErrorObject, ValidateFunction } from 'ajv';
import { DIALECTS } from './dialects.ts';
import { expressionOf, MULTIPLE_PRECISION } from './limits.ts';
import type { Schema } from './shapes.ts';

// Servers write loose patterns and their own keywords, and accept more than their formats say.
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

const MAX_CACHED = 2000;

/** MCP reads a schema that names no dialect as 2020-12. */
function dialectOf(uri: string): keyof typeof DIALECTS {
  if (/draft-0\d/.test(uri)) return 'draft';
  return uri.includes('2019-09') ? 2019 : 2020;
}

/**
 * Returns undefined for a schema that Ajv refuses. `$async` is left out, because it would make the validator return a
 * promise.
 */
function compile({ $schema, $async, ...schema }: Schema): ValidateFunction | undefined {
  // Each schema gets its own Ajv instance, since two schemas may share an `$id`.
  const Dialect = DIALECTS[dialectOf(String($schema))]();
  try {
    return new Dialect(OPTIONS).compile(schema);
  } catch {
    return undefined;
  }
}

/** The key is the schema's text, because every step that uses a tool has its own copy of the schema. */
const validators = new Map<string, ValidateFunction | undefined>();

/** Returns Ajv's errors, or undefined if the schema itself is broken or refers to another document. */
export function schemaErrors(schema: Schema, value: unknown): ErrorObject[] | undefined {
  const key = JSON.stringify(schema);
  if (validators.size > MAX_CACHED) validators.clear();
  if (!validators.has(key)) validators.set(key, compile(schema));
  const validate = validators.get(key);
  if (!validate) return undefined;
  try {
    return validate(value) ? [] : (validate.errors ?? []);
  } catch {
    // A schema that refers only to itself overflows the stack.
    return undefined;
  }
}

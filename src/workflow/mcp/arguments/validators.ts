import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import type { Schema } from './shapes.ts';

// Servers write loose patterns and keywords of their own.
const OPTIONS = {
  strict: false,
  validateSchema: false,
  meta: false,
  unicodeRegExp: false,
  ownProperties: true,
  logger: false,
} as const;

function compile({ $schema, $async, ...schema }: Schema): ValidateFunction | undefined {
  const dialect = String($schema);
  // MCP reads a schema that names no dialect as 2020-12. One instance each, since two schemas may share an `$id`.
  const Dialect = /draft-0\d/.test(dialect) ? Ajv : dialect.includes('2019-09') ? Ajv2019 : Ajv2020;
  try {
    return addFormats(new Dialect(OPTIONS)).compile(schema);
  } catch {
    return undefined;
  }
}

const validators = new WeakMap<Schema, ValidateFunction | undefined>();

/** What Ajv finds wrong. Absent if the schema itself is broken or refers to another document. */
export function schemaErrors(schema: Schema, value: unknown): ErrorObject[] | undefined {
  if (!validators.has(schema)) validators.set(schema, compile(schema));
  const validate = validators.get(schema);
  try {
    return validate && (validate(value) ? [] : (validate.errors ?? []));
  } catch {
    // A schema that refers only to itself overflows the stack.
    return undefined;
  }
}

const LIMIT = /^(type|format|pattern|multipleOf|uniqueItems|(min|max)(imum|Length|Items|Properties)|exclusiveM..imum)$/;
const limits = new WeakMap<Schema, Schema>();

/** Checks a value against the rules of its own level, leaving its members alone. */
export function limitError(schema: Schema, value: unknown): ErrorObject | undefined {
  const own = limits.get(schema) ?? Object.fromEntries(Object.entries(schema).filter(([key]) => LIMIT.test(key)));
  limits.set(schema, own);
  return schemaErrors(own, value)?.[0];
}

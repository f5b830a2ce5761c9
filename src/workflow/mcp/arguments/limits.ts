import { canonicalJson, isRecord } from '../../values.ts';
import type { Schema } from './shapes.ts';

/** Anchors and classes of other languages, which JavaScript would read as plain letters. */
const NON_JAVASCRIPT_SYNTAX = /(?<!\\)\\[AZzh]|\[:[a-z]+:\]/;
const MATCHES_ANY_TEXT = /(?:)/;
/** The decimal places to which `multipleOf` is checked. In binary, 19.99 / 0.01 is not quite whole. */
export const MULTIPLE_PRECISION = 6;

/**
 * Compiles a schema's pattern. One in another language's syntax matches anything, and is left for the server to
 * check.
 */
export function expressionOf(pattern: string): RegExp {
  if (NON_JAVASCRIPT_SYNTAX.test(pattern)) return MATCHES_ANY_TEXT;
  // Escapes such as \p{L} work only with the Unicode flag.
  const needsUnicode = /\\[pPu]\{/.test(pattern);
  try {
    return new RegExp(pattern, needsUnicode ? 'u' : '');
  } catch {
    return MATCHES_ANY_TEXT;
  }
}

const isWhole = (number: number): boolean => Math.abs(Math.round(number) - number) <= 10 ** -MULTIPLE_PRECISION;

/** Checks a value against its own limits. Its members are not checked. */
export function limitFault(schema: Schema, value: unknown): string | undefined {
  if (typeof value === 'number') return numberFault(schema, value);
  if (typeof value === 'string') {
    const { pattern } = schema;
    if (typeof pattern === 'string' && !expressionOf(pattern).test(value)) return `Must match the pattern ${pattern}`;
    return sizeFault([...value].length, schema.minLength, schema.maxLength, 'characters');
  }
  if (Array.isArray(value)) {
    if (schema.uniqueItems && new Set(value.map(canonicalJson)).size < value.length) return 'Must not repeat an item.';
    return sizeFault(value.length, schema.minItems, schema.maxItems, 'items');
  }
  if (!isRecord(value)) return undefined;
  return sizeFault(Object.keys(value).length, schema.minProperties, schema.maxProperties, 'fields');
}

const isNumber = (limit: unknown): limit is number => typeof limit === 'number';

function numberFault(schema: Schema, value: number): string | undefined {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  if (isNumber(minimum) && value < minimum) return `Must be at least ${minimum}.`;
  if (isNumber(maximum) && value > maximum) return `Must be at most ${maximum}.`;
  if (isNumber(exclusiveMinimum) && value <= exclusiveMinimum) return `Must be more than ${exclusiveMinimum}.`;
  if (isNumber(exclusiveMaximum) && value >= exclusiveMaximum) return `Must be less than ${exclusiveMaximum}.`;
  if (isNumber(multipleOf) && !isWhole(value / multipleOf)) return `Must be a multiple of ${multipleOf}.`;
  return undefined;
}

function sizeFault(size: number, minimum: unknown, maximum: unknown, unit: string): string | undefined {
  if (isNumber(minimum) && size < minimum) return `Must have at least ${minimum} ${unit}.`;
  if (isNumber(maximum) && size > maximum) return `Must have at most ${maximum} ${unit}.`;
  return undefined;
}

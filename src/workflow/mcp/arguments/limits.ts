import { canonicalJson, isRecord } from '../../values.ts';
import type { Schema } from './shapes.ts';

/** Anchors and classes of other languages, which JavaScript would read as plain letters. */
const FOREIGN = /(?<!\\)\\[AZzh]|\[:[a-z]+:\]/;
const ANYTHING = /(?:)/;
/** In binary, 19.99 / 0.01 is not quite whole. */
export const MULTIPLE_PRECISION = 6;

/**
 * Compiles a schema's pattern. One in another language's syntax matches anything, and is left for the server to
 * check.
 */
export function expressionOf(pattern: string): RegExp {
  if (FOREIGN.test(pattern)) return ANYTHING;
  // Escapes such as \p{L} work only with the Unicode flag.
  const needsUnicode = /\\[pPu]\{/.test(pattern);
  try {
    return new RegExp(pattern, needsUnicode ? 'u' : '');
  } catch {
    return ANYTHING;
  }
}

const isWhole = (number: number): boolean => Math.abs(Math.round(number) - number) <= 10 ** -MULTIPLE_PRECISION;

/** Checks a value against its own limits. Its members are not checked. */
export function limitFault(schema: Schema, value: unknown): string | undefined {
  const breaks = (
    keyword: string,
    isBroken: (limit: number) => boolean,
    words: string,
    unit = '',
  ): string | undefined => {
    const limit = schema[keyword];
    return typeof limit === 'number' && isBroken(limit) ? `Must ${words} ${limit}${unit}.` : undefined;
  };
  const sizeFault = (size: number, measure: string, unit: string): string | undefined =>
    breaks(`min${measure}`, (limit) => size < limit, 'have at least', unit) ??
    breaks(`max${measure}`, (limit) => size > limit, 'have at most', unit);

  if (typeof value === 'number') {
    return (
      breaks('minimum', (limit) => value < limit, 'be at least') ??
      breaks('maximum', (limit) => value > limit, 'be at most') ??
      breaks('exclusiveMinimum', (limit) => value <= limit, 'be more than') ??
      breaks('exclusiveMaximum', (limit) => value >= limit, 'be less than') ??
      breaks('multipleOf', (limit) => !isWhole(value / limit), 'be a multiple of')
    );
  }
  if (typeof value === 'string') {
    const { pattern } = schema;
    if (typeof pattern === 'string' && !expressionOf(pattern).test(value)) return `Must match the pattern ${pattern}`;
    return sizeFault([...value].length, 'Length', ' characters');
  }
  if (!Array.isArray(value))
    return isRecord(value) ? sizeFault(Object.keys(value).length, 'Properties', ' fields') : undefined;
  if (schema.uniqueItems && new Set(value.map(canonicalJson)).size < value.length) return 'Must not repeat an item.';
  return sizeFault(value.length, 'Items', ' items');
}

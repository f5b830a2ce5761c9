import { canonicalJson, isRecord } from '../../values.ts';
import type { Schema } from './shapes.ts';

function matches(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern).test(text);
  } catch {
    // The server is the judge of a pattern in another language's syntax.
    return true;
  }
}

/** Checks a value against the rules of its own level, leaving its members alone. */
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
      breaks('multipleOf', (limit) => !Number.isInteger(value / limit), 'be a multiple of')
    );
  }
  if (typeof value === 'string') {
    const { pattern } = schema;
    if (typeof pattern === 'string' && !matches(pattern, value)) return `Must match the pattern ${pattern}`;
    return sizeFault([...value].length, 'Length', ' characters');
  }
  if (!Array.isArray(value))
    return isRecord(value) ? sizeFault(Object.keys(value).length, 'Properties', ' fields') : undefined;
  if (schema.uniqueItems && new Set(value.map(canonicalJson)).size < value.length) return 'Must not repeat an item.';
  return sizeFault(value.length, 'Items', ' items');
}

import { UserError } from '../workflow/errors.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { tooLong, wouldRound } from '../workflow/numbers.ts';
import { COMPARISON_WORDS, type Rule, takesOperand } from '../workflow/rules.ts';
import { excerpt, isRecord } from '../workflow/values.ts';
import { assertWhole } from './results.ts';
import type { Redactor } from './run.ts';
import { type Lookup, valueOfText } from './variables.ts';

interface Judgement {
  holds: boolean;
  /** What the rule's `value` came to, as a sentence that is fit for history. */
  found: string;
}

/** A value that is missing, or that the comparison cannot take, throws: it is never a silent false. */
export function judge({ value: written, is, to = '' }: Rule, lookup: Lookup, redact: Redactor): Judgement {
  const shown = (side: unknown): string => excerpt(JSON.stringify(redact.value(side)), 200);
  const value = valueOfText(written, lookup);
  const operand = typeof to === 'string' && takesOperand(is) ? valueOfText(to, lookup) : to;
  const numberOf = (side: unknown, source: unknown): number => {
    const number = asNumber(side);
    // Rounding can change the outcome only where it makes both sides the same.
    const text = asText(side).trim();
    if (wouldRound(text) && asNumber(value) === asNumber(operand)) throw new UserError('failed', tooLong(text));
    if (number !== undefined) return number;
    throw new UserError('failed', `"${COMPARISON_WORDS[is]}" compares numbers, but ${source} is ${shown(side)}.`);
  };
  const tests = {
    equals: () => isSame(value, operand),
    differs: () => !isSame(value, operand),
    contains: () => contains(value, operand),
    above: () => numberOf(value, written) > numberOf(operand, to),
    below: () => numberOf(value, written) < numberOf(operand, to),
    empty: () => isEmpty(value),
    filled: () => !isEmpty(value),
  };
  return { holds: tests[is](), found: `${written} is ${shown(value)}.` };
}

function asNumber(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?\s*$/i.test(value)
    ? Number(value)
    : undefined;
}

/** Agents and commands give text, so `3` equals "3". Two texts are compared as text, since "1.10" is not "1.1". */
function isSame(a: unknown, b: unknown): boolean {
  const texts = [a, b].map((side) => asText(side).trim());
  const isNumeric = (typeof a === 'number' || typeof b === 'number') && !texts.some(wouldRound);
  return isNumeric ? asNumber(a) === asNumber(b) : texts[0] === texts[1];
}

/** Text stays text even if it looks like JSON. Only a real list, such as a list field, is searched item by item. */
function contains(value: unknown, part: unknown): boolean {
  if (Array.isArray(value)) return value.some((item) => isSame(item, part));
  const isFound = asText(value).includes(asText(part));
  if (!isFound) assertWhole(value);
  return isFound;
}

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value) || isRecord(value)) return Object.keys(value).length === 0;
  return value === null || asText(value).trim() === '';
}

import { UserError } from '../workflow/errors.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { tooLong, wouldRound } from '../workflow/numbers.ts';
import { COMPARISON_WORDS, partsOf, type Rule, type SingleRule, takesOperand } from '../workflow/rules.ts';
import { excerpt, isRecord } from '../workflow/values.ts';
import { assertNotTruncated } from './results.ts';
import type { Redactor } from './run.ts';
import { type Lookup, valueOfText } from './variables.ts';

interface RuleResult {
  holds: boolean;
  /** A sentence for history for each value that was tested, with secrets masked. */
  found: string[];
}

/** Throws if a value is missing or cannot be compared, so that such a rule is never silently false. */
export function evaluateRule(rule: Rule, lookup: Lookup, redact: Redactor): RuleResult {
  return ruleEvaluator(lookup, redact)(rule);
}

/**
 * Returns a function that evaluates the rules of one decision. A switch's cases mostly test one value, so each is read
 * once.
 */
export function ruleEvaluator(lookup: Lookup, redact: Redactor): (rule: Rule) => RuleResult {
  const readings = new Map<string, { value: unknown; found: string }>();
  function evaluatePart(rule: SingleRule): { holds: boolean; found: string } {
    let reading = readings.get(rule.value);
    if (!reading) {
      const value = valueOfText(rule.value, lookup);
      reading = { value, found: `${rule.value} is ${shown(value, redact)}.` };
      readings.set(rule.value, reading);
    }
    const { is, to = '' } = rule;
    const hasVariables = typeof to === 'string' && takesOperand(is) && to.includes('{{');
    const operand = hasVariables ? valueOfText(to, lookup) : to;
    return { holds: compare(rule, reading.value, operand, redact), found: reading.found };
  }
  return (rule) => {
    const found = new Set<string>();
    function partHolds(part: SingleRule): boolean {
      const result = evaluatePart(part);
      found.add(result.found);
      return result.holds;
    }
    // A list stops at the first comparison that decides it, so an earlier one can guard a later one.
    const holds = 'any' in rule ? rule.any.some(partHolds) : partsOf(rule).every(partHolds);
    return { holds, found: [...found] };
  };
}

const shown = (value: unknown, redact: Redactor): string => excerpt(JSON.stringify(redact.value(value)), 200);

function compare(rule: SingleRule, value: unknown, operand: unknown, redact: Redactor): boolean {
  /** `side` is the value or the operand, and `source` is how the rule writes it. Throws if it is not a number. */
  function numberOf(side: unknown, source: unknown): number {
    const number = asNumber(side);
    // A number with too many digits is rounded. That is an error only if the two sides are then equal, because
    // otherwise the comparison is still right.
    const text = asText(side).trim();
    if (asNumber(value) === asNumber(operand) && wouldRound(text)) throw new UserError('failed', tooLong(text));
    if (number !== undefined) return number;
    const comparison = COMPARISON_WORDS[rule.is];
    throw new UserError('failed', `"${comparison}" compares numbers, but ${source} is ${shown(side, redact)}.`);
  }
  switch (rule.is) {
    case 'equals':
      return isSame(value, operand);
    case 'differs':
      return !isSame(value, operand);
    case 'contains':
      return contains(value, operand);
    case 'above':
      return numberOf(value, rule.value) > numberOf(operand, rule.to ?? '');
    case 'below':
      return numberOf(value, rule.value) < numberOf(operand, rule.to ?? '');
    case 'empty':
      return isEmpty(value);
    case 'filled':
      return !isEmpty(value);
  }
}

const DECIMAL_NUMBER = /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?\s*$/i;

function asNumber(value: unknown): number | undefined {
  if (typeof value === 'number') return value;
  if (typeof value === 'string' && DECIMAL_NUMBER.test(value)) return Number(value);
  return undefined;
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
  // If the start of a command's output was cut, the part may have been there, so this throws rather than answer no.
  if (!isFound) assertNotTruncated(value);
  return isFound;
}

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value) || isRecord(value)) return Object.keys(value).length === 0;
  return value === null || asText(value).trim() === '';
}

import { UserError } from '../workflow/errors.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { tooManyDigitsMessage, wouldRound } from '../workflow/numbers.ts';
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

/** A value that a rule tests, with the sentence that tells history what it was. */
interface TestedValue {
  value: unknown;
  sentence: string;
}

/**
 * Returns a function that evaluates the rules of one decision. A switch's cases mostly test the same value, so it
 * remembers the values that it has read.
 */
export function ruleEvaluator(lookup: Lookup, redact: Redactor): (rule: Rule) => RuleResult {
  const cache = new Map<string, TestedValue>();
  function read(source: string): TestedValue {
    const cached = cache.get(source);
    if (cached) return cached;
    const value = valueOfText(source, lookup);
    const tested = { value, sentence: `${source} is ${shown(value, redact)}.` };
    cache.set(source, tested);
    return tested;
  }
  return (rule) => {
    const sentences = new Set<string>();
    function partHolds(part: SingleRule): boolean {
      const { value, sentence } = read(part.value);
      sentences.add(sentence);
      return compare(part, value, operandOf(part, lookup), redact);
    }
    // A list stops at the first comparison that decides it, so an earlier one can guard a later one.
    const holds = 'any' in rule ? rule.any.some(partHolds) : partsOf(rule).every(partHolds);
    return { holds, found: [...sentences] };
  };
}

/** What the rule compares its value with, with any variables filled in. */
function operandOf({ is, to = '' }: SingleRule, lookup: Lookup): unknown {
  const hasVariables = typeof to === 'string' && takesOperand(is) && to.includes('{{');
  return hasVariables ? valueOfText(to, lookup) : to;
}

const shown = (value: unknown, redact: Redactor): string => excerpt(JSON.stringify(redact.value(value)), 200);

function compare(rule: SingleRule, value: unknown, operand: unknown, redact: Redactor): boolean {
  switch (rule.is) {
    case 'equals':
      return isSame(value, operand);
    case 'differs':
      return !isSame(value, operand);
    case 'contains':
      return contains(value, operand);
    case 'above':
    case 'below': {
      const { left, right } = numbersToCompare(rule, value, operand, redact);
      return rule.is === 'above' ? left > right : left < right;
    }
    case 'empty':
      return isEmpty(value);
    case 'filled':
      return !isEmpty(value);
  }
}

/** Reads both sides of a rule as numbers. Throws if one is not a number, or if rounding could change the answer. */
function numbersToCompare(
  rule: SingleRule,
  value: unknown,
  operand: unknown,
  redact: Redactor,
): { left: number; right: number } {
  function notANumber(source: unknown, side: unknown): UserError {
    const comparison = COMPARISON_WORDS[rule.is];
    return new UserError('failed', `"${comparison}" compares numbers, but ${source} is ${shown(side, redact)}.`);
  }
  const left = asNumber(value);
  if (left === undefined) throw notANumber(rule.value, value);
  const right = asNumber(operand);
  if (right === undefined) throw notANumber(rule.to ?? '', operand);
  // A number with too many digits is rounded. If the two sides still differ, the comparison is right all the same.
  if (left === right) {
    const rounded = [value, operand].map((side) => asText(side).trim()).find(wouldRound);
    if (rounded) throw new UserError('failed', tooManyDigitsMessage(rounded));
  }
  return { left, right };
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
  // A numeral with too many digits is also compared as text, since rounding could make two different numbers equal.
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

import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import type { FieldType } from './results.ts';
import { Choice } from './schema-parts.ts';
import { isBlank, type MapText, mapFields, mapKeeping } from './values.ts';

export const COMPARISONS = ['equals', 'differs', 'contains', 'above', 'below', 'empty', 'filled'] as const;
export type Comparison = (typeof COMPARISONS)[number];

export const COMPARISON_WORDS: Record<Comparison, string> = {
  equals: 'is',
  differs: 'is not',
  contains: 'contains',
  above: 'is above',
  below: 'is below',
  empty: 'is empty',
  filled: 'is not empty',
};

/** The types of field to which each comparison applies. */
export const COMPARABLE: Record<Comparison, FieldType[]> = {
  equals: ['string', 'number', 'boolean'],
  differs: ['string', 'number', 'boolean'],
  contains: ['string', 'list'],
  above: ['number'],
  below: ['number'],
  empty: ['string', 'list'],
  filled: ['string', 'list'],
};

/** One comparison. `value` and `to` may contain variables. */
export const SingleRuleSchema = Type.Object({
  value: Type.String(),
  is: Choice(COMPARISONS),
  to: Type.Optional(Type.Union([Type.String(), Type.Number(), Type.Boolean()])),
});

export type SingleRule = Static<typeof SingleRuleSchema>;

/** A test that needs no model: a branch's `rule`, a step's `onlyIf` or a hook's `expect`. Lists do not nest. */
export type Rule = SingleRule | { all: SingleRule[] } | { any: SingleRule[] };

const RuleList = Type.Array(SingleRuleSchema, { minItems: 1 });

// This is one object rather than a union of three, so that Ajv names the field that is wrong.
export const RuleSchema = Type.Unsafe<Rule>({
  type: 'object',
  properties: { ...SingleRuleSchema.properties, all: RuleList, any: RuleList },
  oneOf: [{ required: ['value', 'is'] }, { required: ['all'] }, { required: ['any'] }],
});

export const takesOperand = (comparison: Comparison): boolean => comparison !== 'empty' && comparison !== 'filled';

/** The comparisons that a rule is made of. */
export function partsOf(rule: Rule | undefined): SingleRule[] {
  if (!rule) return [];
  if ('all' in rule) return rule.all;
  return 'any' in rule ? rule.any : [rule];
}

/** Changes each comparison of a rule. What does not change keeps its identity. */
export function mapParts(rule: Rule, change: (part: SingleRule) => SingleRule): Rule {
  if (!('all' in rule || 'any' in rule)) return change(rule);
  const parts = mapKeeping(partsOf(rule), change);
  if (parts === partsOf(rule)) return rule;
  return 'all' in rule ? { ...rule, all: parts } : { ...rule, any: parts };
}

export const mapRuleText = (rule: Rule, change: MapText): Rule =>
  mapParts(rule, (part) => mapFields(part, ['value', 'to'], change));

/** The texts of a rule that may contain variables. */
export const textsOfRule = (rule: Rule | undefined): string[] =>
  partsOf(rule).flatMap(({ value, is, to = '' }) => (takesOperand(is) ? [value, String(to)] : [value]));

/** The word between the comparisons of a list. */
export const joinerOf = (rule: Rule): string => ('any' in rule ? ' or ' : ' and ');

/**
 * One comparison in words. The tested value is left out if the `previous` comparison has just named it, and an ellipsis
 * stands for an empty operand.
 */
function partInWords({ value, is, to = '' }: SingleRule, previous: SingleRule | undefined): string {
  const words = value === previous?.value ? [] : [value];
  words.push(COMPARISON_WORDS[is]);
  if (takesOperand(is)) words.push(to === '' ? '…' : JSON.stringify(to));
  return words.join(' ');
}

/**
 * A value that consecutive comparisons test is named only once, and `previous` is the comparison before this rule.
 * A comparison whose value has not been chosen yet is left out.
 */
export function ruleInWords(rule: Rule, previous?: SingleRule): string {
  const parts = partsOf(rule).filter(({ value }) => !isBlank(value));
  return parts.map((part, index) => partInWords(part, parts[index - 1] ?? previous)).join(joinerOf(rule));
}

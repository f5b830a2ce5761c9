import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import type { FieldType } from './results.ts';
import { Choice } from './schema-parts.ts';
import { type MapText, mapFields } from './values.ts';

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

/** A test that needs no model: a branch's `rule`, or a hook's `expect`. `value` and `to` may contain variables. */
export const RuleSchema = Type.Object({
  value: Type.String(),
  is: Choice(COMPARISONS),
  to: Type.Optional(Type.Union([Type.String(), Type.Number(), Type.Boolean()])),
});

export type Rule = Static<typeof RuleSchema>;

export const takesOperand = (comparison: Comparison): boolean => comparison !== 'empty' && comparison !== 'filled';

export const ruleInWords = ({ value, is, to = '' }: Rule): string =>
  [value, COMPARISON_WORDS[is], ...(takesOperand(is) ? [JSON.stringify(to)] : [])].join(' ');

export const mapRuleText = (rule: Rule, change: MapText): Rule => mapFields(rule, ['value', 'to'], change);

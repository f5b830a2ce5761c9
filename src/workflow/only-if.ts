import * as Type from '@sinclair/typebox';
import { mapRuleText, type Rule, RuleSchema, ruleInWords } from './rules.ts';
import { type MapText, mapFields } from './values.ts';

/** When a step runs. It has either a rule, or a condition that the agent judges. Otherwise the step is skipped. */
export interface OnlyIf {
  rule?: Rule;
  condition?: string;
}

export const OnlyIfSchema = Type.Unsafe<OnlyIf>({
  type: 'object',
  properties: { rule: RuleSchema, condition: Type.String() },
  oneOf: [{ required: ['rule'] }, { required: ['condition'] }],
});

export function mapOnlyIfText(onlyIf: OnlyIf, change: MapText): OnlyIf {
  if (!onlyIf.rule) return mapFields(onlyIf, ['condition'], change);
  const rule = mapRuleText(onlyIf.rule, change);
  return rule === onlyIf.rule ? onlyIf : { ...onlyIf, rule };
}

export const onlyIfInWords = ({ rule, condition = '' }: OnlyIf): string => (rule ? ruleInWords(rule) : condition);

import { choicesOf, onlyIfOf } from '../node.ts';
import type { OnlyIf } from '../only-if.ts';
import { type Finding, finding, type Problem, withPlace } from '../problem.ts';
import type { References } from '../references.ts';
import { OUTCOME, type ResultField } from '../results.ts';
import {
  COMPARABLE,
  COMPARISON_WORDS,
  partsOf,
  type Rule,
  type SingleRule,
  takesOperand,
  textsOfRule,
} from '../rules.ts';
import { isBlank } from '../values.ts';
import { findVariables, wholeVariable } from '../variables.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkStepRules({ graph, references }: FlowContext): Iterable<Problem> {
  for (const node of graph.steps.values()) {
    const fault = checkOnlyIf(onlyIfOf(node), references);
    if (fault) yield onNode(node, withPlace(fault, 'Only if'));
    for (const { label, rule } of choicesOf(node)) {
      const found = rule && checkStepRule(rule, references);
      if (found) yield onNode(node, withPlace(found, `Branch "${label}"`));
    }
  }
}

function checkOnlyIf(onlyIf: OnlyIf | undefined, references: References): Finding | undefined {
  if (!onlyIf) return undefined;
  if (onlyIf.rule) return checkStepRule(onlyIf.rule, references);
  return isBlank(onlyIf.condition) ? finding('CONDITION_EMPTY.onlyIf') : undefined;
}

/** Like `checkRule`, but also refuses a free variable such as `{{git.branch}}`, which only a hook may use. */
function checkStepRule(rule: Rule, references: References): Finding | undefined {
  const variables = textsOfRule(rule).flatMap(findVariables);
  const free = variables.find(({ scope }) => scope === 'free');
  return free ? finding('RULE_INCOMPLETE.free', { raw: free.raw }) : checkRule(rule, references);
}

/** Returns the fault of the first comparison that has one. */
export function checkRule(rule: Rule, references: References): Finding | undefined {
  const faults = partsOf(rule).map((part) => checkComparison(part, references));
  return faults.find(Boolean) ?? checkSkippedNumbers(rule, references);
}

/**
 * Reports an `above` or `below` comparison on a step that may be skipped, since its result is then empty text and no
 * number. It is allowed if an earlier comparison of the same rule tests that step's `outcome`.
 */
function checkSkippedNumbers(rule: Rule, { stepOf }: References): Finding | undefined {
  const stepsWithTestedOutcome = new Set<string>();
  for (const part of partsOf(rule)) {
    const comparesNumbers = part.is === 'above' || part.is === 'below';
    for (const variable of textsOfRule(part).flatMap(findVariables)) {
      const step = stepOf(variable);
      if (!step || !onlyIfOf(step)) continue;
      if (variable.field === OUTCOME) stepsWithTestedOutcome.add(step.name);
      if (comparesNumbers && !stepsWithTestedOutcome.has(step.name)) {
        return finding('RULE_ON_SKIPPED', { raw: variable.raw, step: step.name });
      }
    }
  }
  return undefined;
}

function checkComparison(rule: SingleRule, { fieldOf }: References): Finding | undefined {
  const { value, is, to } = rule;
  if (findVariables(value).length === 0) return finding('RULE_INCOMPLETE.value');
  if (takesOperand(is) && (to === undefined || to === '')) return finding('RULE_INCOMPLETE.to');
  const whole = wholeVariable(value);
  const field = whole && fieldOf(whole);
  if (field?.type && !COMPARABLE[is].includes(field.type)) {
    return finding('RULE_TYPE', { value, type: field.type, comparison: COMPARISON_WORDS[is] });
  }
  const hasFixedOperand = takesOperand(is) && findVariables(String(to)).length === 0;
  if (!hasFixedOperand) return undefined;
  const expected = expectedOperand(rule, field);
  return expected ? finding('RULE_TYPE.to', { to: JSON.stringify(to), expected }) : undefined;
}

/**
 * Says what a fixed operand must be, or undefined if it is valid. A menu stores `3` and `true` as text, which is
 * accepted.
 */
function expectedOperand({ is, to }: SingleRule, field: ResultField | undefined): string | undefined {
  const text = String(to).trim();
  if (is === 'above' || is === 'below' || field?.type === 'number') {
    const isNumber = text !== '' && Number.isFinite(Number(text));
    return isNumber ? undefined : 'a number';
  }
  if (field?.type === 'boolean') {
    const isBoolean = text === 'true' || text === 'false';
    return isBoolean ? undefined : 'true or false';
  }
  // A test for part of a text need not name a whole choice.
  if (field?.type === 'string' && is === 'contains') return undefined;
  const choices = field?.choices ?? [];
  if (choices.length === 0 || choices.includes(String(to))) return undefined;
  return `one of ${choices.join(', ')}`;
}

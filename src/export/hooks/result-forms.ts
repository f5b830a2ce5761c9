// A step with no declared fields can give any text, so the agent is shown the form that Runsheet will read it in.
import type { SingleRule } from '../../workflow/rules.ts';
import { type Variable, wholeVariable } from '../../workflow/variables.ts';

/** How Runsheet uses the results of a workflow's steps. */
export interface ResultUses {
  variables: Variable[];
  rules: SingleRule[];
  /** The variables that hold the items of a for-each. */
  lists: Variable[];
}

export const LIST_FORM = '["ITEM", ...]';
export const CHOICES_FORM = '["LABEL", ...]';

/** The form is shown inside shell quotes, so a long value, or one with other characters, is left out of it. */
const SAFE_IN_SHELL_QUOTES = /^[\p{L}\p{N}_. -]{1,40}$/u;

/**
 * Returns the form in which the agent should report the result of the step `name`, judged by how the result is used.
 * Returns undefined if any text will do.
 */
export function resultFormOf(name: string, { variables, rules, lists }: ResultUses): string | undefined {
  const isWholeResult = (variable?: Variable): boolean => variable?.path === `steps.${name}`;
  if (lists.some(isWholeResult)) return LIST_FORM;
  const variablesOfStep = variables.filter((variable) => variable.scope === 'steps' && variable.name === name);
  const rulesOnResult = rules.filter(({ value }) => isWholeResult(wholeVariable(value.trim())));
  return objectFormFor(variablesOfStep) ?? valueFormFor(rulesOnResult);
}

/** Returns a form such as `{"risk": ...}`, or undefined if none of the variables reads a field. */
function objectFormFor(variables: Variable[]): string | undefined {
  const fieldPaths = variables.flatMap(({ field }) => field ?? []);
  const topLevelFields = new Set(fieldPaths.map((path) => path.split('.')[0]));
  if (topLevelFields.size === 0) return undefined;
  const members = [...topLevelFields].map((field) => `${JSON.stringify(field)}: ...`);
  return `{${members.join(', ')}}`;
}

/**
 * Returns `NUMBER` if a rule compares the result's size, or a form such as `yes|no|OTHER` if rules compare it with
 * those values. Returns undefined otherwise.
 */
function valueFormFor(rules: SingleRule[]): string | undefined {
  if (rules.some(({ is }) => is === 'above' || is === 'below')) return 'NUMBER';
  const equalityRules = rules.filter(({ is }) => is === 'equals' || is === 'differs');
  const comparedValues = equalityRules.map(({ to = '' }) => String(to));
  const shown = new Set(comparedValues.filter((value) => SAFE_IN_SHELL_QUOTES.test(value)));
  return shown.size > 0 ? [...shown, 'OTHER'].join('|') : undefined;
}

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

/** The form is shown inside shell quotes, so a value with other characters is left out of it. */
const PLAIN_VALUE = /^[\p{L}\p{N}_. -]{1,40}$/u;

/**
 * Returns the form in which the agent should report the result of the step `name`, judged by how the result is used.
 * That is a list for a for-each, `{"risk": ...}` if fields are read, `NUMBER` if its size is compared, and
 * `yes|no|OTHER` if it is compared with those values. Returns undefined if any text will do.
 */
export function resultFormOf(name: string, { variables, rules, lists }: ResultUses): string | undefined {
  const isWholeResult = (variable?: Variable): boolean => variable?.path === `steps.${name}`;
  if (lists.some(isWholeResult)) return LIST_FORM;

  const ofStep = variables.filter((variable) => variable.scope === 'steps' && variable.name === name);
  const fields = new Set(ofStep.flatMap(({ field }) => field?.split('.')[0] ?? []));
  if (fields.size > 0) {
    const members = [...fields].map((field) => `${JSON.stringify(field)}: ...`);
    return `{${members.join(', ')}}`;
  }

  const tests = rules.filter(({ value }) => isWholeResult(wholeVariable(value.trim())));
  if (tests.some(({ is }) => is === 'above' || is === 'below')) return 'NUMBER';
  const values = tests.filter(({ is }) => is === 'equals' || is === 'differs').map(({ to = '' }) => String(to));
  const shown = new Set(values.filter((value) => PLAIN_VALUE.test(value)));
  return shown.size > 0 ? [...shown, 'OTHER'].join('|') : undefined;
}

import { error, warning } from './definition.ts';

/** `raw` is a variable as it was written. */
type Written = { raw: string };

/** `sometimes` is true if the result is missing only on some paths. */
type MissingResult = Written & { path: string; sometimes: boolean };

const SCOPES = {
  inputs: { noun: 'input', remedy: "Add it in the workflow's settings." },
  files: { noun: 'attached file', remedy: "Attach it in the workflow's settings." },
  steps: { noun: 'step', remedy: 'Use the name of a step in this flow.' },
};

export const VARIABLE_PROBLEMS = {
  VARIABLE_SYNTAX: error<Written>(
    ({ raw }) => `"${raw}" is not a complete variable. Write it as {{inputs.name}} or {{steps.name}}.`,
  ),
  'VARIABLE_SYNTAX.hook': error<Written>(
    ({ raw }) => `"${raw}" is not a complete variable. Write it like {{git.branch}}.`,
  ),
  VARIABLE_UNKNOWN: error<Written & { scope: keyof typeof SCOPES; name: string; meant?: string }>(
    ({ raw, scope, meant }) => {
      const { noun, remedy } = SCOPES[scope];
      return `${raw} names no ${noun}. ${meant ? `Did you mean {{${scope}.${meant}}}?` : remedy}`;
    },
  ),
  'VARIABLE_UNKNOWN.field': error<Written & { scope: 'steps'; name: string; fields: string[]; meant?: string }>(
    ({ raw, name, fields, meant }) => {
      const remedy = fields.length > 0 ? `It has: ${fields.join(', ')}.` : "Add the field to that step's result.";
      return `${raw} names no field of "${name}". ${meant ? `Did you mean {{steps.${name}.${meant}}}?` : remedy}`;
    },
  ),
  VARIABLE_NOT_RUN: warning<MissingResult>(({ raw, path, sometimes }) =>
    sometimes
      ? `${raw} has no value on some path to here, because that step has not run. If it may be empty, mark it as optional: {{${path}?}}.`
      : `${raw} has no value here, because no path leads from that step to this one. Move this step after it.`,
  ),
  'VARIABLE_NOT_RUN.hook': warning<MissingResult>(({ raw, path, sometimes }) => {
    const remedy = sometimes
      ? `If it may be empty, mark it as optional: {{${path}?}}.`
      : 'Move the hook after that step.';
    return `${raw} has no value on some path, and the hook then fails. ${remedy}`;
  }),
  'VARIABLE_NOT_RUN.tool': warning<MissingResult & { step: string }>(({ raw, path, step, sometimes }) => {
    const remedy = sometimes ? `Mark it as optional: {{${path}?}}.` : 'Move the hook after that step.';
    return `${raw} has no value if the tool is called before "${step}" is done, and the hook then fails. ${remedy}`;
  }),
  'VARIABLE_NOT_RUN.failed': warning<MissingResult & { step: string }>(
    ({ raw, path, step }) =>
      `${raw} may have no value here, because the run also comes here when "${step}" fails. Use it only after that step succeeds, or mark it as optional: {{${path}?}}.`,
  ),
  'VARIABLE_NOT_RUN.looping': warning<MissingResult & { step: string }>(
    ({ raw, step }) =>
      `${raw} has no value until all items are done. Use it after Done, or use {{steps.${step}.item}} for the current item.`,
  ),
  'VARIABLE_NOT_RUN.rules': warning<MissingResult & { step: string }>(
    ({ raw, step }) => `${raw} never has a value, because "${step}" is decided by rules. Use the value that they test.`,
  ),
  'VARIABLE_FREE.stored': warning<Written>(
    ({ raw }) => `${raw} takes the value that an older file stored. To change it, make it an input with a default.`,
  ),
  VARIABLE_FREE: warning<Written>(
    ({ raw }) =>
      `${raw} is not declared, so the agent must find or ask for it. Make it an input and write {{inputs.name}}, or keep it as text: {{literal:${raw.slice('{{'.length)}.`,
  ),
  'RULE_INCOMPLETE.value': error('The rule tests no variable, so its result would never change. Choose one.'),
  'RULE_INCOMPLETE.to': error('The rule has nothing to compare with. Give a value, or test whether it is empty.'),
  'RULE_INCOMPLETE.free': error<Written>(
    ({ raw }) => `A rule cannot look for ${raw}. Use an input or a step's result.`,
  ),
  RULE_ON_SKIPPED: warning<Written & { step: string }>(
    ({ raw, step }) =>
      `${raw} is not a number if "${step}" is skipped, and the run then fails. Add a test before it that {{steps.${step}.outcome}} is "succeeded".`,
  ),
  RULE_TYPE: error<{ value: string; type: string; comparison: string }>(
    ({ value, type, comparison }) => `${value} is a ${type}, so "${comparison}" does not apply. Choose another test.`,
  ),
  'RULE_TYPE.to': error<{ to: string; expected: string }>(
    ({ to, expected }) => `The rule compares with ${to}. That must be ${expected}.`,
  ),
};

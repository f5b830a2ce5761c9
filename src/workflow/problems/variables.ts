import { error, warning } from './definition.ts';

/** `raw` is a variable as it was written. */
type Written = { raw: string };

export const VARIABLE_PROBLEMS = {
  VARIABLE_SYNTAX: error<Written>(
    ({ raw }) => `"${raw}" is not a whole variable. Write it as {{inputs.name}} or {{steps.name}}.`,
  ),
  'VARIABLE_SYNTAX.hook': error<Written>(
    ({ raw }) => `"${raw}" is not a whole variable. Write it as {{git.branch}} is.`,
  ),
  VARIABLE_UNKNOWN: error<Written & { scope: 'inputs' | 'steps' | 'files'; name: string; meant?: string }>(
    ({ raw, scope, meant }) => {
      const remedy = scope === 'inputs' ? "Add it in the workflow's settings." : 'Use the name of a step in this flow.';
      const advice = meant ? `Did you mean {{${scope}.${meant}}}?` : remedy;
      return `${raw} names no ${scope === 'inputs' ? 'input' : 'step'}. ${advice}`;
    },
  ),
  VARIABLE_NOT_RUN: warning<Written>(
    ({ raw }) => `${raw} has no value on some path to here, because that step has not run. Move this step after it.`,
  ),
  'VARIABLE_NOT_RUN.hook': warning<{ step: string }>(
    ({ step }) =>
      `{{steps.${step}}} has no value on some path, and the hook then fails. Move the hook after that step.`,
  ),
  VARIABLE_FREE: warning<Written>(
    ({ raw }) =>
      `${raw} is not declared, so the agent must find or ask for it. Make it an input and write {{inputs.name}}.`,
  ),
};

import { validate } from 'virtual:workflow-validator';
import type { ErrorObject } from 'ajv';
import type { Workflow } from './document.ts';
import { UserError } from './errors.ts';

/** Checks a value against `schemas/workflow.schema.json`. */
export function assertWorkflow(value: unknown): asserts value is Workflow {
  if (validate(value)) return;
  const errors = validate.errors ?? [];
  // For a value that has two forms at once, such as a rule with both `all` and `any`, Ajv may first report the form
  // that it lacks. The error with `passingSchemas` names the real fault, so it is preferred.
  const first = errors.find(({ params }) => params.passingSchemas) ?? errors[0];
  const cause = first && faultInWords(first);
  throw new UserError(
    'invalid',
    `The workflow does not fit the format: ${first?.instancePath || 'the top level'} ${cause}. Correct that field.`,
  );
}

function faultInWords({ keyword, message, params, schemaPath }: ErrorObject): string {
  // The schema uses `dependencies` only to tie each config of an MCP step to its mode. See `MODE_EXCLUSION`.
  if (schemaPath.includes('/dependencies/')) {
    return 'does not match the config beside it, which belongs to another mode';
  }
  // Only a rule and an `onlyIf` have several forms.
  if (keyword === 'oneOf') {
    return 'must have exactly one form: {rule} or {condition} for an onlyIf, and {value, is}, {all} or {any} for a rule';
  }
  const choices: unknown = params.allowedValues ?? params.allowedValue;
  return choices === undefined ? `${message}` : `${message} (${JSON.stringify(choices)})`;
}

import { validate } from 'virtual:workflow-validator';
import type { Workflow } from './document.ts';
import { UserError } from './errors.ts';

/** Checks a value against `schemas/workflow.schema.json`. */
export function assertWorkflow(value: unknown): asserts value is Workflow {
  if (validate(value)) return;
  const [first] = validate.errors ?? [];
  const choices: unknown = first?.params.allowedValues ?? first?.params.allowedValue;
  const choiceList = choices === undefined ? '' : ` (${JSON.stringify(choices)})`;
  const isModeMismatch = first?.schemaPath.includes('/dependencies/');
  const cause = isModeMismatch
    ? 'does not match the config beside it, which belongs to another mode'
    : `${first?.message}${choiceList}`;
  throw new UserError(
    'invalid',
    `The workflow does not fit the format: ${first?.instancePath || 'the top level'} ${cause}. Correct that field.`,
  );
}

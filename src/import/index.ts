import { SCHEMA_VERSION, type Workflow } from '../workflow/document.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { assertWorkflow } from '../workflow/shape.ts';
import { isRecord } from '../workflow/values.ts';
import type { Repair } from './report.ts';
import { type ShellHook, shellHooksOf } from './shell-hooks.ts';

export type { Repair, ShellHook };

export interface ReadResult {
  workflow: Workflow;
  repairs: Repair[];
  /** The file was in an older format. */
  migrated: boolean;
  shellHooks: ShellHook[];
}

/** Reads a workflow file of any age. What cannot be read is a `UserError` that says why. */
export function readWorkflow(source: Uint8Array | string, options: { fileName?: string } = {}): ReadResult {
  let value: unknown;
  try {
    value = JSON.parse(typeof source === 'string' ? source : new TextDecoder().decode(source));
  } catch (error) {
    throw new UserError('invalid', `${options.fileName ?? 'The file'} is not JSON: ${messageOf(error)}`);
  }
  const migrated = isRecord(value) && value.schemaVersion !== SCHEMA_VERSION;
  const workflow = isRecord(value) ? { ...value, schemaVersion: SCHEMA_VERSION } : value;
  assertWorkflow(workflow);
  return { workflow, repairs: [], migrated, shellHooks: shellHooksOf(workflow) };
}

import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { assertWorkflow } from '../workflow/shape.ts';
import { decode } from './decode.ts';
import { fromNexus, isNexusWorkflow, isNexusYaml } from './nexus.ts';
import { parseJson } from './parse.ts';
import { refusal } from './refusal.ts';
import { repairWorkflow } from './repair.ts';
import { createReport, type Repair } from './report.ts';
import { shapeDocument } from './shape-document.ts';
import { type ShellHook, shellHooksOf } from './shell-hooks.ts';
import { isOlder, unwrap, withCurrentVersion } from './unwrap.ts';
import { parseYaml } from './yaml.ts';

export type { Repair, ShellHook };

export interface ReadResult {
  workflow: Workflow;
  repairs: Repair[];
  /** The file was in an older format, or in that of Nexus. */
  migrated: boolean;
  shellHooks: ShellHook[];
}

/**
 * Reads a workflow file of any age. The same bytes always give the same result.
 * What cannot be read is a `UserError` that says why, after the `fileName` if there is one.
 */
export function readWorkflow(source: Uint8Array | string, { fileName }: { fileName?: string } = {}): ReadResult {
  try {
    return read(source, fileName);
  } catch (error) {
    throw error instanceof UserError && fileName ? refusal(`${fileName}: ${error.message}`) : error;
  }
}

function read(source: Uint8Array | string, fileName: string | undefined): ReadResult {
  const report = createReport();
  const fileLog = report.logFor(false);
  const text = decode(source, fileLog);
  const parsed = isNexusYaml(text) ? parseYaml(text) : parseJson(text, fileLog);
  const nexus = isNexusWorkflow(parsed);
  const written = nexus ? fromNexus(parsed, fileLog) : unwrap(parsed, fileLog);
  const log = report.logFor(isOlder(written));
  const workflow = withCurrentVersion(written, log);
  const unplaced = shapeDocument(workflow, fileName, log);
  // The second pass relies on the types, and its result is checked like any other document.
  assertWorkflow(workflow);
  repairWorkflow(workflow, unplaced, log);
  const repairs = report.repairs();
  if (repairs.length > 0) assertWorkflow(workflow);
  return { workflow, repairs, migrated: log.older || nexus, shellHooks: shellHooksOf(workflow) };
}

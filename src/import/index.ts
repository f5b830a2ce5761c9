import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { migrate } from '../workflow/migrations.ts';
import { assertWorkflow } from '../workflow/shape.ts';
import { textOf } from './decode.ts';
import { parseJson } from './json.ts';
import { fromNexus, isNexusWorkflow, isNexusYaml } from './nexus/index.ts';
import { updateOldNames } from './old-names.ts';
import { followRecordedReferences } from './recorded-references.ts';
import { refusal } from './refusal.ts';
import { repairWorkflow } from './repair.ts';
import { refuseFieldsAddedTwice } from './repeated-keys.ts';
import { createReport, type Fields, type Log, type Repair, settingAsideWithNote } from './report.ts';
import { shapeDocument } from './shape.ts';
import { type ShellHook, shellHooksOf } from './shell-hooks.ts';
import { fromStudio, isStudioFile } from './studio/index.ts';
import { unwrap, versionOf } from './unwrap.ts';
import { parseYaml } from './yaml.ts';

export type { Repair, ShellHook };

export interface ReadResult {
  workflow: Workflow;
  repairs: Repair[];
  /** The file was written for another program: CC Workflow Studio, Nexus, or the agent that follows a skill. */
  migrated: boolean;
  shellHooks: ShellHook[];
}

/**
 * Reads a workflow file of any format version. The same bytes always give the same result.
 * If the file cannot be read, throws a `UserError` that gives the `fileName` and the reason.
 */
export function readWorkflow(source: Uint8Array | string, { fileName }: { fileName?: string } = {}): ReadResult {
  return namingFile(fileName, () => read(source, fileName));
}

/** Calls `work`, and puts the file name in front of the message of any `UserError` that it throws. */
export function namingFile<Result>(fileName: string | undefined, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof UserError && fileName ? refusal(`${fileName}: ${error.message}`) : error;
  }
}

function read(source: Uint8Array | string, fileName: string | undefined): ReadResult {
  const report = createReport();
  const { log } = report;
  const text = textOf(source);
  const parsed = isNexusYaml(text) ? parseYaml(text) : parseJson(text, log);
  const isNexus = isNexusWorkflow(parsed);
  const written = isNexus ? fromNexus(parsed, log) : unwrap(parsed, log);
  const isStudio = isStudioFile(written);
  const convert = isStudio ? fromStudio : fromOwnFormat;
  const workflow = convert(written, fileName, log);
  const repairs = report.repairs();
  // `convert` checked the schema before its last repairs, so a repaired workflow is checked once more.
  if (repairs.length > 0) assertWorkflow(workflow);
  const isOwn = !isStudio && !isNexus;
  // A repeated key may be a field that two git branches both added. The check knows only our own format's fields.
  if (isOwn && repairs.some(({ code }) => code === 'KEY_REPEATED')) refuseFieldsAddedTwice(text);
  return { workflow, repairs, migrated: !isOwn, shellHooks: shellHooksOf(workflow) };
}

/** Upgrades a document in one of Runsheet's own formats to the current one, and repairs it in place. */
export function fromOwnFormat(document: Fields, fileName: string | undefined, log: Log): Workflow {
  document.schemaVersion = versionOf(document);
  migrate(document, settingAsideWithNote(log));
  const unplaced = shapeDocument(document, fileName, log, { upgradeNode: updateOldNames });
  // The repairs below rely on every field having the right type.
  assertWorkflow(document);
  repairWorkflow(document, unplaced, log);
  followRecordedReferences(document, log);
  return document;
}

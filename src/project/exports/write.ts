import { chmod, rm, rmdir, stat } from 'node:fs/promises';
import { posix, relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ExportFile, ExportResult } from '../../export/index.ts';
import { shellWord } from '../../export/markdown/escape.ts';
import { EDITED_BY_HAND, type ExportTarget, TARGETS } from '../../export/targets.ts';
import { UserError } from '../../workflow/errors.ts';
import { hasErrors, type Problem } from '../../workflow/problem.ts';
import { shortDigest } from '../digest.ts';
import { withFolderLock } from '../lock.ts';
import { projectPath, resolveInside } from '../paths.ts';
import { explainWriteFailure, writeInside } from '../write.ts';
import { type Changes, compareExport, type FileChange, type NewExport } from './changes.ts';
import { ExportFolders } from './folders.ts';
import type { RecordIndex } from './record-index.ts';
import { type ExportRecord, printRecord, recordPath, temporaryRecordPath } from './records.ts';
import { recordedFileOf } from './written.ts';

export interface ExportToWrite extends ExportResult, Pick<NewExport, 'workflow' | 'file' | 'ownerOf'> {
  members?: string[];
  target: ExportTarget;
  out?: string;
  folders?: ExportFolders;
}

export interface ExportPlan {
  /** The skill or command runs as `/name`. */
  name: string;
  /** The entry file first. */
  changes: FileChange[];
  /** The validator's warnings, then the target's. */
  problems: Problem[];
}

/** `write` refuses to touch a file that has a conflict; `force` is the user's consent to that. */
type ExportDecision = 'skip' | 'write' | 'force';

export type Decide = (plan: ExportPlan) => ExportDecision | Promise<ExportDecision>;

function refuseErrors(validation: Problem[]): void {
  if (!hasErrors(validation)) return;
  const errors = validation.filter(({ severity }) => severity === 'error');
  const lines = errors.map(({ code, message }) => `${code}: ${message}`);
  throw new UserError('failed', ['The workflow has errors, so it was not exported.', ...lines].join('\n'));
}

function newRecord(root: string, out: string, { workflow, file, members, target, files }: ExportToWrite): ExportRecord {
  // An attached file that already lies in its place is the user's original, which no later export may remove.
  const isOriginalInPlace = ({ path, copy }: ExportFile): boolean =>
    copy !== undefined && resolveInside(out, path) === resolveInside(root, copy.source);
  const written = files.filter((one) => !isOriginalInPlace(one));
  // All projects share the user's folder, so a record there needs the absolute path of its workflow.
  const source = target === 'claude-user' ? resolve(root, file) : projectPath(root, file);
  return {
    workflow: { name: workflow.name },
    source,
    ...(members && { members }),
    target,
    files: Object.fromEntries(written.map((one) => [one.path, recordedFileOf(one)])),
  };
}

/** Compares an export with the files that are there, shows that to `decide`, and writes it with its record. */
export async function compareAndWriteExport(
  root: string,
  compiled: ExportToWrite,
  decide: Decide,
): Promise<ExportPlan> {
  const { workflow, target, out = root, name, files, problems, validation } = compiled;
  refuseErrors(validation);
  const folders = compiled.folders ?? new ExportFolders(root);
  const records = folders.recordsIn(out);
  const record = newRecord(root, out, compiled);
  const pathInErrors = files[0]?.path ?? out;
  function compare(): Promise<Changes> {
    // Another process may have exported this workflow since the index was read.
    records.refresh(recordPath(workflow.name, target));
    return compareExport(records, { ...compiled, record });
  }

  for (;;) {
    const shown = await compare();
    const plan = { name, changes: shown.changes, problems: [...validation, ...problems] };
    // This may wait for the user, so it runs outside the lock. If the files change meanwhile, the loop asks again.
    const decision = await decide(plan);
    if (decision === 'skip' || isInPlace(records, record, shown)) return plan;
    const isWritten = await withFolderLock(out, pathInErrors, async () => {
      const isStillAsShown = isDeepStrictEqual(await compare(), shown);
      if (!isStillAsShown) return false;
      // The only other decision here is `force`, by which the user agrees to overwrite the files that are in the way.
      if (decision === 'write') refuseConflicts(shown.changes, pullCommandOf(compiled));
      await makeChanges(records, record, files, shown);
      return true;
    });
    if (isWritten) return plan;
  }
}

/** Whether the record on disk already says the same as the new one. */
function isRecorded(old: ExportRecord | undefined, record: ExportRecord): boolean {
  if (!old) return false;
  // `isOriginal` is left out of the comparison, so that an export that changes nothing does not clear it.
  return printRecord({ ...old, isOriginal: undefined }) === printRecord(record);
}

/** Whether the files and their record are already as the export would write them. */
function isInPlace(records: RecordIndex, record: ExportRecord, { changes, replacedRecords }: Changes): boolean {
  const ownPath = recordPath(record.workflow.name, record.target);
  return (
    changes.every(({ action }) => action === 'keep') &&
    replacedRecords.every((path) => path === ownPath) &&
    isRecorded(records.at(ownPath), record)
  );
}

async function makeChanges(
  records: RecordIndex,
  record: ExportRecord,
  files: ExportFile[],
  { changes, replacedRecords }: Changes,
): Promise<void> {
  const { out } = records;
  const recordText = printRecord(record);
  const ownPath = recordPath(record.workflow.name, record.target);
  // The new record is first written beside the old ones, so that a killed export leaves only files that a record lists.
  const temporaryPath = temporaryRecordPath(record.workflow.name, record.target, shortDigest(recordText));
  await writeInside(out, temporaryPath, recordText);

  await changeFiles(out, record.target, files, changes);

  if (!isRecorded(records.at(ownPath), record)) await writeInside(out, ownPath, recordText);
  const obsoleteRecords = [...replacedRecords, temporaryPath].filter((path) => path !== ownPath);
  for (const path of obsoleteRecords) await remove(out, path);
  for (const path of [...replacedRecords, ownPath]) records.refresh(path);
}

async function changeFiles(
  out: string,
  target: ExportTarget,
  files: ExportFile[],
  changes: FileChange[],
): Promise<void> {
  const filesByPath = new Map(files.map((file) => [file.path, file]));
  // The entry file is the first change. It is written last, so that it never names a file that is not there yet.
  for (const { path, action } of changes.toReversed()) {
    const file = filesByPath.get(path);
    if (action === 'remove') await removeStale(out, path, TARGETS[target].folder);
    else if (file && action !== 'keep') await writeExportFile(out, file);
  }
}

export async function writeExportFile(out: string, { path, text, bytes, copy }: ExportFile): Promise<void> {
  await writeInside(out, path, copy?.bytes ?? bytes ?? text);
  if (!copy) return;
  const location = resolveInside(out, path);
  const readWriteBits = (await stat(location)).mode & 0o666;
  // Whoever may read the file may also execute it. The shift turns each read bit (4) into an execute bit (1).
  const executeBits = (readWriteBits & 0o444) >> 2;
  await chmod(location, copy.executable ? readWriteBits | executeBits : readWriteBits);
}

/** The command that takes the hand edits of this export into its workflow. */
function pullCommandOf({ file, members = [], target, out }: ExportToWrite): string {
  const workflowFile = members[0] ?? file;
  // A plugin may have several workflows, so the user must put the right one in place of WORKFLOW.
  const args = [members.length > 1 ? 'WORKFLOW' : workflowFile];
  if (target === 'claude-user') args.push('--target', target);
  else if (out) args.push('--out', relative('.', out) || '.');
  return `runsheet pull ${args.map(shellWord).join(' ')}`;
}

function refuseConflicts(changes: FileChange[], pullCommand: string): void {
  const lines = changes.flatMap(({ path, conflict }) => (conflict ? [`${path} is in the way: ${conflict}.`] : []));
  if (lines.length === 0) return;
  lines.push('Nothing was written. Move the file away, rename the workflow, or run runsheet export with --force.');
  if (changes.some(({ conflict }) => conflict === EDITED_BY_HAND)) {
    lines.push(`To take the edits into the workflow, run ${pullCommand}`);
  }
  throw new UserError('conflict', lines.join('\n'));
}

/** Removes a file. If it is a link, this removes the link and not its target. */
async function remove(out: string, path: string): Promise<void> {
  try {
    await rm(resolve(resolveInside(out, posix.dirname(path)), posix.basename(path)), { force: true });
  } catch (error) {
    throw explainWriteFailure(error, path);
  }
}

/** Removes a file, and the folders inside `skillsFolder` that this leaves empty. */
async function removeStale(out: string, path: string, skillsFolder: string): Promise<void> {
  await remove(out, path);
  for (let folder = posix.dirname(path); folder.startsWith(`${skillsFolder}/`); folder = posix.dirname(folder)) {
    // This fails, as it should, while the folder holds anything else.
    await rmdir(resolveInside(out, folder)).catch(() => undefined);
  }
}

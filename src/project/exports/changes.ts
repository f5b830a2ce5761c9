import { resolve } from 'node:path';
import { createPatch } from 'diff';
import type { ExportFile } from '../../export/index.ts';
import { commonFiles, EDITED_BY_HAND, type ExportTarget, entryPathOf, TARGETS } from '../../export/targets.ts';
import type { Workflow } from '../../workflow/document.ts';
import { readAttachment } from '../attachments.ts';
import { resolveInside, statsOf } from '../paths.ts';
import { hasConflictMarkers, isEditedByHand, isSameContent, wasCommittedAs } from './edits.ts';
import type { RecordIndex, RecordOwner } from './record-index.ts';
import { type ExportRecord, hadConflictMarkers, readExported, recordPath } from './records.ts';
import { comparable, copyAsText, isAsWritten } from './written.ts';

// The time for a diff grows with the square of its edits, so a larger one is shown as a replacement of the whole file.
const MAX_COMPARED_EDITS = 2000;

export interface FileChange {
  path: string;
  action: 'create' | 'update' | 'remove' | 'keep';
  /** The hunks of a unified diff. */
  diff: string;
  /** Why the change needs the user's consent. */
  conflict?: string;
  /** The file of the other workflow, where that is the conflict. */
  exportOf?: string;
}

export interface Changes {
  changes: FileChange[];
  /** The records that this export takes the place of. */
  replacedRecords: string[];
}

/** Matches the start of each line, but not the end of a text that ends with a line break. */
const LINE_START = /^(?=[\s\S])/gm;

/** A diff that removes every line of `before` and adds every line of `after`. */
const wholeReplacement = (before: string, after: string): string =>
  before.replace(LINE_START, '-') + after.replace(LINE_START, '+');

function diffOf(before: string, after: string): string {
  if (before === '' || after === '') return wholeReplacement(before, after);
  const patch = createPatch('', before, after, '', '', { maxEditLength: MAX_COMPARED_EDITS });
  const hasTooManyEdits = patch === undefined;
  if (hasTooManyEdits) return wholeReplacement(before, after);
  const headerLength = patch.indexOf('\n@@') + '\n'.length;
  return patch.slice(headerLength);
}

type Copy = NonNullable<ExportFile['copy']>;
type FileConflict = Pick<FileChange, 'conflict' | 'exportOf'>;

export interface NewExport extends RecordOwner {
  record: ExportRecord;
  files: ExportFile[];
  /** The workflow that a file of the export is made from. */
  ownerOf(path: string): Workflow | undefined;
}

/** Whether `path` is the file that the workflow was opened from, whatever the workflow is called now. */
function isOpenedFile(workflow: Workflow | undefined, target: ExportTarget, path: string): boolean {
  const opened = workflow?.opened;
  if (!opened?.path) return false;
  // The `claude-user` target writes to the user's own folder, which the workflow may have been opened from.
  const canWriteOpenedFile = target === opened.target || target === 'claude-user';
  if (!canWriteOpenedFile) return false;
  return path === entryPathOf({ name: opened.name, opened }, target);
}

/** An export that is being compared with the files that are there. */
interface ExportComparison {
  records: RecordIndex;
  next: NewExport;
  /** The workflow's own records, of any target, by path. */
  ownRecords: ReadonlyMap<string, ExportRecord>;
  /** Set if the export's record is there but cannot be read. */
  damagedRecord: string | undefined;
}

/** The records that list the file with exactly this text. */
const recordsWithText = (records: RecordIndex, path: string, text: string): [string, ExportRecord][] =>
  [...records.writersOf(path)].filter(([, record]) => isAsWritten(text, record.files[path]));

/** Whether `runsheet pull` has taken every hand edit of the file into the workflow, so overwriting it loses nothing. */
async function isPulled({ records, next }: ExportComparison, path: string, text: string): Promise<boolean> {
  const workflow = next.ownerOf(path);
  const written = next.record.files[path];
  // A markdown file that is recorded only by its digest is the copy of an attached file.
  const hasOnlyDigest = written && 'digest' in written;
  const isOurMarkdown = path.endsWith('.md') && !hasOnlyDigest;
  if (!workflow || !isOurMarkdown || hasConflictMarkers(text)) return false;
  const { countEdits, pendingEdits } = await import('./pending.ts');
  const fresh = next.files.find((file) => file.path === path);
  return countEdits(await pendingEdits(records, workflow, { path, text, fresh })) === 0;
}

/**
 * Says why the file, which now holds `text`, may not be replaced without consent. Empty if it may. `fresh` is what
 * the export would write there.
 */
async function conflictOf(
  comparison: ExportComparison,
  path: string,
  text: string,
  fresh?: string,
): Promise<FileConflict> {
  const { records, damagedRecord } = comparison;
  const listingRecords = [...records.writersOf(path)];
  if (listingRecords.length === 0) {
    if (!damagedRecord) return { conflict: 'Runsheet did not write it' };
    return {
      conflict: `its record, ${damagedRecord}, is damaged, so a hand edit would go unnoticed. Restore the record from git`,
    };
  }

  const matching = recordsWithText(records, path, text);
  const isEdited = matching.length === 0 && (await isEditedByHand(records.out, listingRecords, { path, text, fresh }));
  if (isEdited && !(await isPulled(comparison, path, text))) return { conflict: EDITED_BY_HAND };

  // The file holds no edits, but it may be the export of another workflow.
  // The records that have exactly this text show who wrote it last. Without one, any that lists it may have.
  const likelyRecords = matching.length > 0 ? matching : listingRecords;
  const writers = likelyRecords.map(([writer]) => writer);
  return conflictWithOtherWorkflow(comparison, path, writers);
}

/** `writers` are the paths of the records that wrote the file. The result is empty unless another workflow owns it. */
function conflictWithOtherWorkflow(comparison: ExportComparison, path: string, writers: string[]): FileConflict {
  const { records, next, ownRecords } = comparison;
  const { target } = next.record;
  const isSharedByAllExports = commonFiles(TARGETS[target]).includes(path);
  const isOwnFile = writers.some((writer) => ownRecords.has(writer));
  if (isSharedByAllExports || isOwnFile) return {};
  const otherWorkflowFile = writers.map((writer) => records.sourceOf(writer)).find(Boolean);
  // If no writer's workflow file still exists, there is no other owner.
  if (!otherWorkflowFile) return {};
  // All projects export to the user's own folder, so a path that is relative to this one would not be clear there.
  const shownPath = target === 'claude-user' ? resolve(records.root, otherWorkflowFile) : otherWorkflowFile;
  return { conflict: `it is the export of ${shownPath}`, exportOf: otherWorkflowFile };
}

/** Compares the text `before`, which is on disk, with the `text` that the export would write. */
async function compareText(
  comparison: ExportComparison,
  path: string,
  before: string,
  text: string,
): Promise<FileChange> {
  const { records } = comparison;
  const isExportUnchanged = recordsWithText(records, path, text).length > 0;
  const wasNeverExported = records.writersOf(path).size === 0;
  // A formatted file stays as it is, or the formatter and the export would undo each other for ever. But if the export
  // itself has changed, the change is written even if it is only one of formatting. For a file that was never
  // exported, there is no earlier export from which this one could have changed.
  const ignoresFormatting = isExportUnchanged || wasNeverExported;
  const isSame = before === text || (ignoresFormatting && (await isSameContent(path, before, text)));
  if (isSame) return { path, action: 'keep', diff: '' };
  const conflict = await conflictOf(comparison, path, before, text);
  return { path, action: 'update', diff: diffOf(before, text), ...conflict };
}

const readIfThere = (out: string, path: string): ReturnType<typeof readAttachment> | undefined =>
  statsOf(resolveInside(out, path)) && readAttachment(out, path);

/** Compares the copy of an attached file, whose exact bytes and mode count too. */
async function compareCopy(
  comparison: ExportComparison,
  path: string,
  bytes: Uint8Array,
  { source, executable }: Copy,
): Promise<FileChange> {
  const { out, root } = comparison.records;
  const found = readIfThere(out, path);
  const text = copyAsText(bytes);
  if (!found) return { path, action: 'create', diff: diffOf('', text) };
  const before = copyAsText(found.bytes);
  const change = await compareText(comparison, path, before, text);
  if (change.action === 'keep') {
    const update = (diff: string): FileChange => ({ path, action: 'update', diff });
    const differsOnlyInBytes = before === text && Buffer.compare(found.bytes, bytes) !== 0;
    if (differsOnlyInBytes) return update('@@ Its line ends or encoding change @@\n');
    if (found.executable === executable) return change;
    return update(`@@ It becomes ${executable ? 'executable' : 'not executable'} @@\n`);
  }
  // A copy that equals a committed version of its original holds no work of its own, so replacing it needs no consent.
  const isOnlyOutdated = change.conflict === EDITED_BY_HAND && wasCommittedAs(root, source, before);
  return isOnlyOutdated ? { path, action: 'update', diff: change.diff } : change;
}

async function compareFile(comparison: ExportComparison, { path, text, copy }: ExportFile): Promise<FileChange> {
  if (copy?.bytes) return compareCopy(comparison, path, copy.bytes, copy);
  const before = readExported(comparison.records.out, path);
  if (before === undefined) return { path, action: 'create', diff: diffOf('', text) };
  return compareText(comparison, path, comparable(before), comparable(text));
}

/** Lists the removal of each file that the `replaced` records list and that no export needs any more. */
async function staleFiles(comparison: ExportComparison, replaced: Map<string, ExportRecord>): Promise<FileChange[]> {
  const { records, next } = comparison;
  const currentPaths = new Set(next.files.map(({ path }) => path));
  // An original that was never exported stays where it is.
  const earlierExports = [...replaced.values()].filter(({ isOriginal }) => !isOriginal);
  const earlierPaths = new Set(earlierExports.flatMap(({ files }) => Object.keys(files)));
  const removals: FileChange[] = [];
  for (const path of earlierPaths) {
    // A skill and a command share their agents, so a file is stale only when no other export lists it.
    const isListedElsewhere = [...records.writersOf(path).keys()].some((writer) => !replaced.has(writer));
    if (currentPaths.has(path) || isListedElsewhere) continue;
    const removal = await removalOf(comparison, path);
    if (removal) removals.push(removal);
  }
  return removals;
}

/** Returns undefined if the file is already gone. */
async function removalOf(comparison: ExportComparison, path: string): Promise<FileChange | undefined> {
  const { records, next } = comparison;
  const found = readIfThere(records.out, path);
  if (!found) return undefined;
  const before = copyAsText(found.bytes);
  const conflict = await conflictOf(comparison, path, before);
  const removal: FileChange = { path, action: 'remove', diff: diffOf(before, ''), ...conflict };
  // The user wrote this file before Runsheet opened it, so removing it needs consent even if it has no edits.
  const wasOpened = isOpenedFile(next.ownerOf(path), next.record.target, path);
  if (wasOpened) removal.conflict ??= 'it is the file that you opened';
  return removal;
}

/** Whether a file is at the record's `path`, but cannot be read as a record. */
function isRecordDamaged(records: RecordIndex, path: string): boolean {
  return !records.at(path) && statsOf(resolveInside(records.out, path)) !== undefined;
}

/** Compares an export with the files that are there. */
export async function compareExport(records: RecordIndex, next: NewExport): Promise<Changes> {
  const { workflow, target } = next.record;
  const ownRecordPath = recordPath(workflow.name, target);
  const damagedRecord = isRecordDamaged(records, ownRecordPath) ? ownRecordPath : undefined;
  const ownRecords = records.ownOf(next);
  const comparison = { records, next, ownRecords, damagedRecord };
  // The export takes the place of the workflow's earlier exports to the same target.
  const replaced = new Map([...ownRecords].filter(([, record]) => record.target === target));

  const changes = await Promise.all(next.files.map((file) => compareFile(comparison, file)));
  changes.push(...(await staleFiles(comparison, replaced)));
  for (const [path, record] of replaced) {
    if (hadConflictMarkers(record))
      changes.push({ path, action: 'update', diff: '@@ Its conflict markers are removed @@\n' });
  }
  return { changes, replacedRecords: [...replaced.keys()] };
}

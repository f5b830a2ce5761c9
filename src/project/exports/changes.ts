import { resolve } from 'node:path';
import { createPatch } from 'diff';
import type { ExportFile } from '../../export/index.ts';
import { commonFiles, type ExportTarget, entryPathOf, TARGETS } from '../../export/targets.ts';
import type { Workflow } from '../../workflow/document.ts';
import { readAttachment } from '../attachments.ts';
import { resolveInside, statsOf } from '../paths.ts';
import { hasConflictMarkers, isEditedByHand, isSameContent, wasCommittedAs } from './edits.ts';
import type { RecordIndex, RecordOwner } from './record-index.ts';
import { type ExportRecord, readExported, recordPath } from './records.ts';
import { comparable, copyAsText, isAsWritten } from './written.ts';

// The time for a diff grows with the square of its edits, so a larger one is shown as a replacement of the whole file.
const MAX_COMPARED_EDITS = 2000;

export const EDITED_BY_HAND = 'it was edited by hand';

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

function diffOf(before: string, after: string): string {
  const prefixed = (sign: string, text: string): string => text.replace(/^(?=[\s\S])/gm, sign);
  const patch = before && after && createPatch('', before, after, '', '', { maxEditLength: MAX_COMPARED_EDITS });
  if (!patch) return prefixed('-', before) + prefixed('+', after);
  const firstHunk = patch.indexOf('\n@@') + 1;
  return patch.slice(firstHunk);
}

type Copy = NonNullable<ExportFile['copy']>;
type Conflict = Pick<FileChange, 'conflict' | 'exportOf'>;

export interface NewExport extends RecordOwner {
  record: ExportRecord;
  files: ExportFile[];
  /** The workflow that a file of the export is made from. */
  ownerOf(path: string): Workflow | undefined;
}

/** Whether `path` is the file that the workflow was opened from, whatever the workflow is called now. */
function isOpenedFile(workflow: Workflow | undefined, target: ExportTarget, path: string): boolean {
  const opened = workflow?.opened;
  if (!opened?.path || (target !== opened.target && target !== 'claude-user')) return false;
  return path === entryPathOf({ name: opened.name, opened }, target);
}

/** Compares an export with the files that are there. */
export async function compareExport(records: RecordIndex, next: NewExport): Promise<Changes> {
  const { record, files } = next;
  const place = recordPath(record.workflow.name, record.target);
  const isDamaged = !records.at(place) && statsOf(resolveInside(records.out, place)) !== undefined;
  const own = records.ownOf(next);
  const replaced = new Map([...own].filter(([, old]) => old.target === record.target));

  /** The records that list the file with exactly this text. */
  const writersAs = (path: string, text: string): [string, ExportRecord][] =>
    [...records.writersOf(path)].filter(([, old]) => isAsWritten(text, old.files[path]));

  /** Once the workflow has every edit of a file, overwriting it loses nothing. */
  async function isPulled(path: string, text: string): Promise<boolean> {
    const workflow = next.ownerOf(path);
    const written = record.files[path];
    if (!workflow || !path.endsWith('.md') || (written && 'digest' in written)) return false;
    if (hasConflictMarkers(text)) return false;
    const { countOf, pendingEdits } = await import('./pending.ts');
    const fresh = files.find((file) => file.path === path);
    return countOf(await pendingEdits(records, workflow, { path, text, fresh })) === 0;
  }

  /** Says why the file, which now holds `text`, may not be replaced without consent. Empty if it may. */
  async function conflictOf(path: string, text: string, fresh?: string): Promise<Conflict> {
    const listed = [...records.writersOf(path)];
    const exact = writersAs(path, text);
    if (listed.length === 0 && isDamaged)
      return {
        conflict: `its record, ${place}, is damaged, so a hand edit would go unnoticed. Restore the record from git`,
      };
    if (listed.length === 0) return { conflict: 'Runsheet did not write it' };
    const isEdited = exact.length === 0 && (await isEditedByHand(records.out, listed, { path, text, fresh }));
    if (isEdited && !(await isPulled(path, text))) return { conflict: EDITED_BY_HAND };
    const writers = exact.length > 0 ? exact : listed;
    const isSharedByAllExports = commonFiles(TARGETS[record.target]).includes(path);
    const isOwnFile = writers.some(([at]) => own.has(at));
    if (isSharedByAllExports || isOwnFile) return {};
    const exportOf = writers.map(([at]) => records.sourceOf(at)).find(Boolean);
    if (!exportOf) return {};
    const shown = record.target === 'claude-user' ? resolve(records.root, exportOf) : exportOf;
    return { conflict: `it is the export of ${shown}`, exportOf };
  }

  /** A formatted file stays as it is, or the formatter and the export would undo each other for ever. */
  async function compareText(path: string, before: string, text: string): Promise<FileChange> {
    const mayBeFormatted = writersAs(path, text).length > 0 || records.writersOf(path).size === 0;
    if (before === text || (mayBeFormatted && (await isSameContent(path, before, text))))
      return { path, action: 'keep', diff: '' };
    return { path, action: 'update', diff: diffOf(before, text), ...(await conflictOf(path, before, text)) };
  }

  const readCopy = (path: string): ReturnType<typeof readAttachment> | undefined =>
    statsOf(resolveInside(records.out, path)) && readAttachment(records.out, path);

  async function compareCopy(path: string, bytes: Uint8Array, { source, executable }: Copy): Promise<FileChange> {
    const found = readCopy(path);
    const text = copyAsText(bytes);
    if (!found) return { path, action: 'create', diff: diffOf('', text) };
    const before = copyAsText(found.bytes);
    const change = await compareText(path, before, text);
    // A copy that equals a committed version of its original holds no work of its own.
    if (change.conflict === EDITED_BY_HAND && wasCommittedAs(records.root, source, before))
      return { path, action: 'update', diff: change.diff };
    if (change.action === 'update') return change;
    if (before === text && Buffer.compare(found.bytes, bytes) !== 0)
      return { path, action: 'update', diff: '@@ Its line ends or encoding change @@\n' };
    if (found.executable === executable) return change;
    return { path, action: 'update', diff: `@@ It becomes ${executable ? 'executable' : 'not executable'} @@\n` };
  }

  async function compareFile({ path, text, copy }: ExportFile): Promise<FileChange> {
    if (copy?.bytes) return compareCopy(path, copy.bytes, copy);
    const before = readExported(records.out, path);
    if (before === undefined) return { path, action: 'create', diff: diffOf('', text) };
    return compareText(path, comparable(before), comparable(text));
  }

  const changes = await Promise.all(files.map(compareFile));
  const current = new Set(files.map(({ path }) => path));
  // An original that no export has changed stays where it is.
  const earlierExports = [...replaced.values()].filter(({ isOriginal }) => !isOriginal);
  const earlierPaths = new Set(earlierExports.flatMap((old) => Object.keys(old.files)));
  for (const path of earlierPaths) {
    // A skill and a command share their agents, so a file is stale only when no other export lists it.
    const isInUse = current.has(path) || [...records.writersOf(path).keys()].some((at) => !replaced.has(at));
    const stale = isInUse ? undefined : readCopy(path);
    if (!stale) continue;
    const before = copyAsText(stale.bytes);
    const conflict = await conflictOf(path, before);
    if (isOpenedFile(next.ownerOf(path), record.target, path)) conflict.conflict ??= 'it is the file that you opened';
    changes.push({ path, action: 'remove', diff: diffOf(before, ''), ...conflict });
  }
  for (const [path, { theirs }] of replaced)
    if (theirs) changes.push({ path, action: 'update', diff: '@@ Its conflict markers are removed @@\n' });
  return { changes, replacedRecords: [...replaced.keys()] };
}

import { applyPull, type PullChoices } from '../changes/pull/apply.ts';
import type { FileEdits } from '../changes/pull/index.ts';
import type { ExportFile } from '../export/index.ts';
import { commonFiles, TARGETS } from '../export/targets.ts';
import { readAttachment } from '../project/attachments.ts';
import { userFolder } from '../project/claude-code/settings.ts';
import { shortDigest } from '../project/digest.ts';
import { hasConflictMarkers, isEditedByHand } from '../project/exports/edits.ts';
import type { FileOnDisk } from '../project/exports/pending.ts';
import { RecordIndex } from '../project/exports/record-index.ts';
import { type ExportRecord, type PulledEdit, printRecord, readExported } from '../project/exports/records.ts';
import { comparable, copyAsText, isAsWritten, textOfFile } from '../project/exports/written.ts';
import { withFolderLock } from '../project/lock.ts';
import { resolveInside, statsOf } from '../project/paths.ts';
import { writeInside } from '../project/write.ts';
import { UserError } from '../workflow/errors.ts';
import { compileExport, type ExportRequest } from './export.ts';

export interface PullRequest extends Pick<ExportRequest, 'workflow' | 'file' | 'target' | 'out'> {
  /** The user asked for this pull. Every change in an opened skill then counts, even one that may be a formatter's. */
  isAskedFor?: boolean;
}

/** The hand edits of one export that its workflow does not have. */
export interface HandEdits extends FileEdits {
  /** The files that hold them. */
  paths: string[];
  /** Of those, the files with conflict markers, from which nothing is pulled. */
  unmerged: string[];
  /** Send it back as `reviewed` to record exactly these edits as pulled. */
  fingerprint: string;
}

interface RecordedExport {
  records: RecordIndex;
  recordPath: string;
  record: ExportRecord;
}

const folderOf = (root: string, { target, out = root }: PullRequest): string =>
  target === 'claude-user' ? userFolder() : out;

/** Whether the file is an opened skill that is written in its author's layout. */
const isOpenedSkill = (file: ExportFile | undefined): boolean => file?.pieces !== undefined;

/** The record of the workflow's export to the requested target, if it has one. */
function findRecord(root: string, request: PullRequest): RecordedExport | undefined {
  const { workflow, file, target } = request;
  const records = new RecordIndex(root, folderOf(root, request));
  // A plugin has one record for all its workflows, which lists them as members.
  const own = target === 'claude-plugin' ? records.pluginsOf(file) : records.ownOf({ workflow, file });
  for (const [recordPath, record] of own) {
    if (record.target === target) return { records, recordPath, record };
  }
  return undefined;
}

/**
 * The files of an export that differ from what its record says was written. It leaves out deleted files, and those that
 * all workflows share, since neither has text to take into this workflow.
 */
function changedFiles({ records: { out }, record }: RecordedExport): FileOnDisk[] {
  const sharedPaths = commonFiles(TARGETS[record.target]);
  return Object.entries(record.files).flatMap(([path, written]) => {
    if (sharedPaths.includes(path) || !statsOf(resolveInside(out, path))?.isFile()) return [];
    const text = copyAsText(readAttachment(out, path).bytes);
    return isAsWritten(text, written) ? [] : [{ path, text }];
  });
}

/** The files of an export that a person has edited. A change by a formatter or a merge normally does not count. */
async function editedFiles(root: string, request: PullRequest, recorded: RecordedExport): Promise<FileOnDisk[]> {
  const changed = await changedFilesOfWorkflow(root, request, recorded);
  const { records } = recorded;
  const edited: FileOnDisk[] = [];
  for (const file of changed) {
    // When the user asks to pull a skill in its author's layout, even a change that may be a formatter's counts.
    const takesEveryChange = request.isAskedFor && isOpenedSkill(file.fresh);
    const texts = { ...file, fresh: file.fresh && textOfFile(file.fresh) };
    const recordsOfFile = [...records.writersOf(file.path)];
    if (takesEveryChange || (await isEditedByHand(records.out, recordsOfFile, texts))) edited.push(file);
  }
  return edited;
}

/** The changed files that belong to the requested workflow, each with what an export would write there now. */
async function changedFilesOfWorkflow(
  root: string,
  request: PullRequest,
  recorded: RecordedExport,
): Promise<FileOnDisk[]> {
  const changed = changedFiles(recorded);
  if (changed.length === 0) return [];
  const { members: workflowsOfPlugin, workflow } = recorded.record;
  const pluginName = workflowsOfPlugin ? workflow.name : undefined;
  const { files: freshFiles } = await compileExport(root, { ...request, pluginName });
  const withFresh = changed.map((file) => ({ ...file, fresh: freshFiles.find(({ path }) => path === file.path) }));
  // The record of a plugin also lists the files of its other workflows, which this export does not write.
  return workflowsOfPlugin ? withFresh.filter(({ fresh }) => fresh) : withFresh;
}

/**
 * Reads the file that an opened skill came from, for a pull that the user asked for. This is for a workflow with no
 * export record, as when another program saved it.
 */
async function readOriginal(root: string, request: PullRequest): Promise<FileOnDisk | undefined> {
  if (!request.isAskedFor || request.workflow.opened?.target !== request.target) return undefined;
  // An export's first file is its entry file, which is the skill itself.
  const [fresh] = (await compileExport(root, request)).files;
  if (!fresh || !isOpenedSkill(fresh)) return undefined;
  const text = readExported(folderOf(root, request), fresh.path);
  return text === undefined ? undefined : { path: fresh.path, text: comparable(text), fresh };
}

/** Collects the edits in these files that the workflow does not have. Returns undefined if there are none. */
async function editsIn(
  records: RecordIndex,
  request: PullRequest,
  files: FileOnDisk[],
): Promise<HandEdits | undefined> {
  if (files.length === 0) return undefined;
  const { countEdits, pendingEdits } = await import('../project/exports/pending.ts');
  const found: FileEdits[] = [];
  const paths: string[] = [];
  const unmerged: string[] = [];
  for (const file of files) {
    if (hasConflictMarkers(file.text)) {
      unmerged.push(file.path);
      paths.push(file.path);
      continue;
    }
    const pending = await pendingEdits(records, request.workflow, file);
    if (countEdits(pending) === 0) continue;
    found.push(pending);
    paths.push(file.path);
  }
  if (paths.length === 0) return undefined;
  const edits = found.flatMap((one) => one.edits);
  const unmatchedEdits = found.flatMap((one) => one.unmatchedEdits);
  return { edits, unmatchedEdits, paths, unmerged, fingerprint: shortDigest(JSON.stringify([edits, unmatchedEdits])) };
}

async function editsInRecordedExport(
  root: string,
  request: PullRequest,
  recorded: RecordedExport,
): Promise<HandEdits | undefined> {
  const files = await editedFiles(root, request, recorded);
  return editsIn(recorded.records, request, files);
}

/** Writes nothing. Returns undefined if an export would destroy no hand edit. */
export async function findHandEdits(root: string, request: PullRequest): Promise<HandEdits | undefined> {
  const recorded = findRecord(root, request);
  if (recorded) return editsInRecordedExport(root, request, recorded);
  // With no record, only the file that an opened skill came from can hold edits.
  const records = new RecordIndex(root, folderOf(root, request));
  const original = await readOriginal(root, request);
  if (!original) return undefined;
  // This export has no record, so any record that lists the file is another export's, and so are the file's edits.
  const belongsToOtherExport = records.writersOf(original.path).size > 0;
  return belongsToOtherExport ? undefined : editsIn(records, request, [original]);
}

/**
 * Notes in the record what a pull took, once the workflow is saved with it. The next export then needs no consent to
 * replace those edits. `request` is the one that gave the edits, so it holds the workflow from before the pull. If the
 * export has no record, or no edits any more, there is nothing to note.
 */
export async function recordPulledEdits(
  root: string,
  request: PullRequest,
  reviewedFingerprint: string,
  choices: PullChoices,
): Promise<void> {
  const out = folderOf(root, request);
  await withFolderLock(out, request.file, async () => {
    const recorded = findRecord(root, request);
    if (!recorded) return;
    const handEdits = await editsInRecordedExport(root, request, recorded);
    if (!handEdits) return;
    if (handEdits.fingerprint !== reviewedFingerprint) {
      throw new UserError('conflict', 'The export was edited again meanwhile. Pull once more.');
    }
    const { pulledEditsOf } = await import('../project/exports/pending.ts');
    const workflowAfterPull = applyPull(request.workflow, handEdits, choices).workflow;
    const pulledEdits = pulledEditsOf(request.workflow, workflowAfterPull, handEdits, choices);
    if (pulledEdits.length === 0) return;
    await writeInside(out, recorded.recordPath, printRecord(withPulledEditsAdded(recorded.record, pulledEdits)));
  });
}

function withPulledEditsAdded(record: ExportRecord, pulledEdits: PulledEdit[]): ExportRecord {
  // A record that was read with git's conflict markers has the other branch's side as `theirs`. That is not written back.
  const { theirs: _otherBranch, pulled = [], ...otherFields } = record;
  return { ...otherFields, pulled: [...pulled, ...pulledEdits] };
}

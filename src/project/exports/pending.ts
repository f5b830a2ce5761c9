// Works out which hand edits of a file the workflow does not have yet.
import { fieldToMoveTo, mergeEdit, type PullChoices, type TextEdit } from '../../changes/pull/apply.ts';
import { keyOfField, readField } from '../../changes/pull/fields.ts';
import { type FileEdits, findEdits } from '../../changes/pull/index.ts';
import type { UnmatchedEdit } from '../../changes/pull/unmatched-edits.ts';
import type { ExportFile, FieldRef, TextSpan } from '../../export/markdown/print.ts';
import type { Workflow } from '../../workflow/document.ts';
import { groupBy } from '../../workflow/values.ts';
import { shortDigest } from '../digest.ts';
import { isSameContent, lastExported } from './edits.ts';
import type { RecordIndex } from './record-index.ts';
import type { ExportRecord, PulledEdit } from './records.ts';
import { spansOf, textOfFile } from './written.ts';

export interface FileOnDisk {
  path: string;
  text: string;
  /** What an export would write there now. */
  fresh?: ExportFile;
}

function countWords(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of text.match(/\S+/g) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** Whether `current` has the words that the edit from `base` to `edited` added, and lacks those that it removed. */
function stillHas(current: string, base: string, edited: string): boolean {
  const before = countWords(base);
  const after = countWords(edited);
  const now = countWords(current);
  /** 1 if the word has become more frequent than in `base`, -1 if less frequent, and otherwise 0. */
  const changeOf = (counts: Map<string, number>, word: string): number =>
    Math.sign((counts.get(word) ?? 0) - (before.get(word) ?? 0));
  const changed = [...before.keys(), ...after.keys()].filter((word) => changeOf(after, word) !== 0);
  return changed.length > 0 && changed.every((word) => changeOf(now, word) === changeOf(after, word));
}

/**
 * Whether an earlier pull of the edit from `base` to `edited` still counts. It does if the user chose to drop the edit,
 * or if the workflow still has what was pulled. After an undo it does not, and the edit is a hand edit again.
 */
function isPullStillInEffect(
  pulled: PulledEdit,
  workflow: Workflow,
  { base, edited }: { base: string; edited: string },
): boolean {
  const wasEditDropped = pulled.result === undefined;
  if (wasEditDropped) return true;
  const current = readField(workflow, pulled) ?? '';
  return shortDigest(current) === pulled.result || stillHas(current, base, edited);
}

/** Finds the earlier pulls that took exactly this text from the file. */
type FindEarlierPulls = (text: string) => PulledEdit[];

function finderOfEarlierPulls(pulledEdits: PulledEdit[]): FindEarlierPulls {
  // Without earlier pulls there is no need to compute digests.
  if (pulledEdits.length === 0) return () => [];
  const byDigest = groupBy(pulledEdits, ({ edited: digestOfText }) => digestOfText);
  return (text) => byDigest.get(shortDigest(text)) ?? [];
}

/** Whether pulling the edit would change nothing, or would repeat an earlier pull. */
function needsNoPull(workflow: Workflow, edit: TextEdit, earlierPullsOf: FindEarlierPulls): boolean {
  const { ref, base = '', edited } = edit;
  const textInWorkflow = readField(workflow, ref) ?? '';
  const preferEdit = (): 'theirs' => 'theirs';
  if (mergeEdit(textInWorkflow, edit, preferEdit) === textInWorkflow) return true;
  // A pull leaves the edit in the file. It must not be pulled twice, unless the user has undone the pull.
  return earlierPullsOf(edited).some(
    (pulled) => isSameField(pulled, ref) && isPullStillInEffect(pulled, workflow, { base, edited }),
  );
}

/**
 * If the user edits a text in the file from A to B, pulls it, and then edits it to C, the export's text is still A. This
 * turns that edit from A to C into one from B to C.
 */
function startingFromLastPull(workflow: Workflow, edit: TextEdit, earlierPullsOf: FindEarlierPulls): TextEdit {
  const textInWorkflow = readField(workflow, edit.ref) ?? '';
  const cameFromFile = earlierPullsOf(textInWorkflow).some((pulled) => isSameField(pulled, edit.ref));
  return cameFromFile ? { ...edit, base: textInWorkflow } : edit;
}

const isSameField = (one: FieldRef, other: FieldRef): boolean => keyOfField(one) === keyOfField(other);

/** Leaves out the edits that the workflow already has, and those that an earlier pull has dealt with. */
function withoutPulled(workflow: Workflow, { edits, unmatchedEdits }: FileEdits, pulledEdits: PulledEdit[]): FileEdits {
  const earlierPullsOf = finderOfEarlierPulls(pulledEdits);
  // An unmatched edit is outside every field's text. A pull can only add its new text to a field, replacing nothing.
  const wasAddedToField = ({ added, isMovable }: UnmatchedEdit): boolean =>
    isMovable &&
    earlierPullsOf(added).some((pulled) => isPullStillInEffect(pulled, workflow, { base: '', edited: added }));
  const remaining = edits.filter((edit) => !needsNoPull(workflow, edit, earlierPullsOf));
  return {
    edits: remaining.map((edit) => startingFromLastPull(workflow, edit, earlierPullsOf)),
    unmatchedEdits: unmatchedEdits.filter((unmatchedEdit) => !wasAddedToField(unmatchedEdit)),
  };
}

/** Leaves out a formatter's changes. They can only be in an agent's definition, which is plain markdown in its file. */
async function withoutFormatting(edits: TextEdit[]): Promise<TextEdit[]> {
  const real: TextEdit[] = [];
  for (const edit of edits) {
    const isAgentDefinition = edit.ref.field.at(-1) === 'agentDefinition';
    const isOnlyFormatting = isAgentDefinition && (await isSameContent(edit.path, edit.base ?? '', edit.edited));
    if (!isOnlyFormatting) real.push(edit);
  }
  return real;
}

/** What the export had written to `path`. The text is absent if it cannot be found. */
function exportedVersion(out: string, record: ExportRecord, path: string): { text?: string; texts?: TextSpan[] } {
  const recorded = record.files[path];
  if (recorded && 'text' in recorded) return recorded;
  // The record has only a digest, so the text is looked for on disk and in git.
  return { text: lastExported(out, record, path) };
}

/** The edits of a file since the export that `record` describes. Without a record, what was exported is not known. */
async function editsSince(
  record: ExportRecord | undefined,
  out: string,
  workflow: Workflow,
  file: FileOnDisk,
): Promise<FileEdits> {
  const { path, text } = file;
  const exported = record ? exportedVersion(out, record, path) : {};
  const freshExport = file.fresh && { text: textOfFile(file.fresh), texts: spansOf(file.fresh) };
  const { edits, unmatchedEdits } = findEdits(workflow, { path, text, exported, fresh: freshExport });
  return { edits: await withoutFormatting(edits), unmatchedEdits };
}

export const countEdits = ({ edits, unmatchedEdits }: FileEdits): number => edits.length + unmatchedEdits.length;

/** The edits that an export would destroy. */
export async function pendingEdits(records: RecordIndex, workflow: Workflow, file: FileOnDisk): Promise<FileEdits> {
  // Several records can list one file, as when a workflow's skill and its command both write the same agent file.
  const recordsOfFile = [...records.writersOf(file.path).values()];
  const pulledEdits = recordsOfFile.flatMap(({ pulled = [] }) => pulled.filter(({ path }) => path === file.path));
  // The record from which the file differs least is taken to be that of the latest export.
  let closest: FileEdits | undefined;
  for (const record of recordsOfFile) {
    const found = await editsSince(record, records.out, workflow, file);
    if (!closest || countEdits(found) < countEdits(closest)) closest = found;
  }
  const edits = closest ?? (await editsSince(undefined, records.out, workflow, file));
  return withoutPulled(workflow, edits, pulledEdits);
}

/** What the record keeps of a pull that turned the workflow `before` into `after`. */
export function pulledEditsOf(
  before: Workflow,
  after: Workflow,
  found: FileEdits,
  { moves }: PullChoices,
): PulledEdit[] {
  function pulledEditOf(path: string, ref: FieldRef, editedText: string): PulledEdit {
    const fieldAfter = readField(after, ref) ?? '';
    // If the pull left the field as it was, the user chose to drop the edit. There is then no result.
    const wasEditDropped = fieldAfter === readField(before, ref);
    const result = wasEditDropped ? undefined : shortDigest(fieldAfter);
    return { path, ...ref, edited: shortDigest(editedText), result };
  }
  const ofFields = found.edits.map(({ path, ref, edited }) => pulledEditOf(path, ref, edited));
  const ofUnmatched = found.unmatchedEdits.flatMap((unmatchedEdit, index) => {
    const chosenTarget = moves[index];
    const ref = fieldToMoveTo(before, unmatchedEdit, chosenTarget);
    return ref ? [pulledEditOf(unmatchedEdit.path, ref, unmatchedEdit.added)] : [];
  });
  return [...ofFields, ...ofUnmatched];
}

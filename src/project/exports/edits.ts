// Decides whether an exported file was edited by hand. Changes made by git's merges and by formatters do not count.
import { splitConflict } from '../../changes/markers.ts';
import { visibleJson } from '../../export/markdown/escape.ts';
import { textIn } from '../../import/decode.ts';
import { readAttachment } from '../attachments.ts';
import { commitsBeingMerged, commitsOf, fileAt, latestMerge } from '../git.ts';
import { isOnPath, resolveInside, statsOf } from '../paths.ts';
import { type ExportRecord, hadConflictMarkers, parseRecord } from './records.ts';
import { isAsWritten, type RecordedFile } from './written.ts';

/** Our side and their side of a text with conflict markers. Undefined if it has no conflict. */
function conflictSidesOf(text: string): [string, string] | undefined {
  const split = splitConflict(text);
  // If the split has changed nothing, the lines that looked like markers do not form a conflict.
  if (!split || split.ours === text) return undefined;
  return [split.ours, split.theirs];
}

export const hasConflictMarkers = (text: string): boolean => conflictSidesOf(text) !== undefined;

export async function isSameContent(path: string, one: string, other: string): Promise<boolean> {
  return one === other || (await import('./formatting.ts')).isSameButForFormatting(path, one, other);
}

const lfText = (bytes: Uint8Array | undefined): string | undefined => bytes && textIn(bytes)?.replaceAll('\r\n', '\n');

const textAt = (out: string, path: string, commit: string): string | undefined =>
  lfText(fileAt(resolveInside(out, path), commit));

/** Whether one of the file's recent commits has exactly this text. */
export const wasCommittedAs = (root: string, path: string, text: string): boolean =>
  isOnPath('git') && commitsOf(resolveInside(root, path)).some(({ id }) => textAt(root, path, id) === text);

/** Prints a JSON file as an export would, which undoes a formatter's work. */
function reprinted(json: string): string | undefined {
  try {
    return `${visibleJson(JSON.parse(json), 2)}\n`;
  } catch {
    return undefined;
  }
}

/** The texts that the file on disk may have been exported as: its own, and for JSON also the reprinted one. */
function textsOnDisk(out: string, path: string): string[] {
  if (!statsOf(resolveInside(out, path))?.isFile()) return [];
  const text = lfText(readAttachment(out, path).bytes);
  if (text === undefined) return [];
  const json = reprinted(text);
  return json === undefined ? [text] : [text, json];
}

/** Returns the text that a record describes. For a digest, it looks for a match on disk and then in git. */
function findExportedText(out: string, path: string, recordedFile: RecordedFile | undefined): string | undefined {
  if (!recordedFile) return undefined;
  if ('text' in recordedFile) return recordedFile.text;
  const onDisk = textsOnDisk(out, path).find((text) => isAsWritten(text, recordedFile));
  if (onDisk !== undefined) return onDisk;
  if (!isOnPath('git')) return undefined;
  for (const { id } of commitsOf(resolveInside(out, path))) {
    const text = textAt(out, path, id);
    if (text !== undefined && isAsWritten(text, recordedFile)) return text;
  }
  return undefined;
}

/** What was last exported to `path`. Where the record has only a digest, that text must be on disk or in git. */
export const lastExported = (out: string, record: ExportRecord, path: string): string | undefined =>
  findExportedText(out, path, record.files[path]);

/** What an export had written to `path` at a commit. If it was committed in a formatted form, that is returned too. */
async function exportedAt(out: string, recordPath: string, path: string, commit: string): Promise<string[]> {
  const recordedFile = recordAt(out, recordPath, commit)?.files[path];
  if (!recordedFile) return [];
  const committed = textAt(out, path, commit);
  // The record may hold only a digest. If the committed text matches it, there is no need to search for the text.
  const isCommittedAsExported = committed !== undefined && isAsWritten(committed, recordedFile);
  const exported = isCommittedAsExported ? committed : findExportedText(out, path, recordedFile);
  if (exported === undefined) return [];
  const isOnlyFormatted = committed !== undefined && (await isSameContent(path, committed, exported));
  return isOnlyFormatted ? [exported, committed] : [exported];
}

function recordAt(out: string, recordPath: string, commit: string): ExportRecord | undefined {
  const json = textAt(out, recordPath, commit);
  return json === undefined ? undefined : parseRecord(json);
}

/**
 * Whether a merge of the versions could have made the text. Each of its lines must come from one of them, and it must
 * have all the lines that they share, in the order of one of them.
 */
function couldBeMergeOf(text: string, versions: string[]): boolean {
  const lines = text.split('\n');
  const versionLines = versions.map((version) => version.split('\n'));
  const lineSets = versionLines.map((version) => new Set(version));
  const isInSomeVersion = (line: string): boolean => lineSets.some((set) => set.has(line));
  // Blank lines are not compared, because a merge adds or removes them along with the paragraphs around them.
  const isShared = (line: string): boolean => line !== '' && lineSets.every((set) => set.has(line));
  const sharedPart = (some: string[]): string => some.filter(isShared).join('\n');
  if (!lines.every(isInSomeVersion)) return false;
  const sharedInText = sharedPart(lines);
  return versionLines.map(sharedPart).includes(sharedInText);
}

/** The parents of the latest merge commit, if the file still has the text that it had in that commit. */
function parentsOfMergeThatWrote(out: string, path: string, text: string): string[] {
  const [merge, ...parents] = latestMerge(out);
  const isUnchangedSinceMerge = merge !== undefined && textAt(out, path, merge) === text;
  return isUnchangedSinceMerge ? parents : [];
}

/** Whether each text is one of the versions, apart from formatting. */
async function isEachAmongVersions(path: string, texts: string[], versions: string[]): Promise<boolean> {
  async function isVersion(text: string): Promise<boolean> {
    if (versions.includes(text)) return true;
    for (const version of versions) {
      if (await isSameContent(path, text, version)) return true;
    }
    return false;
  }
  const results = await Promise.all(texts.map(isVersion));
  return results.every(Boolean);
}

/** Returns what exports had written to `path` at the commits, and whether each commit holds it unedited. */
async function exportsAtCommits(
  out: string,
  recordPaths: string[],
  path: string,
  commits: string[],
): Promise<{ versions: string[]; isUneditedInAll: boolean }> {
  const versions: string[] = [];
  const unedited = new Set<string>();
  for (const commit of commits) {
    const committed = textAt(out, path, commit);
    for (const recordPath of recordPaths) {
      const exported = await exportedAt(out, recordPath, path, commit);
      versions.push(...exported);
      if (committed !== undefined && exported.includes(committed)) unedited.add(commit);
    }
  }
  return { versions, isUneditedInAll: unedited.size === commits.length };
}

/**
 * A file counts as edited unless it is a version that an export wrote, or a merge of such versions. `records`, by
 * path, are those that list the file. `fresh` is what an export would write there now.
 */
export async function isEditedByHand(
  out: string,
  records: [string, ExportRecord][],
  { path, text, fresh }: { path: string; text: string; fresh?: string },
): Promise<boolean> {
  // A record with conflict markers describes the file twice, once for each side.
  const recorded = records.flatMap(([, { files, theirs }]) => [files[path], theirs?.[path]]);
  if (recorded.some((recordedFile) => isAsWritten(text, recordedFile))) return false;

  const conflictSides = conflictSidesOf(text);
  const hasMarkers = conflictSides !== undefined;
  const textsWithoutMarkers = conflictSides ?? [text];
  const versions = recorded.flatMap((recordedFile) => findExportedText(out, path, recordedFile) ?? []);
  if (fresh !== undefined) versions.push(fresh);
  if (await isEachAmongVersions(path, textsWithoutMarkers, versions)) return false;
  if (!isOnPath('git')) return true;
  return !(await isMergeOfExports(out, records, { path, text, textsWithoutMarkers, hasMarkers }, versions));
}

interface MergedFile {
  path: string;
  text: string;
  hasMarkers: boolean;
  /** The two sides of its conflict markers, or else just its text. */
  textsWithoutMarkers: string[];
}

/** A guess needs a version for each side of the merge, besides the one that an export would write now. */
const MIN_VERSIONS_TO_GUESS = 3;

/** Whether git made the file by merging exports. `knownVersions` come from the present records and workflow. */
async function isMergeOfExports(
  out: string,
  records: [string, ExportRecord][],
  { path, text, textsWithoutMarkers, hasMarkers }: MergedFile,
  knownVersions: string[],
): Promise<boolean> {
  const commitsInProgress = commitsBeingMerged(out);
  const isMergeInProgress = commitsInProgress.length > 0;
  const mergedCommits = isMergeInProgress ? commitsInProgress : parentsOfMergeThatWrote(out, path, text);
  const recordPaths = records.map(([recordPath]) => recordPath);
  const atMergedCommits = await exportsAtCommits(out, recordPaths, path, mergedCommits);
  const versions = [...knownVersions, ...atMergedCommits.versions];
  // Whoever resolved a conflict may have taken the file from one commit and its record from the other.
  if (await isEachAmongVersions(path, textsWithoutMarkers, versions)) return true;

  // AUTO_MERGE is what git itself wrote, markers included. If it merged only unedited exports, that has no hand edit.
  if (isMergeInProgress && atMergedCommits.isUneditedInAll && textAt(out, path, 'AUTO_MERGE') === text) return true;

  // The last check is only a guess from the lines, so it is made only while a merge is unresolved.
  const isMergeUnresolved = hasMarkers || records.some(([, record]) => hadConflictMarkers(record)) || isMergeInProgress;
  if (!isMergeUnresolved || versions.length < MIN_VERSIONS_TO_GUESS) return false;
  return textsWithoutMarkers.every((one) => couldBeMergeOf(one, versions));
}

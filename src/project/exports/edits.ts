// Whether an exported file holds somebody's own work. What git's merges and formatters do to it is none.
import { splitConflict } from '../../changes/markers.ts';
import { visibleJson } from '../../export/markdown/escape.ts';
import { readAttachment, textIn } from '../attachments.ts';
import { commitsBeingMerged, commitsOf, fileAt, latestMerge } from '../git.ts';
import { isOnPath, resolveInside, statsOf } from '../paths.ts';
import { type ExportRecord, parseRecord } from './records.ts';
import { isAsWritten, type Written } from './written.ts';

export async function isSameContent(path: string, one: string, other: string): Promise<boolean> {
  return one === other || (await import('./formatting.ts')).isSameButForFormatting(path, one, other);
}

const lfText = (bytes: Uint8Array | undefined): string | undefined => bytes && textIn(bytes)?.replaceAll('\r\n', '\n');

const textAt = (out: string, path: string, commit: string): string | undefined =>
  lfText(fileAt(resolveInside(out, path), commit));

/** Whether git has this text as a version of the file. A copy that has it was formatted along with its original. */
export const wasCommittedAs = (root: string, path: string, text: string): boolean =>
  isOnPath('git') && commitsOf(resolveInside(root, path)).some(({ id }) => textAt(root, path, id) === text);

/** A plan as an export prints it. */
function reprinted(json: string): string | undefined {
  try {
    return `${visibleJson(JSON.parse(json), 2)}\n`;
  } catch {
    return undefined;
  }
}

function textOf(out: string, path: string, written: Written | undefined): string | undefined {
  if (!written || 'text' in written) return written?.text;
  const fits = (text: string | undefined): boolean => text !== undefined && isAsWritten(text, written);
  const now = statsOf(resolveInside(out, path))?.isFile() ? lfText(readAttachment(out, path).bytes) : undefined;
  const atHand = [now, reprinted(now ?? '')].find(fits);
  if (atHand !== undefined || !isOnPath('git')) return atHand;
  for (const { id } of commitsOf(resolveInside(out, path))) {
    const text = textAt(out, path, id);
    if (fits(text)) return text;
  }
}

/** What was last exported to `path`. Where the record has only a digest, that text must be at hand or in git. */
export const lastExported = (out: string, record: ExportRecord, path: string): string | undefined =>
  textOf(out, path, record.files[path]);

/** What an export wrote to `path` as of a commit, and the same as a formatter had left it there. */
async function exportedAt(out: string, recordPath: string, path: string, commit: string): Promise<string[]> {
  const written = parseRecord(textAt(out, recordPath, commit) ?? '')?.files[path];
  const file = textAt(out, path, commit);
  const text = file !== undefined && isAsWritten(file, written) ? file : textOf(out, path, written);
  if (text === undefined) return [];
  return file !== undefined && (await isSameContent(path, file, text)) ? [text, file] : [text];
}

/** Each of its lines is from one of the versions, and it has the lines that they share, in the order of one of them. */
function isBlendOf(text: string, versions: string[]): boolean {
  const [lines, all] = [text.split('\n'), versions.map((version) => version.split('\n'))];
  const sets = all.map((version) => new Set(version));
  const shared = (some: string[]): string =>
    some.filter((line) => line !== '' && sets.every((set) => set.has(line))).join('\n');
  return lines.every((line) => sets.some((set) => set.has(line))) && all.map(shared).includes(shared(lines));
}

/** `records`, by path, are those that list the file. `fresh` is what an export would write there now. */
export async function isEditedByHand(
  out: string,
  records: [string, ExportRecord][],
  { path, text, fresh }: { path: string; text: string; fresh?: string },
): Promise<boolean> {
  const split = splitConflict(text);
  const isMarked = split !== undefined && split.ours !== text;
  const sides = isMarked ? [split.ours, split.theirs] : [text];
  const recorded = records.flatMap(([, { files, theirs }]) => [files[path], theirs?.[path]]);
  const versions = recorded.flatMap((written) => textOf(out, path, written) ?? []);
  if (fresh !== undefined) versions.push(fresh);
  async function isVersion(side: string): Promise<boolean> {
    if (versions.includes(side)) return true;
    for (const version of versions) if (await isSameContent(path, side, version)) return true;
    return false;
  }
  const areVersions = async (): Promise<boolean> => (await Promise.all(sides.map(isVersion))).every(Boolean);
  if (recorded.some((written) => isAsWritten(text, written)) || (await areVersions())) return false;
  if (!isOnPath('git')) return true;

  // Whoever resolved a conflict may have taken the file from one side and its record from the other.
  const merging = commitsBeingMerged(out);
  const [merge, ...parents] = merging.length > 0 ? [] : latestMerge(out);
  const unedited = new Set<string>();
  for (const commit of merge && textAt(out, path, merge) === text ? parents : merging) {
    for (const [at] of records) {
      const exported = await exportedAt(out, at, path, commit);
      versions.push(...exported);
      if (exported.includes(textAt(out, path, commit) ?? '')) unedited.add(commit);
    }
  }
  if (await areVersions()) return false;
  // AUTO_MERGE is what git itself wrote, markers included.
  if (merging.length > 0 && unedited.size === merging.length && textAt(out, path, 'AUTO_MERGE') === text) return false;
  const isUnresolved = isMarked || merging.length > 0 || records.some(([, { theirs }]) => theirs);
  return !(isUnresolved && versions.length > 2 && sides.every((side) => isBlendOf(side, versions)));
}

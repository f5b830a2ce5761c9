import { readFileSync } from 'node:fs';
import { splitConflict } from '../../changes/markers.ts';
import type { Kept } from '../../changes/pull/units.ts';
import { ALL_TARGETS, commonFiles, type ExportTarget, TARGETS, TRACKED_FOLDER } from '../../export/targets.ts';
import { decodeText } from '../../import/decode.ts';
import { messageOf, UserError } from '../../workflow/errors.ts';
import { isRecord, listOf, recordOf, staysInside } from '../../workflow/values.ts';
import { resolveInside } from '../paths.ts';
import { filesIn } from '../workflows/folder.ts';

const RECORDS_FOLDER = '.runsheet/exports';

/** A binary or very long attachment has only a digest, as every file has in a record of release 1.3.0. */
export type Written = { text: string } | { digest: string };

/** What one export wrote. It is kept beside the files, so that a teammate's clone knows them too. */
export interface ExportRecord {
  workflow: { id: string; name: string };
  /** The workflow's file, relative to the project. In the user's own folder it is absolute. */
  source: string;
  /** The files of a plugin's workflows. */
  members?: string[];
  target: ExportTarget;
  /** By path. */
  files: Record<string, Written>;
  /** By path: the hand edits that a pull left in a file, which later exports carry along. */
  kept?: Record<string, Kept>;
  /** Where the record holds conflict markers: `files` as the other side has them. */
  theirs?: Record<string, Written>;
}

export const recordPath = (name: string, target: ExportTarget): string => `${RECORDS_FOLDER}/${name}.${target}.json`;

/** Where a record stands while its files are being written. Each content has its own, in case several are killed. */
export const earlyRecordPath = (name: string, target: ExportTarget, digest: string): string =>
  `${RECORDS_FOLDER}/${name}.${target}.${digest}.json`;

/** A file's text, if it exists. */
export function readIfPresent(root: string, path: string): string | undefined {
  const location = resolveInside(root, path);
  try {
    return decodeText(readFileSync(location));
  } catch (error) {
    if (error instanceof UserError) throw new UserError('failed', `${path} was left as it is. ${error.message}`);
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    const cause = code === 'EISDIR' ? 'a folder has that name' : messageOf(error);
    throw new UserError('failed', `${path} cannot be read: ${cause}. Move it away, or make it readable.`);
  }
}

/** Git may check files out with CRLF, which is no edit. */
export const readExported = (root: string, path: string): string | undefined =>
  readIfPresent(root, path)?.replaceAll('\r\n', '\n');

/** A record comes with the repository, so it may name only what an export could have written. */
function isExportPath(path: string, target: ExportTarget): boolean {
  if (commonFiles(TARGETS[target]).includes(path)) return true;
  if (path.startsWith(TRACKED_FOLDER)) return /^\/[a-z0-9-]+\.json$/.test(path.slice(TRACKED_FOLDER.length));
  const { folder: own, agentsFolder = own, sideFiles } = TARGETS[target];
  // An attached file may have any name inside its skill's folder.
  if (sideFiles && path.startsWith(`${own}/`))
    return /^[a-z0-9-]+\/./.test(path.slice(own.length + 1)) && staysInside(path);
  const folder = [own, agentsFolder].find((known) => path.startsWith(`${known}/`));
  return folder !== undefined && /^[a-z0-9-]+\.md$/.test(path.slice(folder.length + 1));
}

/**
 * A text is stored line by line, so that git merges a record exactly as it merges the exported files. One that an earlier
 * file has too is stored as `{sameAs: path}`.
 */
export function printRecord({ files, ...record }: ExportRecord): string {
  const firstWith = new Map<string, string>();
  const stored = Object.entries(files).map(([path, written]) => {
    if ('digest' in written) return [path, written.digest];
    const sameAs = firstWith.get(written.text);
    if (!sameAs) firstWith.set(written.text, path);
    return [path, sameAs ? { sameAs } : written.text.split('\n')];
  });
  return `${JSON.stringify({ ...record, files: Object.fromEntries(stored) }, null, 2)}\n`;
}

function parseSide(text: string): ExportRecord | undefined {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (!isRecord(value) || !isRecord(value.workflow) || !isRecord(value.files)) return undefined;
  const target = ALL_TARGETS.find((known) => known === value.target);
  if (!target) return undefined;
  const stored = value.files;
  function written(entry: unknown): Written {
    const lines = isRecord(entry) ? stored[String(entry.sameAs)] : entry;
    return Array.isArray(lines) ? { text: lines.join('\n') } : { digest: String(entry) };
  }
  const files = Object.entries(stored).filter(([path]) => isExportPath(path, target));
  return {
    workflow: { id: String(value.workflow.id), name: String(value.workflow.name) },
    source: String(value.source),
    ...(Array.isArray(value.members) && { members: value.members.map(String) }),
    target,
    files: Object.fromEntries(files.map(([path, entry]) => [path, written(entry)])),
    ...(isRecord(value.kept) && { kept: Object.fromEntries(Object.entries(value.kept).map(keptEntry)) }),
  };
}

function keptEntry([path, value]: [string, unknown]): [string, Kept] {
  const { added, removed } = recordOf(value);
  return [path, { added: listOf(added).map(String), removed: listOf(removed).map(String) }];
}

export function parseRecord(text: string): ExportRecord | undefined {
  const whole = parseSide(text);
  const split = whole ? undefined : splitConflict(text);
  if (!split) return whole;
  const [ours, theirs] = [parseSide(split.ours), parseSide(split.theirs)];
  const either = ours ?? theirs;
  return either && { ...either, files: { ...theirs?.files, ...ours?.files }, theirs: theirs?.files ?? {} };
}

/** A damaged record counts as none, so its files are treated as somebody else's. */
export const readRecord = (root: string, path: string): ExportRecord | undefined =>
  parseRecord(readIfPresent(root, path) ?? '');

/** By path. */
export function readRecords(root: string): Map<string, ExportRecord> {
  const records = new Map<string, ExportRecord>();
  for (const path of filesIn(root, RECORDS_FOLDER)) {
    const record = readRecord(root, path);
    if (record) records.set(path, record);
  }
  return records;
}

import { readFileSync } from 'node:fs';
import { splitConflict } from '../../changes/markers.ts';
import { commandName } from '../../export/file-names.ts';
import type { FieldRef } from '../../export/markdown/print.ts';
import { ALL_TARGETS, commonFiles, type ExportTarget, TARGETS, TRACKED_FOLDER } from '../../export/targets.ts';
import { decodeText } from '../../import/decode.ts';
import { messageOf, UserError } from '../../workflow/errors.ts';
import { isRecord, recordOf, staysInside } from '../../workflow/values.ts';
import { resolveInside } from '../paths.ts';
import { jsonFilesIn } from '../workflows/folder.ts';
import { RECORDS_FOLDER } from './records-folder.ts';
import { parseFieldRef, parseWritten, printWritten, type RecordedFile, withoutKeptEdits } from './written.ts';

/** Says that a pull dealt with one edit of a file. It holds only digests, so no export can depend on it. */
export interface PulledEdit extends FieldRef {
  path: string;
  /** The digest of the text as it was in the file. */
  edited: string;
  /** The digest of the field after the pull. Absent if the user chose to drop the edit. */
  result?: string;
}

/** What one export wrote. It is kept beside the files, so that a teammate's clone knows them too. */
export interface ExportRecord {
  workflow: { name: string };
  /** The workflow's file, relative to the project. In the user's own folder it is absolute. */
  source: string;
  /** The files of a plugin's workflows. */
  members?: string[];
  target: ExportTarget;
  /** No export has changed the file yet. It is the user's own, and is recorded as it was when they opened it. */
  isOriginal?: true;
  /** By path. */
  files: Record<string, RecordedFile>;
  /** The pulls since this export. */
  pulled?: PulledEdit[];
  /** Where the record holds conflict markers: `files` as the other side has them. */
  theirs?: Record<string, RecordedFile>;
}

export const hadConflictMarkers = ({ theirs }: ExportRecord): boolean => theirs !== undefined;

export const recordPath = (name: string, target: ExportTarget): string =>
  `${RECORDS_FOLDER}/${commandName(name)}.${target}.json`;

/** The path of a record while its files are being written. The digest keeps the records of several killed exports apart. */
export const temporaryRecordPath = (name: string, target: ExportTarget, digest: string): string =>
  `${RECORDS_FOLDER}/${commandName(name)}.${target}.${digest}.json`;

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

const PLAN_FILE_NAME = /^[a-z0-9-]+\.json$/;
const AGENT_FILE_NAME = /^[a-z0-9-]+\.md$/;

function isFileIn(folder: string, fileName: RegExp, path: string): boolean {
  const prefix = `${folder}/`;
  return path.startsWith(prefix) && fileName.test(path.slice(prefix.length));
}

/** A record comes with the repository, so it may name only what an export could have written. */
function isExportPath(path: string, target: ExportTarget): boolean {
  if (commonFiles(TARGETS[target]).includes(path)) return true;
  if (path.startsWith(TRACKED_FOLDER)) return isFileIn(TRACKED_FOLDER, PLAN_FILE_NAME, path);
  if (!staysInside(path)) return false;
  // An opened skill keeps its own file names, so any name in the target's folder is allowed. In a plugin its files
  // also keep their folders, so there any path is allowed that does not begin with a dot.
  if (target === 'claude-plugin') return !path.startsWith('.');
  const { folder, agentsFolder } = TARGETS[target];
  if (path.startsWith(`${folder}/`)) return true;
  return agentsFolder !== undefined && isFileIn(agentsFolder, AGENT_FILE_NAME, path);
}

/** Prints a record as JSON. `files` comes last, and has a layout of its own that git can merge. */
export function printRecord({ files, ...record }: ExportRecord): string {
  const withoutClosingBrace = JSON.stringify(record, null, 2).replace(/\n\}$/, '');
  const entries = Object.entries(files).map(
    ([path, written]) => `    ${JSON.stringify(path)}: ${printWritten(written)}`,
  );
  return `${withoutClosingBrace},\n  "files": {\n${entries.join(',\n')}\n  }\n}\n`;
}

function parsePulledEdit(value: unknown): PulledEdit {
  const { path, edited, result } = recordOf(value);
  return {
    ...parseFieldRef(value),
    path: String(path),
    edited: String(edited),
    result: typeof result === 'string' ? result : undefined,
  };
}

/** Reads a record that has no conflict markers. Returns undefined if it is damaged. */
function parseWithoutMarkers(text: string): ExportRecord | undefined {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (!isRecord(value) || !isRecord(value.workflow) || !isRecord(value.files)) return undefined;
  const target = ALL_TARGETS.find((known) => known === value.target);
  if (!target) return undefined;
  const storedFiles = value.files;
  const paths = Object.keys(storedFiles).filter((path) => isExportPath(path, target));
  // Only format 1.4.0 has this field.
  const keptEdits = recordOf(value.kept);
  const parseFile = (path: string): RecordedFile => withoutKeptEdits(parseWritten(storedFiles, path), keptEdits[path]);
  return {
    workflow: { name: String(value.workflow.name) },
    source: String(value.source),
    ...(Array.isArray(value.members) && { members: value.members.map(String) }),
    target,
    ...(value.isOriginal === true && { isOriginal: true }),
    ...(Array.isArray(value.pulled) && { pulled: value.pulled.map(parsePulledEdit) }),
    files: Object.fromEntries(paths.map((path) => [path, parseFile(path)])),
  };
}

/** Reads a record, even one with conflict markers. Returns undefined if it is damaged. */
export function parseRecord(text: string): ExportRecord | undefined {
  const whole = parseWithoutMarkers(text);
  if (whole) return whole;
  const split = splitConflict(text);
  if (!split) return undefined;
  const ours = parseWithoutMarkers(split.ours);
  const theirs = parseWithoutMarkers(split.theirs);
  const either = ours ?? theirs;
  if (!either) return undefined;
  // `theirs` is set even if their side is damaged, because it also shows that the record has conflict markers.
  return { ...either, files: { ...theirs?.files, ...ours?.files }, theirs: theirs?.files ?? {} };
}

/** A damaged record counts as none, so its files are treated as somebody else's. */
export const readRecord = (root: string, path: string): ExportRecord | undefined =>
  parseRecord(readIfPresent(root, path) ?? '');

/** Returns the records by their paths, and leaves out the damaged ones. */
export function readRecords(root: string): Map<string, ExportRecord> {
  const records = new Map<string, ExportRecord>();
  for (const path of jsonFilesIn(root, RECORDS_FOLDER)) {
    const record = readRecord(root, path);
    if (record) records.set(path, record);
  }
  return records;
}

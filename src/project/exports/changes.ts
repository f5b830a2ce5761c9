import { createPatch } from 'diff';
import type { ExportFile } from '../../export/index.ts';
import { isPluginFile } from '../../export/targets.ts';
import { readAttachment, textIn } from '../attachments.ts';
import { shortDigest } from '../digest.ts';
import { resolveInside, statsOf } from '../paths.ts';
import type { RecordIndex } from './record-index.ts';
import { type ExportRecord, readExported } from './records.ts';

// Comparing takes time in proportion to the square of this.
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

function diffOf(before: string, after: string): string {
  const prefixed = (sign: string, text: string): string => text.replace(/^(?=[\s\S])/gm, sign);
  const patch = before && after && createPatch('', before, after, '', '', { maxEditLength: MAX_COMPARED_EDITS });
  return patch ? patch.slice(patch.indexOf('\n@@') + 1) : prefixed('-', before) + prefixed('+', after);
}

/** What is recorded and shown of a copy. Git may check a text out with CRLF, which is no edit. */
const copyAsText = (bytes: Uint8Array): string =>
  textIn(bytes)?.replaceAll('\r\n', '\n') ?? `A binary file of ${bytes.length} bytes (${shortDigest(bytes)})\n`;

export const recordedText = ({ text, copy }: ExportFile): string => (copy?.bytes ? copyAsText(copy.bytes) : text);

/** Compares the export that `record` describes with the files that are there. */
export function compareExport(records: RecordIndex, record: ExportRecord, files: ExportFile[]): Changes {
  const own = records.ownOf(record);
  const replaced = new Map([...own].filter(([, old]) => old.target === record.target));

  function conflictOf(path: string, text: string): Pick<FileChange, 'conflict' | 'exportOf'> {
    const writers = [...records.writersOf(path)];
    if (writers.length === 0) return { conflict: 'Runsheet did not write it' };
    const unedited = writers.filter(([, old]) => old.files[path] === shortDigest(text));
    if (unedited.length === 0) return { conflict: 'it was edited by hand' };
    if (isPluginFile(path) || unedited.some(([at]) => own.has(at))) return {};
    const exportOf = unedited.find(([, old]) => records.hasSource(old))?.[1].source;
    return exportOf ? { conflict: `it is the export of ${exportOf}`, exportOf } : {};
  }

  const readCopy = (path: string): ReturnType<typeof readAttachment> | undefined =>
    statsOf(resolveInside(records.out, path)) && readAttachment(records.out, path);

  function compareCopy(path: string, bytes: Uint8Array, executable: boolean): FileChange {
    const [found, text] = [readCopy(path), copyAsText(bytes)];
    if (!found) return { path, action: 'create', diff: diffOf('', text) };
    const isSame = Buffer.compare(found.bytes, bytes) === 0;
    if (isSame && found.executable === executable) return { path, action: 'keep', diff: '' };
    const before = copyAsText(found.bytes);
    if (before !== text) return { path, action: 'update', diff: diffOf(before, text), ...conflictOf(path, before) };
    const what = isSame
      ? `It becomes ${executable ? 'executable' : 'not executable'}`
      : 'Its line ends or encoding change';
    return { path, action: 'update', diff: `@@ ${what} @@\n` };
  }

  const changes = files.map(({ path, text, copy }): FileChange => {
    if (copy?.bytes) return compareCopy(path, copy.bytes, copy.executable);
    const before = readExported(records.out, path);
    if (before === undefined) return { path, action: 'create', diff: diffOf('', text) };
    if (before === text) return { path, action: 'keep', diff: '' };
    return { path, action: 'update', diff: diffOf(before, text), ...conflictOf(path, before) };
  });
  const current = new Set(files.map(({ path }) => path));
  for (const path of new Set([...replaced.values()].flatMap((old) => Object.keys(old.files)))) {
    // A skill and a command share their agents, so a file is stale only when no other export lists it.
    const isInUse = current.has(path) || [...records.writersOf(path).keys()].some((at) => !replaced.has(at));
    const stale = isInUse ? undefined : readCopy(path);
    const before = stale && copyAsText(stale.bytes);
    if (before !== undefined)
      changes.push({ path, action: 'remove', diff: diffOf(before, ''), ...conflictOf(path, before) });
  }
  return { changes, replacedRecords: [...replaced.keys()] };
}

import { createPatch } from 'diff';
import type { ExportFile } from '../../export/index.ts';
import { shortDigest } from '../digest.ts';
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

/** Compares the export that `record` describes with the files that are there. */
export function compareExport(records: RecordIndex, record: ExportRecord, files: ExportFile[]): Changes {
  const own = records.ownOf(record);
  const replaced = new Map([...own].filter(([, old]) => old.target === record.target));

  function conflictOf(path: string, text: string): Pick<FileChange, 'conflict' | 'exportOf'> {
    const writers = [...records.writersOf(path)];
    if (writers.length === 0) return { conflict: 'Runsheet did not write it' };
    const unedited = writers.filter(([, old]) => old.files[path] === shortDigest(text));
    if (unedited.length === 0) return { conflict: 'it was edited by hand' };
    if (unedited.some(([at]) => own.has(at))) return {};
    const exportOf = unedited.find(([, old]) => records.hasSource(old))?.[1].source;
    return exportOf ? { conflict: `it is the export of ${exportOf}`, exportOf } : {};
  }

  const changes = files.map(({ path, text }): FileChange => {
    const before = readExported(records.out, path);
    if (before === undefined) return { path, action: 'create', diff: diffOf('', text) };
    if (before === text) return { path, action: 'keep', diff: '' };
    return { path, action: 'update', diff: diffOf(before, text), ...conflictOf(path, before) };
  });
  for (const path of new Set([...replaced.values()].flatMap((old) => Object.keys(old.files)))) {
    // A skill and a command share their agents, so a file is stale only when no other export lists it.
    const isInUse =
      Object.hasOwn(record.files, path) || [...records.writersOf(path).keys()].some((at) => !replaced.has(at));
    const before = isInUse ? undefined : readExported(records.out, path);
    if (before !== undefined)
      changes.push({ path, action: 'remove', diff: diffOf(before, ''), ...conflictOf(path, before) });
  }
  return { changes, replacedRecords: [...replaced.keys()] };
}

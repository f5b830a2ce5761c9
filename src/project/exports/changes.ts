import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { createPatch } from 'diff';
import type { ExportFile } from '../../export/index.ts';
import { shortDigest } from '../digest.ts';
import { type ExportRecord, readExported, readRecords } from './records.ts';

// Comparing takes time in proportion to the square of this.
const MAX_COMPARED_EDITS = 2000;

export interface FileChange {
  path: string;
  action: 'create' | 'update' | 'remove' | 'keep';
  /** The hunks of a unified diff. */
  diff: string;
  /** Why the change needs the user's consent. */
  conflict?: string;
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

/** A workflow may have been renamed, moved or migrated since. A copy, whose original is still there, is another one. */
function isSameWorkflow(root: string, old: ExportRecord, current: ExportRecord): boolean {
  if (old.source === current.source) return true;
  if (old.workflow.id !== current.workflow.id) return false;
  const isMigration =
    old.workflow.name === current.workflow.name && posix.dirname(old.source) !== posix.dirname(current.source);
  return isMigration || !existsSync(resolve(root, old.source));
}

/** Compares an export with what is under `out`. `record` describes the export; its source is relative to `root`. */
export function compareExport(root: string, out: string, record: ExportRecord, files: ExportFile[]): Changes {
  const records = [...readRecords(out)].map(([path, old]) => ({ path, old, own: isSameWorkflow(root, old, record) }));
  const replaced = records.filter(({ old, own }) => own && old.target === record.target);

  function conflictOf(path: string, text: string): string | undefined {
    const writers = records.filter(({ old }) => Object.hasOwn(old.files, path));
    if (writers.length === 0) return 'Runsheet did not write it';
    const unedited = writers.filter(({ old }) => old.files[path] === shortDigest(text));
    if (unedited.length === 0) return 'it was edited by hand';
    if (unedited.some(({ own }) => own)) return undefined;
    const other = unedited.find(({ old }) => existsSync(resolve(root, old.source)));
    return other && `it is the export of ${other.old.source}`;
  }

  const changes = files.map(({ path, text }): FileChange => {
    const before = readExported(out, path);
    if (before === undefined) return { path, action: 'create', diff: diffOf('', text) };
    if (before === text) return { path, action: 'keep', diff: '' };
    return { path, action: 'update', diff: diffOf(before, text), conflict: conflictOf(path, before) };
  });
  // A skill and a command share their agents, so a file is stale only when no other export lists it.
  const inUse = [record, ...records.filter((entry) => !replaced.includes(entry)).map(({ old }) => old)];
  for (const path of new Set(replaced.flatMap(({ old }) => Object.keys(old.files)))) {
    const before = inUse.some((used) => Object.hasOwn(used.files, path)) ? undefined : readExported(out, path);
    if (before !== undefined) {
      changes.push({ path, action: 'remove', diff: diffOf(before, ''), conflict: conflictOf(path, before) });
    }
  }
  return { changes, replacedRecords: replaced.map(({ path }) => path) };
}

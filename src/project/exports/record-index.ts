import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { ALL_TARGETS } from '../../export/targets.ts';
import { projectPath } from '../paths.ts';
import { currentFileOf } from '../workflows/moves.ts';
import { type ExportRecord, readRecord, readRecords, recordPath } from './records.ts';

/** A workflow, as far as its records are concerned. */
export interface RecordOwner {
  /** Absolute, or relative to the project. */
  file: string;
  workflow: { name: string; copiedFrom?: string };
}

interface Entry {
  record: ExportRecord;
  /** The present file of its workflow, from the project's root. Undefined if Runsheet deleted that. */
  source: string | undefined;
  /** The present files of a plugin's workflows. */
  members: string[];
}

const lookupKey = (kind: 'source' | 'member' | 'file', path: string): string => `${kind} ${path}`;

/** A record can be looked up by its workflow's file, by each workflow of its plugin, and by each file that it lists. */
function lookupKeysOf({ record, source, members }: Entry): string[] {
  const keys = [
    ...members.map((member) => lookupKey('member', member)),
    ...Object.keys(record.files).map((file) => lookupKey('file', file)),
  ];
  if (source !== undefined) keys.push(lookupKey('source', source));
  return keys;
}

/** The records under `out`, read once and looked up by key, so that an export costs the same among any number of others. */
export class RecordIndex {
  readonly #entries = new Map<string, Entry>();
  readonly #pathsByLookupKey = new Map<string, Set<string>>();

  /** A record's source is relative to `root`. */
  constructor(
    readonly root: string,
    readonly out: string,
  ) {
    for (const [path, record] of readRecords(out)) this.#add(path, record);
  }

  /** Reads one record again, which may have been written or removed since. */
  refresh(path: string): void {
    const old = this.#entries.get(path);
    if (old) for (const key of lookupKeysOf(old)) this.#pathsByLookupKey.get(key)?.delete(path);
    this.#entries.delete(path);
    const record = readRecord(this.out, path);
    if (record) this.#add(path, record);
  }

  at(path: string): ExportRecord | undefined {
    return this.#entries.get(path)?.record;
  }

  /** The file of the workflow that the record at `path` belongs to, if that still exists. */
  sourceOf(path: string): string | undefined {
    const source = this.#entries.get(path)?.source;
    return source !== undefined && existsSync(resolve(this.root, source)) ? source : undefined;
  }

  /** The present files of the workflows in the plugin whose record is at `path`. */
  membersOf(path: string): string[] {
    return this.#entries.get(path)?.members ?? [];
  }

  /** By path, the records that list `file`. */
  writersOf(file: string): Map<string, ExportRecord> {
    return new Map(this.#recordsUnder(lookupKey('file', file)));
  }

  /** By path, the records of the plugins that hold the workflow in `file`. */
  pluginsOf(file: string): Map<string, ExportRecord> {
    return new Map(this.#recordsUnder(lookupKey('member', projectPath(this.root, file))));
  }

  /** By path, a workflow's records. They go with its file, also through a rename, and never with its id. */
  ownOf({ file, workflow }: RecordOwner): Map<string, ExportRecord> {
    const own = new Map(this.#recordsUnder(lookupKey('source', projectPath(this.root, file))));
    // A copy of an original file also owns the exports that were made from the original under the same name.
    const ofOriginal =
      workflow.copiedFrom === undefined ? [] : this.#recordsUnder(lookupKey('source', workflow.copiedFrom));
    for (const [path, record] of ofOriginal) if (record.workflow.name === workflow.name) own.set(path, record);
    // The workflow's file may have been moved outside Runsheet. So it also owns a record that has its name and whose
    // own workflow file no longer exists.
    for (const target of ALL_TARGETS) {
      const path = recordPath(workflow.name, target);
      const entry = this.#entries.get(path);
      const hasLostItsFile = entry?.source !== undefined && this.sourceOf(path) === undefined;
      if (hasLostItsFile) own.set(path, entry.record);
    }
    return own;
  }

  /** The records that are indexed under a `lookupKey`, each with its path. */
  #recordsUnder(key: string): [string, ExportRecord][] {
    return [...(this.#pathsByLookupKey.get(key) ?? [])].flatMap((path): [string, ExportRecord][] => {
      const record = this.at(path);
      return record ? [[path, record]] : [];
    });
  }

  #add(path: string, record: ExportRecord): void {
    // A record names its workflows as they were when it was written, so the renames since that time are followed.
    // A record that another process has just removed has no time, and counts as new.
    const writtenAt = statSync(resolve(this.out, path), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    const presentFile = (file: string): string | undefined =>
      currentFileOf(this.root, projectPath(this.root, file), writtenAt);
    const members = (record.members ?? []).flatMap((member) => presentFile(member) ?? []);
    const entry = { record, source: presentFile(record.source), members };
    this.#entries.set(path, entry);
    for (const key of lookupKeysOf(entry)) {
      const paths = this.#pathsByLookupKey.get(key) ?? new Set<string>();
      paths.add(path);
      this.#pathsByLookupKey.set(key, paths);
    }
  }
}

import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { type ExportRecord, readRecord, readRecords } from './records.ts';

const keyOf = (...parts: string[]): string => JSON.stringify(parts);

/** The records under `out`, read once and looked up by key, so that an export costs the same among any number of others. */
export class RecordIndex {
  readonly #records = new Map<string, ExportRecord>();
  /** The paths of records, by each thing that they are looked up by. */
  readonly #paths = new Map<string, Set<string>>();

  /** A record's source is relative to `root`. */
  constructor(
    readonly root: string,
    readonly out: string,
  ) {
    for (const [path, record] of readRecords(out)) this.#add(path, record);
  }

  /** Reads one record again, which may have been written or removed since. */
  refresh(path: string): void {
    const old = this.#records.get(path);
    if (old) for (const key of keysOf(old, true)) this.#paths.get(key)?.delete(path);
    this.#records.delete(path);
    const record = readRecord(this.out, path);
    if (record) this.#add(path, record);
  }

  at(path: string): ExportRecord | undefined {
    return this.#records.get(path);
  }

  hasSource({ source }: ExportRecord): boolean {
    return existsSync(resolve(this.root, source));
  }

  /** By path, the records that list `file`. */
  writersOf(file: string): Map<string, ExportRecord> {
    return this.#find(keyOf('file', file));
  }

  /**
   * By path, a workflow's records. It may have been moved since, or migrated from another folder. A copy, whose original
   * is still there, is another workflow.
   */
  ownOf({ source, workflow: { id, name } }: ExportRecord): Map<string, ExportRecord> {
    const migrated = [...this.#find(keyOf('workflow', id, name))].filter(
      ([, old]) => posix.dirname(old.source) !== posix.dirname(source),
    );
    return new Map([...this.#find(keyOf('source', source)), ...this.#find(keyOf('moved', id)), ...migrated]);
  }

  #find(key: string): Map<string, ExportRecord> {
    const found = new Map<string, ExportRecord>();
    for (const path of this.#paths.get(key) ?? []) {
      const record = this.#records.get(path);
      if (record) found.set(path, record);
    }
    return found;
  }

  #add(path: string, record: ExportRecord): void {
    this.#records.set(path, record);
    for (const key of keysOf(record, !this.hasSource(record))) {
      this.#paths.set(key, (this.#paths.get(key) ?? new Set<string>()).add(path));
    }
  }
}

function keysOf({ source, workflow: { id, name }, files }: ExportRecord, isMoved: boolean): string[] {
  return [
    keyOf('source', source),
    keyOf('workflow', id, name),
    ...(isMoved ? [keyOf('moved', id)] : []),
    ...Object.keys(files).map((file) => keyOf('file', file)),
  ];
}

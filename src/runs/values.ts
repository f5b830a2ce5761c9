// A run's exact inputs and results may be secret, so they are kept in the data folder and not in the project.
//
// Each save writes the values that changed to a new file. The run's own file lists which file holds each value, so
// replacing that one file stores the whole transition. Until then, the files that it lists are left alone.
import { randomBytes } from 'node:crypto';
import { existsSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DeferredValue } from '../engine/deferred.ts';
import { isItemResultName, itemResultName } from '../engine/for-each-names.ts';
import type { RunState } from '../engine/state.ts';
import { writeData } from '../project/data-folder.ts';
import { dataPath } from '../project/data-path.ts';
import { readJson, readJsonOrEmpty } from '../project/json-file.ts';
import { isRecord, listOf } from '../workflow/values.ts';
import { AGENTS } from './agents/index.ts';
import { idForPath } from './run-paths.ts';

type Values = RunState['values'];

/** What a run's file says about where its values are. */
export interface ValueIndex {
  record: { id: string };
  /** The name of the file that holds each value, by the value's name. */
  valueFiles?: Record<string, string>;
  /** A run of format 1.4.0 has all its values in one file, and lists their names. One of 1.3.0 lists nothing. */
  valueNames?: string[];
}

/** A value that was read late turned out to be damaged. */
export class DamagedValueError extends Error {}

const idOf = ({ record }: ValueIndex): string => idForPath(record.id);
const singleFileOf = (run: ValueIndex): string => dataPath('runs', `${idOf(run)}.json`);

/**
 * The folder with the run's values. It is in the data folder, unless the run was first saved from inside an agent's
 * sandbox, which forbids that. It is then in the temporary folder. A folder that already exists is used again.
 */
function folderOf(run: ValueIndex): string {
  const usual = dataPath('runs', idOf(run));
  if (existsSync(usual)) return usual;
  const temporary = join(tmpdir(), `runsheet-values-${idOf(run)}`);
  const stats = lstatSync(temporary, { throwIfNoEntry: false });
  if (!stats) return AGENTS.some((agent) => agent.isSandboxed()) ? temporary : usual;
  // Other users can write in the temporary folder too, so a link or another user's folder there is not used.
  const isOwnFolder = stats.isDirectory() && stats.uid === process.getuid?.();
  return isOwnFolder ? temporary : usual;
}

/**
 * Reads a run's values, or returns undefined if one is missing. The results of a for-each's items are read only when
 * they are needed, and one that turns out to be missing then throws a `DamagedValueError`.
 */
export function readValues(run: ValueIndex): Values | undefined {
  // A run of an older format has no `valueFiles`.
  if (!run.valueFiles) return readSingleFile(run);
  const folder = folderOf(run);
  const files = new Set(existsSync(folder) ? readdirSync(folder) : []);
  // A file may hold many values, and is parsed only once.
  const contentsByFile = new Map<string, Values>();

  function read(name: string, file: string): unknown {
    const content = contentsByFile.get(file) ?? readJsonOrEmpty(join(folder, file));
    contentsByFile.set(file, content);
    return Object.hasOwn(content, name) ? content[name] : undefined;
  }

  function readOrThrow(name: string, file: string): unknown {
    const value = read(name, file);
    if (value === undefined) throw new DamagedValueError();
    return value;
  }

  const values: Values = {};
  for (const [name, file] of Object.entries(run.valueFiles)) {
    if (!files.has(file)) return undefined;
    values[name] = isItemResultName(name) ? new DeferredValue(() => readOrThrow(name, file)) : read(name, file);
    if (values[name] === undefined) return undefined;
  }
  return values;
}

/**
 * Reads the values of a run that was stored with format 1.3.0 or 1.4.0. Returns undefined if the file is damaged, or if
 * a value that the run lists is missing. A run that lists no values needs no file.
 */
function readSingleFile(run: ValueIndex): Values | undefined {
  const path = singleFileOf(run);
  const stored = existsSync(path) ? readJson(path) : {};
  if (!isRecord(stored)) return undefined;
  const isValueMissing = run.valueNames?.some((name) => !Object.hasOwn(stored, name));
  if (isValueMissing) return undefined;
  const values: Values = {};
  for (const [name, value] of Object.entries(stored)) {
    // That format kept the results of a for-each's items in one list.
    const forEachId = /^results-(.*)$/s.exec(name)?.[1];
    if (forEachId === undefined) {
      values[name] = value;
      continue;
    }
    for (const [item, result] of listOf(value).entries()) values[itemResultName(forEachId, item)] = result;
  }
  return values;
}

/** Writes the values that differ from `saved`, and returns the `valueFiles` for the run's file. */
export function writeChangedValues(run: ValueIndex, saved: Values, values: Values): Record<string, string> {
  const newFile = `${randomBytes(4).toString('hex')}.json`;
  const valueFiles: Record<string, string> = {};
  const changed: Values = {};
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined) continue;
    // The engine replaces a value and never changes it, so identity tells what is new.
    const isUnchanged = value === saved[name];
    const oldFile = isUnchanged ? run.valueFiles?.[name] : undefined;
    valueFiles[name] = oldFile ?? newFile;
    if (!oldFile) changed[name] = value;
  }
  if (Object.keys(changed).length > 0) writeData(join(folderOf(run), newFile), JSON.stringify(changed));
  return valueFiles;
}

/**
 * Deletes the value files that the run no longer lists. Call this only once the run's file is saved, since the earlier
 * version of that file still needs them.
 */
export function removeUnusedValues(run: ValueIndex): void {
  const folder = folderOf(run);
  const used = new Set(Object.values(run.valueFiles ?? {}));
  try {
    rmSync(singleFileOf(run), { force: true });
    if (used.size === 0) {
      rmSync(folder, { recursive: true, force: true });
      return;
    }
    for (const file of readdirSync(folder)) {
      if (!used.has(file)) rmSync(join(folder, file));
    }
  } catch {
    // The transition is already stored, so it must not be reported as failed. `pruneRuns` removes what is left.
  }
}

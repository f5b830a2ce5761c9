// Lists, moves and removes the files of runs.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { dataPath } from '../project/data-path.ts';
import { statsOf } from '../project/paths.ts';
import { readNote, writeNote } from './notes.ts';
import { runsFolders } from './places.ts';
import { runKeyOfFile } from './run-paths.ts';

const MAX_RUNS = 100;
const MONTH_MS = 30 * 86_400_000;

export function prepareRunsFolder(folder: string): void {
  mkdirSync(folder, { recursive: true });
  if (!readdirSync(folder).includes('.gitignore')) writeFileSync(join(folder, '.gitignore'), '*\n', { flag: 'a' });
}

interface RunFileInfo {
  path: string;
  changedAt: number;
  size: number;
}

function runFilesIn(folder: string): RunFileInfo[] {
  if (!statsOf(folder)?.isDirectory()) return [];
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (file) => file.isFile() && file.name.endsWith('.json'),
  );
  return files.flatMap(({ name }) => {
    // Another process may have moved or removed the file since the folder was listed.
    const stats = statsOf(join(folder, name));
    return stats ? [{ path: join(folder, name), changedAt: stats.mtimeMs, size: stats.size }] : [];
  });
}

/** The run files of the main worktree and of this one, the most recently changed first. */
export const storedRuns = (root: string): RunFileInfo[] =>
  runsFolders(root)
    .flatMap(runFilesIn)
    .sort((a, b) => b.changedAt - a.changedAt);

/** The paths of the runs of one export, the most recently changed first. */
export function runFilesNamed(root: string, name: string): string[] {
  const paths = storedRuns(root).map(({ path }) => path);
  return paths.filter((path) => basename(path).startsWith(`${name}.`));
}

/** Tells the file's session not to expect a run there, so that a missing file does not count as damage. */
function forgetRunFile(path: string): void {
  const key = runKeyOfFile(path);
  const note = key && readNote(key);
  if (key && note) writeNote(key, { ...note, hasRun: undefined });
}

/**
 * Moves a run's file. The old session's note is changed first, so that a crash in between does not look like damage.
 */
export function moveRunFile(from: string, to: string): void {
  forgetRunFile(from);
  renameSync(from, to);
}

/**
 * Deletes a run, but leaves an empty file, which `pruneRuns` removes after a month. If the session is still open, that
 * file stops its hooks from beginning a new run, which the guard would then enforce.
 */
export function dropRun(path: string): void {
  forgetRunFile(path);
  writeFileSync(path, '');
}

function isOlderThanMonth(path: string): boolean {
  const stats = statsOf(path);
  return stats !== undefined && Date.now() - stats.mtimeMs > MONTH_MS;
}

function pathsInDataFolder(folder: string): string[] {
  const names = existsSync(dataPath(folder)) ? readdirSync(dataPath(folder)) : [];
  return names.map((name) => dataPath(folder, name));
}

/** Makes room for one more run, and removes what old runs and sessions have left behind. */
export function pruneRuns(root: string): void {
  const newestFirst = storedRuns(root);
  // An empty file is what `dropRun` has left of a run.
  const droppedPaths = newestFirst.filter(({ size }) => size === 0).map(({ path }) => path);
  const runFiles = newestFirst.filter(({ size }) => size > 0);
  const surplus = runFiles.slice(MAX_RUNS - 1);
  try {
    for (const { path } of surplus) dropRun(path);
    const leftovers = [...droppedPaths, ...pathsInDataFolder('runs'), ...pathsInDataFolder('sessions')];
    for (const path of leftovers.filter(isOlderThanMonth)) rmSync(path, { recursive: true, force: true });
  } catch {
    // A sandbox may forbid it, and the next run outside one tidies up.
  }
}

import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { statsOf } from './paths.ts';
import { scenarioPaths } from './scenarios.ts';
import { isInFolder, jsonFilesIn, OLDER_FOLDER, WORKFLOWS_FOLDER } from './workflows/folder.ts';

const INTERVAL_MS = 250;

/**
 * Calls `onChange` whenever the result of `read` changes, until the returned function is called. A state that cannot be
 * read counts as undefined.
 * It polls, because file events are lost when git replaces a folder, and on network, container and WSL mounts.
 */
export function watchChanges<State>(
  read: () => State,
  onChange: (now: State | undefined, before: State | undefined) => void,
): () => void {
  let before = ifReadable(read);
  const timer = setInterval(() => {
    const now = ifReadable(read);
    if (!isDeepStrictEqual(now, before)) onChange(now, before);
    before = now;
  }, INTERVAL_MS).unref();
  return () => clearInterval(timer);
}

/** Reports each workflow file that appears, changes or goes. One that the file system renamed comes with its new path. */
export function watchWorkflows(
  root: string,
  onChange: (file: string, renamedTo?: string) => void,
  launchFile?: string,
): () => void {
  // A state that could not be read counts as having no files.
  function reportChanges(now: Stamps = new Map(), before: Stamps = new Map()): void {
    for (const file of new Set([...before.keys(), ...now.keys()])) {
      if (!isDeepStrictEqual(before.get(file), now.get(file))) onChange(file, newPathOf(file, before, now));
    }
  }
  return watchChanges(() => readStamps(root, workflowFiles(root, launchFile)), reportChanges);
}

/** If a workflow's file is gone and a new file has its identity, it was renamed. Returns that new file. */
function newPathOf(file: string, before: Stamps, now: Stamps): string | undefined {
  const identity = before.get(file)?.identity;
  const isGone = identity !== undefined && now.get(file) === undefined;
  if (!isGone || !isInFolder(file, WORKFLOWS_FOLDER)) return undefined;
  for (const [other, stamp] of now) {
    const isNew = before.get(other) === undefined && isInFolder(other, WORKFLOWS_FOLDER);
    if (isNew && stamp?.identity === identity) return other;
  }
  return undefined;
}

export const watchScenarios = (root: string, onChange: () => void): (() => void) =>
  watchChanges(() => readStamps(root, scenarioPaths(root)), onChange);

function workflowFiles(root: string, launchFile: string | undefined): string[] {
  const files = [WORKFLOWS_FOLDER, OLDER_FOLDER].flatMap((folder) => ifReadable(() => jsonFilesIn(root, folder)) ?? []);
  return launchFile ? [...files, launchFile] : files;
}

interface Stamp {
  /** A rename keeps these values, and a new file, even one with the same content, does not have them. */
  identity: string;
  /** A rename may change this time, so it is not a part of `identity`. */
  changedAt: number;
}

/** By file. A file that cannot be reached has no stamp. */
type Stamps = Map<string, Stamp | undefined>;

function stampOf(path: string): Stamp | undefined {
  const stats = statsOf(path);
  if (!stats) return undefined;
  return { identity: `${stats.ino} ${stats.size} ${stats.mtimeMs}`, changedAt: stats.ctimeMs };
}

function readStamps(root: string, files: string[]): Stamps {
  return new Map(files.map((file) => [file, stampOf(resolve(root, file))]));
}

function ifReadable<State>(read: () => State): State | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

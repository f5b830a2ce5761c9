// A sandboxed `runsheet step` can neither store a run nor reach a server, and the shell tool times out on a slow one.
// So it writes the report to a file. The agent's hook that runs next has neither limit, and submits the report. An idle
// `runsheet hook` loads this file, so keep its imports small.
import { appendFileSync, existsSync, lstatSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { foldersUpFrom, type RunKey, runName } from './run-paths.ts';

/**
 * The paths at which a relayed report may be left, in the order to try. The first is beside the run's file. The others
 * are in `folder` and its parents, outermost first, since a sandbox in a worktree may allow only those.
 */
export function relayPaths(key: RunKey, runFile: string, folder: string): string[] {
  const folders = [dirname(runFile), ...foldersUpFrom(folder).reverse()];
  return folders.map((one) => join(one, `.runsheet-${runName(key)}.relay`));
}

/** Appends the message to the first path that can be written. Returns false if there is none. */
export function leaveMessage(paths: string[], message: unknown): boolean {
  for (const path of paths) {
    try {
      appendFileSync(path, `${JSON.stringify(message)}\n`, { mode: 0o600 });
      return true;
    } catch {
      // A sandbox may forbid this path and allow the next.
    }
  }
  return false;
}

/** A parent folder such as /tmp may be writable by other users, so their files are ignored. */
function isOwnFile(path: string): boolean {
  const stats = existsSync(path) ? lstatSync(path) : undefined;
  return stats?.isFile() === true && stats.uid === (process.getuid?.() ?? stats.uid);
}

export const hasMessages = (paths: string[]): boolean => paths.some(isOwnFile);

/** Returns the messages as JSON texts, and leaves them where they are. */
export const readMessages = (paths: string[]): string[] =>
  paths.filter(isOwnFile).flatMap((path) => readFileSync(path, 'utf8').split('\n').filter(Boolean));

/** Removes the messages and returns them as JSON texts. If two hooks ask at once, only one gets them. */
export function takeMessages(paths: string[]): string[] {
  return paths.filter(isOwnFile).flatMap((path) => {
    // Only one process can rename the file. For any other, it is gone and the rename fails.
    const taken = `${path}.${process.pid}`;
    try {
      renameSync(path, taken);
    } catch {
      return [];
    }
    const text = readFileSync(taken, 'utf8');
    rmSync(taken);
    return text.split('\n').filter(Boolean);
  });
}

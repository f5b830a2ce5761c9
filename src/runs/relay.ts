// A sandboxed `runsheet step` can neither keep a run nor reach a server, and the shell tool cuts a slow one short.
// So it leaves what it has to say in a file, and the Claude hook that follows it, outside both limits, takes that.
// An idle `runsheet hook` loads this, so it imports next to no code.
import { appendFileSync, existsSync, lstatSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { foldersUpFrom, type RunKey, runName } from './run-paths.ts';

/** Beside the run, or else at the top of what the sandbox lets the agent write: in a worktree, that is all it may. */
export const relayPaths = (key: RunKey, runFile: string, folder: string): string[] =>
  [dirname(runFile), ...foldersUpFrom(folder).reverse()].map((one) => join(one, `.runsheet-${runName(key)}.relay`));

/** False if no path can be written. */
export function leaveMessage(paths: string[], message: unknown): boolean {
  return paths.some((path) => {
    try {
      appendFileSync(path, `${JSON.stringify(message)}\n`, { mode: 0o600 });
      return true;
    } catch {
      return false;
    }
  });
}

/** A folder on the way, such as /tmp, may be open to other users. */
function isOwnFile(path: string): boolean {
  const stats = existsSync(path) ? lstatSync(path) : undefined;
  return stats?.isFile() === true && stats.uid === (process.getuid?.() ?? stats.uid);
}

export const hasMessages = (paths: string[]): boolean => paths.some(isOwnFile);

/** Each as JSON text. Of two hooks that ask at once, one gets them. */
export function takeMessages(paths: string[]): string[] {
  return paths.filter(isOwnFile).flatMap((path) => {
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

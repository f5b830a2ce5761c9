// The one atomic write. An idle `runsheet hook` loads this, so it imports none of our other code.
import { chmodSync, existsSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const TEMPORARY = /^\.(\d+)-[0-9a-f]{12}\.tmp$/;
const LONGEST_WRITE_MS = 60_000;
const clearedFolders = new Set<string>();

function hasEnded(pid: number): boolean {
  try {
    // Signal 0 does nothing, but throws if there is no such process.
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Removes the temporary files of writers that were killed. A process looks once in each folder. */
export function clearLeftovers(folder: string): void {
  if (clearedFolders.has(folder)) return;
  clearedFolders.add(folder);
  try {
    for (const name of readdirSync(folder)) {
      const pid = TEMPORARY.exec(name)?.[1];
      if (!pid) continue;
      const path = join(folder, name);
      const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
      // A killed writer's id may now belong to another process, so a file older than any write is removed as well.
      if (age > LONGEST_WRITE_MS || hasEnded(Number(pid))) rmSync(path, { force: true });
    }
  } catch {
    // A failed clean-up can be ignored. The next write to this folder reports what is wrong with it.
  }
}

/**
 * Writes a file wholly or not at all. `lastCheck` runs just before the new content takes the file's place, and may
 * throw to leave the file as it is.
 */
export function replaceFile(path: string, content: string | Uint8Array, mode?: number, lastCheck?: () => void): void {
  clearLeftovers(dirname(path));
  // These are the twelve random hex digits that `TEMPORARY` expects.
  const suffix = Math.floor(Math.random() * 16 ** 12)
    .toString(16)
    .padStart(12, '0');
  const temporary = join(dirname(path), `.${process.pid}-${suffix}.tmp`);
  const modeToSet = mode ?? statSync(path, { throwIfNoEntry: false })?.mode;
  try {
    // Not write-file-atomic: it treats a short write on a full disk as success, and keeps the truncated file.
    writeFileSync(temporary, content, { flag: 'wx', mode: modeToSet, flush: true });
    // The umask may have changed the mode of the new file.
    if (modeToSet !== undefined) chmodSync(temporary, modeToSet);
    lastCheck?.();
    renameSync(temporary, path);
  } finally {
    if (existsSync(temporary)) rmSync(temporary);
  }
}

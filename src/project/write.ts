import { randomBytes } from 'node:crypto';
import { chmodSync, constants, existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { access, mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UserError } from '../workflow/errors.ts';
import { resolveInside, statsOf } from './paths.ts';

const NO_PERMISSION = 'the file or its folder is read-only. Give yourself permission to write there.';
const FILE_IN_THE_WAY = 'a file stands where one of its folders should be. Move that file away.';
const CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full. Free some space.',
  EDQUOT: 'your disk quota is used up. Free some space.',
  EFBIG: 'the system allows no file this large. Raise the limit on file size.',
  EACCES: NO_PERMISSION,
  EPERM: NO_PERMISSION,
  EROFS: 'the disk is read-only. Mount it for writing, or move the project.',
  EBUSY: 'another program holds the file. Close it there.',
  EISDIR: 'a folder has that name. Move the folder away.',
  ENOTDIR: FILE_IN_THE_WAY,
  EEXIST: FILE_IN_THE_WAY,
  ENAMETOOLONG: 'the name is too long. Choose a shorter one.',
};

/** What the system refused, as an error that names the cause and the remedy. Any other error comes back as it is. */
export function explainWriteFailure(error: unknown, path: string): unknown {
  const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''];
  return cause ? new UserError('failed', `${path} could not be written: ${cause}`) : error;
}

// Release 1.3.0 left the process id out.
const TEMPORARY = /^\.(?:(\d+)-)?[0-9a-f]{12}\.tmp$/;
const LONGEST_WRITE_MS = 60_000;
const clearedFolders = new Set<string>();

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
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
      const [isTemporary, pid] = TEMPORARY.exec(name) ?? [];
      if (!isTemporary) continue;
      const age = Date.now() - (statsOf(join(folder, name))?.mtimeMs ?? 0);
      if (age > LONGEST_WRITE_MS || (pid && hasEnded(Number(pid)))) rmSync(join(folder, name), { force: true });
    }
  } catch {
    // Tidying is no reason to fail. A write to this folder will say what is wrong with it.
  }
}

/**
 * Writes a file wholly or not at all. `lastCheck` runs just before the new content takes the file's place, and may
 * throw to leave the file as it is.
 */
export function replaceFile(path: string, content: string | Uint8Array, mode?: number, lastCheck?: () => void): void {
  clearLeftovers(dirname(path));
  const temporary = join(dirname(path), `.${process.pid}-${randomBytes(6).toString('hex')}.tmp`);
  const kept = mode ?? statsOf(path)?.mode;
  try {
    // Not write-file-atomic: it takes the short write of a full disk for success, and puts the stump in place.
    writeFileSync(temporary, content, { flag: 'wx', mode: kept, flush: true });
    // The umask has a say in the mode of a new file.
    if (kept !== undefined) chmodSync(temporary, kept);
    lastCheck?.();
    renameSync(temporary, path);
  } finally {
    if (existsSync(temporary)) rmSync(temporary);
  }
}

/** `replaceFile` for a file under `root`. It makes the folders, spares a read-only file, and explains a failure. */
export async function writeInside(
  root: string,
  path: string,
  content: string | Uint8Array,
  lastCheck?: () => void,
): Promise<void> {
  const target = resolveInside(root, path);
  try {
    await mkdir(dirname(target), { recursive: true });
    if (existsSync(target)) await access(target, constants.W_OK);
    replaceFile(target, content, undefined, lastCheck);
  } catch (error) {
    throw explainWriteFailure(error, path);
  }
}

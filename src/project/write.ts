import { randomBytes } from 'node:crypto';
import { constants, renameSync } from 'node:fs';
import { access, mkdir, open, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { UserError } from '../workflow/errors.ts';
import { resolveInside } from './paths.ts';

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

/**
 * Writes a file under `root`, with its folders, wholly or not at all.
 * `lastCheck` runs just before the new content takes the file's place, and may throw to leave the file as it is.
 */
export async function writeInside(
  root: string,
  path: string,
  content: string | Uint8Array,
  lastCheck?: () => void,
): Promise<void> {
  const target = resolveInside(root, path);
  const temporary = join(dirname(target), `.${randomBytes(6).toString('hex')}.tmp`);
  try {
    await mkdir(dirname(target), { recursive: true });
    const before = await stat(target).catch(() => undefined);
    if (before) await access(target, constants.W_OK);
    // Not write-file-atomic: it takes the short write of a full disk for success, and puts the stump in place.
    const file = await open(temporary, 'wx');
    try {
      if (before) await file.chmod(before.mode);
      await file.writeFile(content);
      await file.sync();
    } finally {
      await file.close();
    }
    lastCheck?.();
    renameSync(temporary, target);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw explainWriteFailure(error, path);
  }
}

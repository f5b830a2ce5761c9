import { constants, existsSync } from 'node:fs';
import { access, mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { UserError } from '../workflow/errors.ts';
import { resolveInside } from './paths.ts';
import { replaceFile } from './replace-file.ts';

const NO_PERMISSION = 'the file or its folder is read-only. Give yourself permission to write there.';
const FILE_IN_THE_WAY = 'a file is where one of its folders should be. Move that file away.';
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

/** Turns a file system error into one that names the cause and the remedy. Any other error is returned unchanged. */
export function explainWriteFailure(error: unknown, path: string): unknown {
  const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ''];
  return cause ? new UserError('failed', `${path} could not be written: ${cause}`) : error;
}

/** `replaceFile` for a file under `root`. It makes the folders, refuses a read-only file, and explains a failure. */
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

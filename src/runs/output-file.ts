import { readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { realFolder, statsOf } from '../project/paths.ts';
import { UserError } from '../workflow/errors.ts';

const MAX_MEGABYTES = 5;

/** A path with a hidden part does not count, since files such as `.env` hold secrets. */
function isVisibleIn(folder: string, path: string): boolean {
  const inside = relative(realFolder(folder), path);
  return !isAbsolute(inside) && !inside.split(sep).some((part) => part.startsWith('.'));
}

/** PowerShell 5 writes UTF-16. The decoder drops a byte-order mark. */
function decode(bytes: Buffer): string {
  const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
  return new TextDecoder(isUtf16 ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes);
}

/** Reads a step's result from a file. `folder` is where the agent is, and `project` is the top of its working copy. */
export function readOutputFile(typed: string, folder: string, project: string): string {
  const refusal = (cause: string): UserError => new UserError('invalid', `--output-file ${typed} ${cause}`);
  const stats = statsOf(resolve(folder, typed));
  if (!stats?.isFile()) throw refusal('is not a file. Write the result there first.');
  const path = realpathSync(resolve(folder, typed));
  // `runsheet step` needs no permission, so it must not read just any file. `/tmp` is listed because `tmpdir()` may be
  // another folder, as on macOS.
  const allowedFolders = [project, tmpdir(), '/tmp'];
  if (!allowedFolders.some((allowed) => isVisibleIn(allowed, path))) {
    throw refusal('must be in the project or the temporary folder, and not hidden. Write the result there.');
  }
  if (stats.size > MAX_MEGABYTES * 1e6) throw refusal(`is larger than ${MAX_MEGABYTES} MB. Give a shorter result.`);
  const bytes = readFileSync(path);
  try {
    return decode(bytes).replaceAll('\r\n', '\n').trimEnd();
  } catch {
    throw refusal('is not text. Save it as UTF-8.');
  }
}

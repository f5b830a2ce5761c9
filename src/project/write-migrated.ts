import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { messageOf, UserError } from '../workflow/errors.ts';

const OLDER_FOLDER = /[\\/]\.vscode[\\/]workflows[\\/]/i;

/** Writes a converted workflow, anywhere but among the originals. */
export async function writeMigrated(path: string, text: string): Promise<void> {
  if ([resolve(path), throughLinks(resolve(path))].some((target) => OLDER_FOLDER.test(target))) {
    throw new UserError(
      'invalid',
      `${path} is in .vscode/workflows, which Runsheet never writes. Use -o .runsheet/workflows/${basename(path)}.`,
    );
  }
  if (existsSync(path) && !statSync(path).isFile()) {
    throw new UserError(
      'invalid',
      `${path} is not a plain file. Give -o the name of a file, or leave it out to print.`,
    );
  }
  try {
    mkdirSync(dirname(path), { recursive: true });
    await writeFileAtomic(path, text);
  } catch (error) {
    throw new UserError('failed', `${path} cannot be written (${messageOf(error)}). Choose another place with -o.`);
  }
}

function throughLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(throughLinks(dirname(path)), basename(path));
}

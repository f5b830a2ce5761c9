import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { UserError } from '../workflow/errors.ts';
import { writeInside } from './write.ts';

const OLDER_FOLDER = /[\\/]\.vscode[\\/]workflows[\\/]/i;

export function isAmongOriginals(path: string): boolean {
  return OLDER_FOLDER.test(resolve(path)) || OLDER_FOLDER.test(throughLinks(resolve(path)));
}

/** Writes a converted workflow, anywhere but among the originals. */
export async function writeMigrated(path: string, text: string): Promise<void> {
  const target = throughLinks(resolve(path));
  if (isAmongOriginals(path)) {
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
  await writeInside(parse(target).root, target, text);
}

function throughLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(throughLinks(dirname(path)), basename(path));
}

import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { UserError } from '../../workflow/errors.ts';
import { writeInside } from '../write.ts';
import { WORKFLOWS_FOLDER } from './folder.ts';
import { keepInTrash } from './trash.ts';

const IN_OLDER_FOLDER = /[\\/]\.vscode[\\/]workflows[\\/]/i;

export function isAmongOriginals(path: string): boolean {
  return IN_OLDER_FOLDER.test(resolve(path)) || IN_OLDER_FOLDER.test(throughLinks(resolve(path)));
}

/**
 * Writes a converted workflow, anywhere but among the originals. An earlier conversion may have been edited since, so
 * a project's workflow that this replaces is kept in its trash. Gives that copy's path.
 */
export async function writeMigrated(path: string, text: string): Promise<string | undefined> {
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
  const root = resolve(target, '../../..');
  const before = dirname(target) === join(root, WORKFLOWS_FOLDER) && existsSync(target) && readFileSync(target);
  const backup = before && before.toString() !== text ? await keepInTrash(root, basename(target), before) : undefined;
  await writeInside(parse(target).root, target, text);
  return backup;
}

function throughLinks(path: string): string {
  if (existsSync(path)) return realpathSync(path);
  return dirname(path) === path ? path : join(throughLinks(dirname(path)), basename(path));
}

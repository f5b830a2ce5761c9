import { join } from 'node:path';
import { commandName } from '../../export/file-names.ts';
import { readWorkflow } from '../../import/index.ts';
import { freeStem } from '../../storage/names.ts';
import { UserError } from '../../workflow/errors.ts';
import { readBytes } from '../read.ts';
import { filesIn, stemOf, WORKFLOWS_FOLDER } from './folder.ts';

/** The workflow's name. A file that cannot be read goes by its own. */
export function nameIn(path: string): string {
  try {
    const bytes = readBytes(path);
    return plainName(bytes) ?? readWorkflow(bytes, { fileName: path }).workflow.name;
  } catch {
    return stemOf(path);
  }
}

/** Much quicker than reading the whole workflow, and enough for a file that Runsheet wrote. */
function plainName(bytes: Buffer): string | undefined {
  try {
    const { name } = JSON.parse(bytes.toString());
    return typeof name === 'string' ? name : undefined;
  } catch {
    return undefined;
  }
}

const filesBut = (root: string, own?: string): string[] =>
  filesIn(root, WORKFLOWS_FOLDER).filter((file) => file !== own);

/** The file of a workflow other than `own` that would be exported under the same command as one called `name`. */
export function namesakeOf(root: string, name: string, own?: string): string | undefined {
  return filesBut(root, own).find((file) => commandName(nameIn(join(root, file))) === commandName(name));
}

export function assertNameIsFree(root: string, name: string, own: string, kind: UserError['kind']): void {
  const other = namesakeOf(root, name, own);
  if (other)
    throw new UserError(kind, `The workflow in ${other} is already called "${name}". Choose a different name.`);
}

/** `freeStem` in the project's folder, where the workflow in `own` does not count. */
export function freeFile(root: string, name: string, own?: string): { file: string; suffix?: string } {
  const others = filesBut(root, own).map((file) => ({ stem: stemOf(file), name: nameIn(join(root, file)) }));
  const { stem, suffix } = freeStem(name, others);
  return { file: `${WORKFLOWS_FOLDER}/${stem}.json`, suffix };
}

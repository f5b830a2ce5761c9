import { join } from 'node:path';
import { commandName } from '../../export/file-names.ts';
import { readWorkflow } from '../../import/index.ts';
import { UserError } from '../../workflow/errors.ts';
import { nameClaimer, toName } from '../../workflow/names.ts';
import { readBytes } from '../read.ts';
import { filesIn, stemOf, WORKFLOWS_FOLDER } from './folder.ts';

// At four bytes a character, this leaves room for a number within the usual 255 bytes.
const MAX_STEM_CHARACTERS = 56;
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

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

/**
 * A file for a workflow called `name` that is valid on every system, where no workflow but `own` has that file or name.
 * `suffix` is the number that it took to be distinct, such as `-2`, in place of any number that the name ended in.
 */
export function freeFile(root: string, name: string, own?: string): { file: string; suffix?: string } {
  const cut = [...toName(name.normalize(), 'workflow')].slice(0, MAX_STEM_CHARACTERS).join('');
  const stem = RESERVED_ON_WINDOWS.test(cut) ? `${cut}-workflow` : cut;
  const others = filesBut(root, own);
  const commands = new Set(others.map((file) => commandName(nameIn(join(root, file)))));
  // macOS and Windows do not tell names apart by case, and a project moves between systems.
  const claim = nameClaimer(others.map((file) => stemOf(file).normalize().toLowerCase()));
  for (;;) {
    const claimed = claim(stem.toLowerCase());
    const suffix = claimed === stem.toLowerCase() ? undefined : claimed.slice(claimed.lastIndexOf('-'));
    const file = `${WORKFLOWS_FOLDER}/${withSuffix(stem, suffix)}.json`;
    if (!commands.has(commandName(withSuffix(name, suffix)))) return { file, suffix };
  }
}

export function withSuffix(name: string, suffix: string | undefined): string {
  return suffix ? name.replace(/-\d{1,4}$/, '') + suffix : name;
}

import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { UserError } from '../../workflow/errors.ts';
import { nameClaimer, toName } from '../../workflow/names.ts';
import { resolveInside } from '../paths.ts';

export const WORKFLOWS_FOLDER = '.runsheet/workflows';
/** Listed and opened, never written. */
export const OLDER_FOLDER = '.vscode/workflows';

// At four bytes a character, this leaves room for a number within the usual 255 bytes.
const MAX_STEM_CHARACTERS = 56;
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

const isWorkflowFileName = (name: string): boolean => /^[^./\\][^/\\]*\.json$/i.test(name);

/** `file` is relative to the project, with forward slashes, here and throughout the store. */
export function isInFolder(file: string, folder: string): boolean {
  return file.startsWith(`${folder}/`) && isWorkflowFileName(file.slice(folder.length + 1));
}

export function assertSavable(file: string): void {
  if (isInFolder(file, WORKFLOWS_FOLDER)) return;
  throw new UserError('invalid', `Runsheet changes only the workflows in ${WORKFLOWS_FOLDER}/. Import ${file} first.`);
}

export function filesIn(root: string, folder: string): string[] {
  try {
    const names = readdirSync(resolveInside(root, folder)).filter(isWorkflowFileName);
    return names.sort().map((name) => `${folder}/${name}`);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return [];
    if (code === 'EACCES') throw new UserError('failed', `${folder} cannot be read. Give yourself permission.`);
    throw error;
  }
}

export const stemOf = (file: string): string => basename(file).replace(/\.json$/i, '');

/**
 * A file for a workflow called `name` that is valid on every system and that no workflow but `own` has.
 * `suffix` is the number that it took to be distinct, such as `-2`, in place of any number that the name ended in.
 */
export function freeFile(root: string, name: string, own?: string): { file: string; suffix?: string } {
  const cut = [...toName(name.normalize(), 'workflow')].slice(0, MAX_STEM_CHARACTERS).join('');
  const stem = RESERVED_ON_WINDOWS.test(cut) ? `${cut}-workflow` : cut;
  // macOS and Windows do not tell names apart by case, and a project moves between systems.
  const others = filesIn(root, WORKFLOWS_FOLDER).filter((file) => file !== own);
  const claimed = nameClaimer(others.map((file) => stemOf(file).normalize().toLowerCase()))(stem.toLowerCase());
  const suffix = claimed === stem.toLowerCase() ? undefined : claimed.slice(claimed.lastIndexOf('-'));
  return { file: `${WORKFLOWS_FOLDER}/${withSuffix(stem, suffix)}.json`, suffix };
}

export function withSuffix(name: string, suffix: string | undefined): string {
  return suffix ? name.replace(/-\d{1,4}$/, '') + suffix : name;
}

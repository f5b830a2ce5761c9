import { readdirSync } from 'node:fs';
import { UserError } from '../../workflow/errors.ts';
import { resolveInside } from '../paths.ts';

export const WORKFLOWS_FOLDER = '.runsheet/workflows';
export const TRASH_FOLDER = '.runsheet/trash';
/** CC Workflow Studio's folder. Runsheet lists and opens its files, and never writes them. */
export const OLDER_FOLDER = '.vscode/workflows';

const isWorkflowFileName = (name: string): boolean => /^[^./\\][^/\\]*\.json$/i.test(name);

/** `file` is relative to the project, with forward slashes, here and throughout the store. */
export function isInFolder(file: string, folder: string): boolean {
  return file.startsWith(`${folder}/`) && isWorkflowFileName(file.slice(folder.length + 1));
}

export function assertSavable(file: string): void {
  if (isInFolder(file, WORKFLOWS_FOLDER)) return;
  throw new UserError('invalid', `Runsheet changes only the workflows in ${WORKFLOWS_FOLDER}/. Import ${file} first.`);
}

/** Lists the folder's `.json` files that are not hidden, by their paths from `root`. A missing folder has none. */
export function jsonFilesIn(root: string, folder: string): string[] {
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

/** The project's workflow files, and then those of CC Workflow Studio. */
export const workflowFilesIn = (root: string): string[] =>
  [WORKFLOWS_FOLDER, OLDER_FOLDER].flatMap((folder) => jsonFilesIn(root, folder));

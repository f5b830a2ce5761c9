import { existsSync, lstatSync, renameSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { UserError } from '../../workflow/errors.ts';
import { newId } from '../../workflow/names.ts';
import { resolveInside } from '../paths.ts';
import { explainWriteFailure, writeInside } from '../write.ts';
import { assertSavable, freeFile, stemOf, WORKFLOWS_FOLDER } from './folder.ts';

const TRASH_FOLDER = '.runsheet/trash';

/** Enough to undo a delete. */
export interface DeletedWorkflow {
  file: string;
  trashId: string;
}

const prepareTrash = (root: string): Promise<void> => writeInside(root, `${TRASH_FOLDER}/.gitignore`, '*\n');

/** Keeps content that is about to be replaced, and gives its path. */
export async function keepInTrash(root: string, name: string, content: Uint8Array): Promise<string> {
  const path = `${TRASH_FOLDER}/${newId('replaced')}/${name}`;
  await prepareTrash(root);
  await writeInside(root, path, content);
  return path;
}

/** Moves the file, readable or not, to a folder that git ignores. */
export async function deleteWorkflow(root: string, file: string): Promise<DeletedWorkflow> {
  assertSavable(file);
  const path = join(resolveInside(root, WORKFLOWS_FOLDER), basename(file));
  if (!lstatSync(path, { throwIfNoEntry: false })) {
    throw new UserError('notFound', `${file} is already gone. Reload the list.`);
  }
  const trashId = newId('deleted');
  const trash = resolveInside(root, `${TRASH_FOLDER}/${trashId}`);
  await prepareTrash(root);
  try {
    await mkdir(trash);
    renameSync(path, join(trash, basename(file)));
  } catch (error) {
    throw explainWriteFailure(error, file);
  }
  return { file, trashId };
}

/** Puts the same bytes back, under a new name if another file has taken the old one. Returns the file. */
export async function restoreWorkflow(root: string, { file, trashId }: DeletedWorkflow): Promise<string> {
  assertSavable(file);
  const trashed = join(resolveInside(root, `${TRASH_FOLDER}/${trashId}`), basename(file));
  if (!/^[\w-]+$/.test(trashId) || !lstatSync(trashed, { throwIfNoEntry: false })) {
    throw new UserError('notFound', `${file} is no longer in ${TRASH_FOLDER}/. Restore it from git.`);
  }
  try {
    await mkdir(resolveInside(root, WORKFLOWS_FOLDER), { recursive: true });
    const target = existsSync(join(root, file)) ? freeFile(root, stemOf(file)).file : file;
    renameSync(trashed, join(root, target));
    return target;
  } catch (error) {
    throw explainWriteFailure(error, file);
  }
}

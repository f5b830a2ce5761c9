import { resolve } from 'node:path';
import type { ReadResult } from '../../import/index.ts';
import { UserError } from '../../workflow/errors.ts';
import { newId } from '../../workflow/names.ts';
import { shortDigest } from '../digest.ts';
import { resolveInside } from '../paths.ts';
import { loadWorkflowFile } from '../read.ts';
import { freeFile, isInFolder, OLDER_FOLDER, WORKFLOWS_FOLDER } from './folder.ts';
import { type CreatedWorkflow, createWorkflow, type FileVersion, moveWorkflow, saveWorkflow } from './save.ts';

export interface StoredWorkflow extends ReadResult, FileVersion {
  /** False for a file outside the workflows folder, which can only be saved as a copy. */
  savable: boolean;
}

/** Where a readable workflow is. `launchFile` alone may be outside the two workflow folders. */
export function locateWorkflow(root: string, file: string, launchFile?: string): string {
  if (isInFolder(file, WORKFLOWS_FOLDER) || isInFolder(file, OLDER_FOLDER)) return resolveInside(root, file);
  if (file === launchFile) return resolve(root, file);
  throw new UserError('invalid', `${file} is not a .json file in ${WORKFLOWS_FOLDER}/ or ${OLDER_FOLDER}/. Import it.`);
}

export function openWorkflow(root: string, file: string, launchFile?: string): StoredWorkflow {
  const path = locateWorkflow(root, file, launchFile);
  try {
    const { bytes, ...read } = loadWorkflowFile(path);
    return { ...read, file, revision: shortDigest(bytes), savable: isInFolder(file, WORKFLOWS_FOLDER) };
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.kind, error.message.split(path).join(file)) : error;
  }
}

/** Changes the workflow's name and its file's name together. */
export async function renameWorkflow(root: string, file: string, name: string): Promise<FileVersion> {
  const { workflow, revision } = openWorkflow(root, file);
  assertNameIsFree(root, name, file);
  const saved = await saveWorkflow(root, file, { ...workflow, name, updatedAt: new Date().toISOString() }, revision);
  return { ...saved, file: moveWorkflow(root, file, name) };
}

function assertNameIsFree(root: string, name: string, own: string): void {
  if (!name.trim()) throw new UserError('invalid', 'A workflow needs a name. Type one.');
  const { file, suffix } = freeFile(root, name, own);
  // A name with no letter or digit falls back to a numbered file, which is no clash of names.
  if (suffix && file !== own && /[\p{L}\p{N}]/u.test(name)) {
    throw new UserError('conflict', `Another workflow is already called "${name}". Choose a different name.`);
  }
}

export function duplicateWorkflow(root: string, file: string, launchFile?: string): Promise<CreatedWorkflow> {
  const { workflow } = openWorkflow(root, file, launchFile);
  const now = new Date().toISOString();
  const name = `${workflow.name.replace(/-copy(-\d+)?$/, '')}-copy`;
  return createWorkflow(root, { ...workflow, id: newId('workflow'), name, createdAt: now, updatedAt: now });
}

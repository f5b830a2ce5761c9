import { dirname } from 'node:path';
import { withoutOriginal } from '../../storage/names.ts';
import { addTo, type CreatedWorkflow, type FileVersion, type SaveRequest, saveIn } from '../../storage/workflows.ts';
import type { Workflow } from '../../workflow/document.ts';
import { assertWorkflow } from '../../workflow/shape.ts';
import { withFolderLock } from '../lock.ts';
import { resolveInside } from '../paths.ts';
import { writeIfUnchanged } from './file.ts';
import { assertSavable, WORKFLOWS_FOLDER } from './folder.ts';
import { DiskStorage } from './storage.ts';

/** Names are unique in the whole folder, so one lock covers all of its workflows. A failure names `subject`. */
export function withWorkflowsLock<Result>(root: string, subject: string, work: () => Promise<Result>): Promise<Result> {
  return withFolderLock(resolveInside(root, WORKFLOWS_FOLDER), subject, work);
}

/**
 * Replaces a workflow, unless the file is no longer the `baseRevision` that the caller read: that is a conflict.
 * A new name must be free. With `rename`, the file then takes that name too.
 */
export async function saveWorkflow(
  root: string,
  file: string,
  workflow: Workflow,
  baseRevision: string,
  renames: Pick<SaveRequest, 'rename' | 'renamedVariables'> = {},
): Promise<FileVersion> {
  assertSavable(file);
  assertWorkflow(workflow);
  return withWorkflowsLock(root, file, () =>
    saveIn(new DiskStorage(root), { file, workflow, baseRevision, ...renames }),
  );
}

/**
 * Replaces a file that the user named, in any folder under `root`, unless it is no longer `baseRevision`. Unlike
 * `saveWorkflow`, it does not check the workflow's name or update its scenarios.
 */
export async function replaceWorkflow(
  root: string,
  file: string,
  workflow: Workflow,
  baseRevision: string,
): Promise<FileVersion> {
  assertWorkflow(workflow);
  const folder = dirname(resolveInside(root, file));
  return withFolderLock(folder, file, () => writeIfUnchanged(root, file, workflow, baseRevision));
}

/** Adds a workflow to the project. With `copiedFrom`, it is the project's copy of that original from now on. */
export async function createWorkflow(root: string, content: Workflow, copiedFrom?: string): Promise<CreatedWorkflow> {
  assertWorkflow(content);
  const workflow = copiedFrom === undefined ? withoutOriginal(content) : { ...content, copiedFrom };
  return withWorkflowsLock(root, WORKFLOWS_FOLDER, () => addTo(new DiskStorage(root), workflow));
}

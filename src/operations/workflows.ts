import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { shortDigest } from '../project/digest.ts';
import { clearLeftovers } from '../project/replace-file.ts';
import { copyScenarios } from '../project/scenarios.ts';
import { restoreWithheld } from '../project/withheld.ts';
import { type EditableFile, openForEditing } from '../project/workflows/edit.ts';
import { assertSavable, WORKFLOWS_FOLDER } from '../project/workflows/folder.ts';
import { copyAmong, listWorkflows } from '../project/workflows/list.ts';
import { readMoves, recordMove } from '../project/workflows/moves.ts';
import { locateWorkflow, openWorkflow, type StoredWorkflow } from '../project/workflows/open.ts';
import { createWorkflow, saveWorkflow, withWorkflowsLock } from '../project/workflows/save.ts';
import { DiskStorage } from '../project/workflows/storage.ts';
import { findSecrets } from '../secrets/find.ts';
import { type FileLocation, fileLocationOf } from '../storage/moves.ts';
import {
  type CreatedWorkflow,
  type DeletedWorkflow,
  deleteIn,
  duplicateIn,
  type FileVersion,
  renameIn,
  restoreIn,
  type SaveRequest,
} from '../storage/workflows.ts';
import type { Workflow } from '../workflow/document.ts';
import { withAutoLayout } from '../workflow/edits/auto-layout.ts';
import { blankWorkflow } from '../workflow/edits/flow.ts';
import { UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';
import { knownSecrets, withholdSecrets } from './secrets.ts';

export function saveDocument(
  root: string,
  { file, workflow, baseRevision, rename, renamedVariables }: SaveRequest,
): Promise<FileVersion> {
  return saveWorkflow(root, file, withholdSecrets(root, workflow), baseRevision, { rename, renamedVariables });
}

/** Returns undefined for a file that cannot be read, or that is too large to be a workflow. */
export async function revisionOf(root: string, file: string, launchFile?: string): Promise<string | undefined> {
  const path = locateWorkflow(root, file, launchFile);
  try {
    const { size } = await stat(path);
    if (size > MAX_FILE_BYTES) return undefined;
    return shortDigest(await readFile(path));
  } catch {
    return undefined;
  }
}

export const findMovedFile = (root: string, file: string, since: string): FileLocation =>
  fileLocationOf(readMoves(root), file, since);

/** Records a rename that the watcher saw, such as one by `git mv`, unless Runsheet made it and has recorded it. */
export function noteRename(root: string, from: string, to: string): Promise<void> {
  return withWorkflowsLock(root, to, async () => {
    // Only the latest move that involves these files counts, because a file may be renamed back and forth.
    // Another file's move into `from` is ignored, because taking the old name does not undo this rename.
    const isRelated = (move: { from: string; to: string }): boolean =>
      move.from === from || move.from === to || move.to === to;
    const latest = readMoves(root).findLast(isRelated);
    const isRecorded = latest?.from === from && latest.to === to;
    if (!isRecorded) await recordMove(root, from, to);
  });
}

/** Adds a workflow. With `copyOf`, it is the project's copy of that original from now on. */
export function createDocument(root: string, workflow: Workflow, copyOf?: string): Promise<CreatedWorkflow> {
  return createWorkflow(root, withholdSecrets(root, workflow), copyOf);
}

/** Adds a workflow that is blank, or that has the content and the scenarios of `original`. */
export async function createNamedWorkflow(
  root: string,
  { name, description }: { name: string; description?: string },
  original?: StoredWorkflow,
): Promise<CreatedWorkflow> {
  const blank = blankWorkflow(name, new Date().toISOString());
  const content = original?.workflow ?? withAutoLayout(blank);
  const created = await createDocument(root, {
    ...content,
    id: blank.id,
    name,
    description: description ?? content.description,
    createdAt: blank.createdAt,
    updatedAt: blank.updatedAt,
  });
  if (original) await copyScenarios(root, original.file, created.file);
  return created;
}

/** Removes the temporary files that a killed save left in the workflows folder. */
export function clearInterruptedSaves(root: string): void {
  clearLeftovers(join(root, WORKFLOWS_FOLDER));
}

/**
 * Opens a workflow for the editor. If the file cannot be saved, `copy` names the project's copy of it, so that editing
 * can continue there.
 */
export function openDocument(root: string, file: string, launchFile?: string): StoredWorkflow {
  const inFile = openWorkflow(root, file, launchFile);
  // The editor shows a secret that was kept out of the file, so that its author can deal with it.
  const stored = { ...inFile, workflow: restoreWithheld(inFile.workflow) };
  return stored.savable ? stored : { ...stored, copy: copyAmong(listWorkflows(root), file) };
}

export async function renameWorkflow(root: string, file: string, name: string): Promise<FileVersion> {
  assertSavable(file);
  const [secret] = findSecrets(name, { known: knownSecrets(root) });
  if (secret)
    throw new UserError('invalid', `That name looks like ${secret.kind}, and would go into git. Choose another.`);
  return withWorkflowsLock(root, file, () => renameIn(new DiskStorage(root), file, name));
}

export function duplicateWorkflow(root: string, file: string, launchFile?: string): Promise<CreatedWorkflow> {
  return withWorkflowsLock(root, file, () =>
    duplicateIn(new DiskStorage(root, launchFile), file, (copy) => withholdSecrets(root, copy)),
  );
}

export async function deleteWorkflow(root: string, file: string): Promise<DeletedWorkflow> {
  assertSavable(file);
  return withWorkflowsLock(root, file, () => deleteIn(new DiskStorage(root), file));
}

/** Returns the file that the workflow is now in. */
export async function restoreWorkflow(root: string, deleted: DeletedWorkflow): Promise<string> {
  assertSavable(deleted.file);
  return withWorkflowsLock(root, deleted.file, () => restoreIn(new DiskStorage(root), deleted));
}

/** Opens a workflow that the user named on the command line. What is saved holds no secret. */
export function openToChange(root: string, path: string): EditableFile {
  const editable = openForEditing(root, path);
  return {
    ...editable,
    // `pull` compares these texts with an edited export, which holds the secret itself and not the file's mark for it.
    workflow: restoreWithheld(editable.workflow),
    save: (workflow) => editable.save(withholdSecrets(root, workflow)),
  };
}

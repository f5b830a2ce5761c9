import { readFile, stat } from 'node:fs/promises';
import { shortDigest } from '../project/digest.ts';
import { copyScenarios } from '../project/scenarios.ts';
import { copyAmong, listWorkflows, numberedCopyId } from '../project/workflows/list.ts';
import { assertNameIsFree } from '../project/workflows/names.ts';
import { locateWorkflow, openWorkflow, type StoredWorkflow } from '../project/workflows/open.ts';
import { type CreatedWorkflow, createWorkflow, type FileVersion, saveWorkflow } from '../project/workflows/save.ts';
import { duplicateOf } from '../storage/names.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';

export interface SaveRequest {
  file: string;
  workflow: Workflow;
  baseRevision: string;
  /** The workflow's name has changed, so give the file that name too. */
  rename?: boolean;
}

export function saveDocument(
  root: string,
  { file, workflow, baseRevision, rename }: SaveRequest,
): Promise<FileVersion> {
  return saveWorkflow(root, file, workflow, baseRevision, rename);
}

/** A file that cannot be read has none. */
export async function revisionOf(root: string, file: string, launchFile?: string): Promise<string | undefined> {
  const path = locateWorkflow(root, file, launchFile);
  const bytes = await stat(path)
    .then(({ size }) => (size > MAX_FILE_BYTES ? undefined : readFile(path)))
    .catch(() => undefined);
  return bytes && shortDigest(bytes);
}

/** Changes the workflow's name and its file's name together. */
export async function renameWorkflow(root: string, file: string, name: string): Promise<FileVersion> {
  const { workflow, revision } = openWorkflow(root, file);
  if (!name.trim()) throw new UserError('invalid', 'A workflow needs a name. Type one.');
  assertNameIsFree(root, name, file, 'conflict');
  return saveDocument(root, { file, workflow: { ...workflow, name }, baseRevision: revision, rename: true });
}

/** Adds a workflow. One that is `copyOf` an original is known again as its copy, even if it gets a number. */
export function createDocument(root: string, workflow: Workflow, copyOf?: string): Promise<CreatedWorkflow> {
  return createWorkflow(root, workflow, copyOf && numberedCopyId(copyOf));
}

/** An original comes with the file of its `copy`, if it has one, so that editing goes on there. */
export function openDocument(root: string, file: string, launchFile?: string): StoredWorkflow {
  const stored = openWorkflow(root, file, launchFile);
  return stored.savable ? stored : { ...stored, copy: copyAmong(listWorkflows(root), file, stored.workflow) };
}

export async function duplicateWorkflow(root: string, file: string, launchFile?: string): Promise<CreatedWorkflow> {
  const copy = await createWorkflow(root, duplicateOf(openWorkflow(root, file, launchFile).workflow));
  await copyScenarios(root, file, copy.file);
  return copy;
}

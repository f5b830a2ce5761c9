import { readFile, stat } from 'node:fs/promises';
import { type ReadResult, readWorkflow } from '../import/index.ts';
import { shortDigest } from '../project/digest.ts';
import { freeFile } from '../project/workflows/folder.ts';
import { locateWorkflow, openWorkflow } from '../project/workflows/open.ts';
import {
  type CreatedWorkflow,
  createWorkflow,
  type FileVersion,
  moveWorkflow,
  saveWorkflow,
} from '../project/workflows/save.ts';
import type { Workflow } from '../workflow/document.ts';
import { stamped } from '../workflow/edits/flow.ts';
import { UserError } from '../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';
import { newId } from '../workflow/names.ts';

export interface SaveRequest {
  file: string;
  workflow: Workflow;
  baseRevision: string;
  /** The workflow's name has changed, so give the file that name too. */
  rename?: boolean;
}

export type ImportedWorkflow = ReadResult & CreatedWorkflow;

export async function saveDocument(
  root: string,
  { file, workflow, baseRevision, rename }: SaveRequest,
): Promise<FileVersion> {
  const saved = await saveWorkflow(root, file, workflow, baseRevision);
  return rename ? { ...saved, file: moveWorkflow(root, file, workflow.name) } : saved;
}

export async function importWorkflow(root: string, bytes: Uint8Array, fileName?: string): Promise<ImportedWorkflow> {
  const read = readWorkflow(bytes, { fileName });
  return { ...read, ...(await createWorkflow(root, read.workflow)) };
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
  assertNameIsFree(root, name, file);
  return saveDocument(root, { file, workflow: stamped({ ...workflow, name }), baseRevision: revision, rename: true });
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

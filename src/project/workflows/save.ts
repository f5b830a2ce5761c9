import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { serializeWorkflow, type Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { countNodes } from '../../workflow/flows.ts';
import { MAX_FILE_BYTES, MAX_NESTING, MAX_NODES } from '../../workflow/limits.ts';
import { newId } from '../../workflow/names.ts';
import { assertWorkflow } from '../../workflow/shape.ts';
import { nestsDeeper } from '../../workflow/values.ts';
import { shortDigest } from '../digest.ts';
import { resolveInside } from '../paths.ts';
import { explainWriteFailure, writeInside } from '../write.ts';
import { assertSavable, freeFile, WORKFLOWS_FOLDER, withSuffix } from './folder.ts';

export interface FileVersion {
  file: string;
  /** A hash of the file's bytes. */
  revision: string;
}

export interface CreatedWorkflow extends FileVersion {
  workflow: Workflow;
}

/** Replaces a workflow, unless the file is no longer the `baseRevision` that the caller read: that is a conflict. */
export async function saveWorkflow(
  root: string,
  file: string,
  workflow: Workflow,
  baseRevision: string,
): Promise<FileVersion> {
  assertSavable(file);
  return replaceWorkflow(root, file, workflow, baseRevision);
}

/** `saveWorkflow` for a file that the user named, in any folder under `root`. */
export async function replaceWorkflow(
  root: string,
  file: string,
  workflow: Workflow,
  baseRevision: string,
): Promise<FileVersion> {
  const path = resolveInside(root, file);
  function readUnchanged(): Buffer {
    const bytes = existsSync(path) ? readFileSync(path) : undefined;
    if (bytes && shortDigest(bytes) === baseRevision) return bytes;
    const change = bytes ? 'has changed' : 'was moved or deleted';
    throw new UserError('conflict', `${file} ${change} since it was read, so nothing was written. Read it again.`);
  }
  let lineEnd: string;
  try {
    lineEnd = readUnchanged().includes('\r\n') ? '\r\n' : '\n';
  } catch (error) {
    throw explainWriteFailure(error, file);
  }
  const text = fileText(workflow, lineEnd);
  await writeInside(root, file, text, readUnchanged);
  return { file, revision: shortDigest(text) };
}

/** Adds a workflow to the project. Where its name is taken it gets a number, and an id of its own. */
export async function createWorkflow(
  root: string,
  wanted: Workflow,
  idIfNumbered = newId('workflow'),
): Promise<CreatedWorkflow> {
  assertWorkflow(wanted);
  const { file, suffix } = freeFile(root, wanted.name);
  const workflow = suffix ? { ...wanted, id: idIfNumbered, name: withSuffix(wanted.name, suffix) } : wanted;
  const text = fileText(workflow, '\n');
  const taken = new Error('Another writer took the name meanwhile.');
  try {
    await writeInside(root, file, text, () => {
      if (freeFile(root, wanted.name).file !== file) throw taken;
    });
  } catch (error) {
    if (error === taken) return createWorkflow(root, wanted, idIfNumbered);
    throw error;
  }
  return { file, revision: shortDigest(text), workflow };
}

/** Moves a workflow's file to the one that suits `name`, and returns that. The content is not touched. */
export function moveWorkflow(root: string, file: string, name: string): string {
  assertSavable(file);
  resolveInside(root, WORKFLOWS_FOLDER);
  const target = freeFile(root, name, file).file;
  try {
    renameSync(join(root, file), join(root, target));
  } catch (error) {
    throw explainWriteFailure(error, target);
  }
  return target;
}

/** Refuses what could not be opened again. */
function fileText(workflow: Workflow, lineEnd: string): string {
  assertWorkflow(workflow);
  if (countNodes(workflow) > MAX_NODES) throw overLimit('10,000 nodes', 'Split it into smaller ones');
  if (nestsDeeper(workflow, MAX_NESTING)) throw overLimit('100 levels of nesting', 'Flatten its deepest value');
  const text = serializeWorkflow(workflow).replaceAll('\n', lineEnd);
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) throw overLimit('20 MB a file', 'Split it into smaller ones');
  return text;
}

function overLimit(limit: string, remedy: string): UserError {
  return new UserError('invalid', `The workflow is over the limit of ${limit}, so it was not saved. ${remedy}.`);
}

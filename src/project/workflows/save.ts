import { existsSync, readFileSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { commandName } from '../../export/file-names.ts';
import { decodeText } from '../../import/decode.ts';
import { textToStore, withinFileSize } from '../../storage/limits.ts';
import { numbered } from '../../storage/names.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { assertWorkflow } from '../../workflow/shape.ts';
import { shortDigest } from '../digest.ts';
import { withFolderLock } from '../lock.ts';
import { resolveInside } from '../paths.ts';
import { carryingRenames, moveScenarios, scenariosAt } from '../scenarios.ts';
import { writeInside } from '../write.ts';
import { assertSavable, WORKFLOWS_FOLDER } from './folder.ts';
import { assertNameIsFree, freeFile, nameIn } from './names.ts';

export interface FileVersion {
  file: string;
  /** A hash of the file's bytes. */
  revision: string;
}

export interface CreatedWorkflow extends FileVersion {
  workflow: Workflow;
}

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
  rename = false,
): Promise<FileVersion> {
  assertSavable(file);
  assertWorkflow(workflow);
  return withWorkflowsLock(root, file, async () => {
    const write = (): Promise<FileVersion> =>
      writeIfUnchanged(root, file, workflow, baseRevision, () => {
        // Two that git has given one name can still be edited.
        const isNewName = commandName(nameIn(join(root, file))) !== commandName(workflow.name);
        if (isNewName) assertNameIsFree(root, workflow.name, file, 'failed');
      });
    const saved = await carryingRenames(root, file, workflow, write);
    return rename ? { ...saved, file: moveWorkflow(root, file, workflow.name) } : saved;
  });
}

/** `saveWorkflow` for a file that the user named, in any folder under `root`. */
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

async function writeIfUnchanged(
  root: string,
  file: string,
  workflow: Workflow,
  baseRevision: string,
  check?: () => void,
): Promise<FileVersion> {
  const path = resolveInside(root, file);
  function readUnchanged(): Buffer {
    const bytes = existsSync(path) ? readFileSync(path) : undefined;
    if (bytes && shortDigest(bytes) === baseRevision) return bytes;
    const change = bytes ? 'has changed' : 'was moved or deleted';
    throw new UserError('conflict', `${file} ${change} since it was read, so nothing was written. Read it again.`);
  }
  const text = fileText(workflow, readUnchanged());
  check?.();
  // Git and text editors do not take our lock, so the file is read once more at the last moment.
  await writeInside(root, file, text, readUnchanged);
  return { file, revision: shortDigest(text) };
}

/** Adds a workflow to the project. Where its name is taken it gets a number, and an id of its own. */
export async function createWorkflow(root: string, wanted: Workflow, idIfNumbered?: string): Promise<CreatedWorkflow> {
  assertWorkflow(wanted);
  return withWorkflowsLock(root, WORKFLOWS_FOLDER, () => addWorkflow(root, wanted, idIfNumbered));
}

/** `createWorkflow` for a caller that holds the lock. */
export async function addWorkflow(root: string, wanted: Workflow, idIfNumbered?: string): Promise<CreatedWorkflow> {
  const { file, suffix } = freeFile(root, wanted.name);
  const workflow = numbered(wanted, suffix, idIfNumbered);
  const text = fileText(workflow);
  await writeInside(root, file, text);
  return { file, revision: shortDigest(text), workflow };
}

/** Moves a workflow's file to the one that suits `name`, with its scenarios, and returns that. The content is not touched. */
function moveWorkflow(root: string, file: string, name: string): string {
  const target = freeFile(root, name, file).file;
  const scenarios = target === file ? undefined : scenariosAt(root, file);
  renameSync(join(root, file), join(root, target));
  moveScenarios(root, scenarios, target);
  return target;
}

/** With the indentation, line ends and byte-order mark of the file that it replaces. It refuses what could not be opened again. */
export function fileText(workflow: Workflow, replaced?: Buffer): string {
  const old = replaced ? decodeText(replaced) : '';
  const indent = /^([ \t]{1,8})"/m.exec(old)?.[1] ?? '  ';
  const lines = textToStore(workflow).replace(/(?<=\n) +/g, (spaces) => indent.repeat(spaces.length / 2));
  const text = old.includes('\r\n') ? lines.replaceAll('\n', '\r\n') : lines;
  return withinFileSize(replaced?.toString('utf8', 0, 3) === '\uFEFF' ? `\uFEFF${text}` : text);
}

// The rules for adding, renaming, duplicating and trashing workflows, for both the disk and the browser's storage.

import { commandName } from '../export/file-names.ts';
import type { Workflow } from '../workflow/document.ts';
import { type InterfaceRenames, interfaceRenames, isCallTo, withCallsUpdated } from '../workflow/edits/callers.ts';
import { UserError } from '../workflow/errors.ts';
import type { VariableRename } from '../workflow/identity.ts';
import { unlessEmpty } from '../workflow/values.ts';
import { duplicateOf, freeStem, numbered, stemOf } from './names.ts';

export interface FileVersion {
  file: string;
  /** It changes whenever the file's content does. */
  revision: string;
}

export interface CreatedWorkflow extends FileVersion {
  workflow: Workflow;
}

/** Enough to undo a delete. */
export interface DeletedWorkflow {
  file: string;
  trashId: string;
  /** The names of the workflows that call it, if there are any. */
  callers?: string[];
}

/** A place that keeps workflows. Whoever calls the functions below has locked it. */
export interface WorkflowStorage {
  files(): string[];
  /** The file that has this name before `.json`. It need not exist. */
  fileWithStem(stem: string): string;
  /** The name of the workflow in a file. */
  nameOf(file: string): string;
  revisionOf(file: string): string | undefined;
  read(file: string): Promise<{ workflow: Workflow; revision: string }>;
  add(file: string, workflow: Workflow): Promise<FileVersion>;
  replace(request: SaveRequest): Promise<FileVersion>;
  /** Moves a workflow and its scenarios, and records the move. */
  move(from: string, to: string): Promise<void>;
  copyScenarios(from: string, to: string): Promise<void>;
  /** Moves a workflow and its scenarios to the trash, records that, and returns its id there. */
  moveToTrash(file: string): Promise<string>;
  isInTrash(deleted: DeletedWorkflow): boolean;
  /** Returns undefined for a file that cannot be read. */
  readTrashed(deleted: DeletedWorkflow): Promise<Workflow | undefined>;
  /** Brings a workflow and its scenarios back. The content stays as it is, unless a `replacement` is given. */
  takeFromTrash(deleted: DeletedWorkflow, file: string, replacement?: Workflow): Promise<void>;
}

export interface SaveRequest {
  file: string;
  workflow: Workflow;
  /** The revision that the caller read. If the file has changed since, the save is a conflict. */
  baseRevision: string;
  /** The workflow's name has changed, so give the file that name too. */
  rename?: boolean;
  /** The inputs and result fields that were renamed since `baseRevision`. The scenarios take their new names. */
  renamedVariables?: VariableRename[];
}

/** The file of a workflow, other than `ownFile`, that is exported under the same command as one called `name`. */
export function fileWithSameName(storage: WorkflowStorage, name: string, ownFile?: string): string | undefined {
  const command = commandName(name);
  return storage.files().find((file) => file !== ownFile && commandName(storage.nameOf(file)) === command);
}

function assertNameIsFree(storage: WorkflowStorage, name: string, ownFile: string): void {
  const other = fileWithSameName(storage, name, ownFile);
  if (other) {
    throw new UserError('failed', `The workflow in ${other} is already called "${name}". Choose a different name.`);
  }
}

/** A file for a workflow called `name`, and the number that it needed to be distinct. `ownFile` does not count. */
function freeFile(storage: WorkflowStorage, name: string, ownFile?: string): { file: string; suffix: string } {
  const otherFiles = storage.files().filter((file) => file !== ownFile);
  const others = otherFiles.map((file) => ({ stem: stemOf(file), name: storage.nameOf(file) }));
  const { stem, suffix } = freeStem(name, others);
  return { file: storage.fileWithStem(stem), suffix };
}

/** Adds a workflow. If its name is taken, it gets a number. */
export async function addTo(storage: WorkflowStorage, wanted: Workflow): Promise<CreatedWorkflow> {
  const { file, suffix } = freeFile(storage, wanted.name);
  const workflow = numbered(wanted, suffix);
  return { ...(await storage.add(file, workflow)), workflow };
}

export function assertUnchanged(file: string, revision: string | undefined, baseRevision: string): void {
  if (revision === baseRevision) return;
  const change = revision === undefined ? 'was moved or deleted' : 'has changed';
  throw new UserError('conflict', `${file} ${change} since it was read, so nothing was written. Read it again.`);
}

export async function saveIn(storage: WorkflowStorage, request: SaveRequest): Promise<FileVersion> {
  const { file, workflow, baseRevision, rename } = request;
  assertUnchanged(file, storage.revisionOf(file), baseRevision);
  // Only a new name is checked, so that two workflows that a merge has given one name can still be edited.
  const isNewName = commandName(storage.nameOf(file)) !== commandName(workflow.name);
  if (isNewName) assertNameIsFree(storage, workflow.name, file);

  const { revision } = await storage.replace(request);
  const target = rename ? freeFile(storage, workflow.name, file).file : file;
  if (target !== file) await storage.move(file, target);
  await updateCallers(storage, file, target, interfaceRenames(request.renamedVariables));
  return { file: target, revision };
}

/** Returns undefined for a file that cannot be read. */
function readIfValid(storage: WorkflowStorage, file: string): Promise<CreatedWorkflow | undefined> {
  return storage.read(file).then(
    (read) => ({ ...read, file }),
    (error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      return undefined;
    },
  );
}

/**
 * The other workflows that call the one in `file`. If it has just been moved, their calls still name `file`, and
 * `currentFile` is where it is now.
 */
async function callersOf(storage: WorkflowStorage, file: string, currentFile = file): Promise<CreatedWorkflow[]> {
  const others = storage.files().filter((other) => other !== currentFile);
  const workflows = await Promise.all(others.map((other) => readIfValid(storage, other)));
  const readable = workflows.filter((one) => one !== undefined);
  return readable.filter(({ workflow }) => workflow.nodes.some((node) => isCallTo(node, stemOf(file))));
}

/** Makes the callers of a workflow follow its move from one file to another, and its renamed inputs and results. */
async function updateCallers(
  storage: WorkflowStorage,
  from: string,
  to: string,
  renames: InterfaceRenames,
): Promise<void> {
  if (from === to && renames.inputs.size + renames.results.size === 0) return;
  for (const { file, workflow, revision } of await callersOf(storage, from, to)) {
    const updated = withCallsUpdated(workflow, stemOf(from), stemOf(to), renames);
    if (updated !== workflow) await storage.replace({ file, workflow: updated, baseRevision: revision });
  }
}

/** Changes a workflow's name and its file's name together. */
export async function renameIn(storage: WorkflowStorage, file: string, typedName: string): Promise<FileVersion> {
  const name = typedName.trim();
  if (!name) throw new UserError('invalid', 'A workflow needs a name. Type one.');
  const { workflow, revision } = await storage.read(file);
  assertNameIsFree(storage, name, file);
  return saveIn(storage, { file, workflow: { ...workflow, name }, baseRevision: revision, rename: true });
}

/** `prepare` may change the copy before it is stored. */
export async function duplicateIn(
  storage: WorkflowStorage,
  file: string,
  prepare = (copy: Workflow): Workflow => copy,
): Promise<CreatedWorkflow> {
  const { workflow } = await storage.read(file);
  const copy = await addTo(storage, prepare(duplicateOf(workflow)));
  await storage.copyScenarios(file, copy.file);
  return copy;
}

export async function deleteIn(storage: WorkflowStorage, file: string): Promise<DeletedWorkflow> {
  if (!storage.files().includes(file)) throw new UserError('notFound', `${file} is already gone. Reload the list.`);
  const callers = (await callersOf(storage, file)).map(({ workflow }) => workflow.name);
  return { file, trashId: await storage.moveToTrash(file), callers: unlessEmpty(callers) };
}

/** Puts a workflow back as it was, or with a number if another has taken its name. Returns its file. */
export async function restoreIn(storage: WorkflowStorage, deleted: DeletedWorkflow): Promise<string> {
  if (!storage.isInTrash(deleted)) {
    throw new UserError('notFound', `${deleted.file} is no longer in the trash. Reload the list.`);
  }
  const workflow = await storage.readTrashed(deleted);
  // A file that cannot be read gives no workflow, and so has no name that could be taken.
  if (workflow && fileWithSameName(storage, workflow.name)) {
    const { file, suffix } = freeFile(storage, workflow.name);
    await storage.takeFromTrash(deleted, file, numbered(workflow, suffix));
    return file;
  }
  // The name is free, but another workflow may have taken the file. Then only the file gets a number.
  // Case is ignored, because macOS and Windows do not tell file names apart by it.
  const isFileTaken = storage.files().some((file) => file.toLowerCase() === deleted.file.toLowerCase());
  const file = isFileTaken ? freeFile(storage, stemOf(deleted.file)).file : deleted.file;
  await storage.takeFromTrash(deleted, file);
  return file;
}

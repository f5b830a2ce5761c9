import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { splitConflict } from '../changes/markers.ts';
import { mergeWorkflows, type Side, type Versions } from '../changes/merge.ts';
import { decodeText } from '../import/decode.ts';
import { readWorkflow } from '../import/index.ts';
import { shortDigest } from '../project/digest.ts';
import { commitOf, fileAt, namesAt, namesInHistory, namesOfSides } from '../project/git.ts';
import { isOnPath, projectPath } from '../project/paths.ts';
import { readBytes } from '../project/read.ts';
import { findProject } from '../project/root.ts';
import { isInFolder, WORKFLOWS_FOLDER } from '../project/workflows/folder.ts';
import { earlierFilesOf } from '../project/workflows/moves.ts';
import { type CalledWorkflows, collectCalled } from '../workflow/calls/called.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { isSame } from '../workflow/three-way.ts';

/** Reads a workflow at a git revision, even under an earlier file name. Returns undefined if it did not exist then. */
export function workflowAt(file: string, revision: string): Workflow | undefined {
  const path = resolve(file);
  const folder = dirname(path);
  const commit = commitOf(folder, revision);
  const committed = new Set(namesAt(folder, commit));
  const name = committed.has(basename(path)) ? basename(path) : earlierNamesOf(path).find((old) => committed.has(old));
  if (name === undefined) return undefined;
  const bytes = fileAt(join(folder, name), commit);
  if (!bytes)
    throw new UserError(
      'failed',
      `git could not read ${name} at ${revision}. Check the filter that .gitattributes gives it.`,
    );
  return readWorkflow(bytes, { fileName: `${file} at ${revision}` }).workflow;
}

/** Reads the workflows that `workflow` called at a git revision. */
export function calledAt(root: string, workflow: Workflow | undefined, revision: string): CalledWorkflows {
  if (!workflow) return {};
  return collectCalled(workflow, (name) => {
    const file = `${WORKFLOWS_FOLDER}/${name}.json`;
    // An empty result says that there was no such workflow.
    if (!isInFolder(file, WORKFLOWS_FOLDER)) return {};
    try {
      return workflowAt(join(root, file), revision) ?? {};
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { cause: error.message };
    }
  });
}

/** The names from which Runsheet or git has seen a file renamed, the latest first. */
function earlierNamesOf(path: string): string[] {
  const folder = dirname(path);
  const root = findProject(folder);
  const inProject = projectPath(root, resolve(path));
  const moved = earlierFilesOf(root, inProject).map((file) => basename(file));
  const inGit = [basename(path), ...moved].flatMap((name) => namesInHistory(folder, name));
  // Git also follows a copy back to its original. A name that still exists is thus another workflow, and is left out.
  return [...moved, ...inGit].filter((name) => !existsSync(join(folder, name)));
}

/** Undefined if there is no source, or it cannot be read. */
export function workflowIn(source: Uint8Array | string | undefined): Workflow | undefined {
  try {
    return source === undefined ? undefined : readWorkflow(source).workflow;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export interface UnfinishedMerge extends Versions {
  revision: string;
  titles: Record<Side, string>;
  /** The file may have been edited since git wrote it, and those edits could not be added to the sides. */
  mayLackHandEdits?: boolean;
}

/** The versions on each side of the conflict markers. Each side also holds whatever git merged by itself. */
function versionsBetweenMarkers(bytes: Buffer | undefined): Versions | undefined {
  const texts = bytes && splitConflict(decodeText(bytes));
  const ours = workflowIn(texts?.ours);
  const theirs = workflowIn(texts?.theirs);
  if (!ours || !theirs) return undefined;
  return { base: workflowIn(texts?.base), ours, theirs };
}

/** Adds to both sides what the user has changed in the marked file, such as a conflict that is already resolved. */
function withHandEdits(staged: Versions, path: string, bytes: Buffer): Versions & { mayLackHandEdits?: boolean } {
  // AUTO_MERGE is what git itself wrote, markers included.
  const written = fileAt(path, 'AUTO_MERGE');
  if (written?.equals(bytes)) return staged;
  const before = versionsBetweenMarkers(written);
  const after = versionsBetweenMarkers(bytes);
  if (!before || !after) return { ...staged, mayLackHandEdits: true };
  // The user's edits are the changes from `before` to `after`. A three-way merge adds them to the staged side.
  const edited = (side: Side): Workflow =>
    mergeWorkflows({ base: before[side], ours: after[side], theirs: staged[side] }).workflow;
  return { base: staged.base, ours: edited('ours'), theirs: edited('theirs') };
}

/**
 * For a file in which git left only our side: returns the sides, with the `edited` file as ours. Returns undefined if
 * git left something else, or if the file already has all of their changes.
 */
function versionsIfOnlyOurs(staged: Versions, edited: Workflow, path: string, ourBytes: Buffer): Versions | undefined {
  if (!fileAt(path, 'AUTO_MERGE')?.equals(ourBytes)) return undefined;
  const versions = { ...staged, ours: edited };
  const { workflow, conflicts } = mergeWorkflows(versions);
  const hasTheirChanges = conflicts.length === 0 && isSame(workflow, edited);
  return hasTheirChanges ? undefined : versions;
}

/** The sides that are still to be merged. Undefined if the user has resolved the file. */
function unmergedVersions(staged: Versions, path: string, bytes: Buffer, ourBytes: Buffer): Versions | undefined {
  // The file is exactly our side, so nothing has been merged into it yet.
  if (ourBytes.equals(bytes)) return staged;
  // A file that cannot be read as a workflow is taken to have conflict markers still.
  const edited = workflowIn(bytes);
  return edited ? versionsIfOnlyOurs(staged, edited, path, ourBytes) : withHandEdits(staged, path, bytes);
}

/** The two sides of a file that has conflict markers, or that git left as only our side. Both must be readable. */
export function conflictIn(path: string): UnfinishedMerge | undefined {
  const bytes = readBytes(path);
  const revision = shortDigest(bytes);
  // During a merge, git's index holds the base as `:1`, our side as `:2` and their side as `:3`.
  const ourBytes = isOnPath('git') ? fileAt(path, ':2') : undefined;
  const ours = workflowIn(ourBytes);
  const theirs = ours && workflowIn(fileAt(path, ':3'));
  if (!ourBytes || !ours || !theirs) {
    // The index no longer has the sides once the markers have been added or committed.
    const marked = versionsBetweenMarkers(bytes);
    return marked && { ...marked, revision, titles: { ours: 'Ours', theirs: 'Theirs' } };
  }
  const staged = { base: workflowIn(fileAt(path, ':1')), ours, theirs };
  const versions = unmergedVersions(staged, path, bytes, ourBytes);
  if (!versions) return undefined;
  const names = namesOfSides(dirname(path));
  return {
    ...versions,
    revision,
    titles: { ours: names.ours ?? 'Ours', theirs: names.theirs ?? 'Theirs' },
  };
}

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

/** In `CalledWorkflows`, an entry with no `cause` means that the file does not exist. */
const MISSING_FILE = {};

/** Reads the workflows that `workflow` called at a git revision. */
export function calledAt(root: string, workflow: Workflow | undefined, revision: string): CalledWorkflows {
  if (!workflow) return {};
  return collectCalled(workflow, (name) => {
    const file = `${WORKFLOWS_FOLDER}/${name}.json`;
    // The name comes from a step, and one such as `../other` would lead out of the folder.
    if (!isInFolder(file, WORKFLOWS_FOLDER)) return MISSING_FILE;
    try {
      return workflowAt(join(root, file), revision) ?? MISSING_FILE;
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

/** Returns undefined if there is no source, or if it cannot be read as a workflow. */
export function workflowIn(source: Uint8Array | string | undefined): Workflow | undefined {
  try {
    return source === undefined ? undefined : readWorkflow(source).workflow;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

interface UnfinishedMerge extends Versions {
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

/** The file as git's merge wrote it, markers included, before the user changed anything. */
const fileAsGitMergedIt = (path: string): Buffer | undefined => fileAt(path, 'AUTO_MERGE');

/** Adds to both sides what the user has changed in a file with conflict markers, such as one resolved conflict. */
function withHandEdits(staged: Versions, path: string, bytes: Buffer): Versions & { mayLackHandEdits?: boolean } {
  const writtenByGit = fileAsGitMergedIt(path);
  if (writtenByGit?.equals(bytes)) return staged;
  const beforeEdits = versionsBetweenMarkers(writtenByGit);
  const afterEdits = versionsBetweenMarkers(bytes);
  if (!beforeEdits || !afterEdits) return { ...staged, mayLackHandEdits: true };
  // A three-way merge applies the changes between those two versions to the staged side.
  const withEdits = (side: Side): Workflow =>
    mergeWorkflows({ base: beforeEdits[side], ours: afterEdits[side], theirs: staged[side] }).workflow;
  return { base: staged.base, ours: withEdits('ours'), theirs: withEdits('theirs') };
}

/**
 * Git leaves only our side in a file, with no markers, if it merges the file as binary or cannot start the merge driver.
 * For such a file, this returns the sides with `edited` as ours. It returns undefined for any other file, and once the
 * file holds all the changes of the other branch.
 */
function versionsIfGitLeftOnlyOurs(
  staged: Versions,
  edited: Workflow,
  path: string,
  bytesOnOurBranch: Buffer,
): Versions | undefined {
  const gitLeftOnlyOurs = fileAsGitMergedIt(path)?.equals(bytesOnOurBranch);
  if (!gitLeftOnlyOurs) return undefined;
  const versions = { ...staged, ours: edited };
  const { workflow, conflicts } = mergeWorkflows(versions);
  const isOtherBranchIncluded = conflicts.length === 0 && isSame(workflow, edited);
  return isOtherBranchIncluded ? undefined : versions;
}

/** What git's index holds for a file while its merge is unfinished. */
interface StagedMerge {
  staged: Versions;
  /** `staged.ours` as it is stored. */
  ourBytes: Buffer;
}

/** Returns undefined unless the index holds both sides, and both can be read. */
function readStagedMerge(path: string): StagedMerge | undefined {
  if (!isOnPath('git')) return undefined;
  // During a merge, git's index holds the base as `:1`, our side as `:2` and their side as `:3`.
  const ourBytes = fileAt(path, ':2');
  const ours = workflowIn(ourBytes);
  if (!ourBytes || !ours) return undefined;
  const theirs = workflowIn(fileAt(path, ':3'));
  if (!theirs) return undefined;
  const base = workflowIn(fileAt(path, ':1'));
  return { staged: { base, ours, theirs }, ourBytes };
}

/** The sides that are still to be merged into the file's `currentBytes`. Undefined if the user has resolved the file. */
function unmergedVersions({ staged, ourBytes }: StagedMerge, path: string, currentBytes: Buffer): Versions | undefined {
  // The file is exactly our side, so nothing has been merged into it yet.
  if (ourBytes.equals(currentBytes)) return staged;
  const edited = workflowIn(currentBytes);
  // A file that cannot be read as a workflow is taken to have conflict markers still.
  if (!edited) return withHandEdits(staged, path, currentBytes);
  // The user may have edited a file in which git left only our side. Their side would then still be missing.
  return versionsIfGitLeftOnlyOurs(staged, edited, path, ourBytes);
}

/** The two sides of a file's unfinished merge. Returns undefined if there is none, or if a side cannot be read. */
export function conflictIn(path: string): UnfinishedMerge | undefined {
  const bytes = readBytes(path);
  const revision = shortDigest(bytes);
  const stagedMerge = readStagedMerge(path);
  if (!stagedMerge) {
    // The index no longer has the sides once the markers have been added or committed.
    const marked = versionsBetweenMarkers(bytes);
    return marked && { ...marked, revision, titles: { ours: 'Ours', theirs: 'Theirs' } };
  }
  const versions = unmergedVersions(stagedMerge, path, bytes);
  if (!versions) return undefined;
  const { ours = 'Ours', theirs = 'Theirs' } = namesOfSides(dirname(path));
  return { ...versions, revision, titles: { ours, theirs } };
}

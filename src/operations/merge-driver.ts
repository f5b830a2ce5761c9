import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { markConflicts } from '../changes/mark-conflicts.ts';
import { splitConflict } from '../changes/markers.ts';
import { type Merge, mergeWorkflows, type Versions } from '../changes/merge.ts';
import { decodeText } from '../import/decode.ts';
import { readWorkflow } from '../import/index.ts';
import { assertRepository, filterOf, git } from '../project/git.ts';
import { isOnPath } from '../project/paths.ts';
import { readBytes } from '../project/read.ts';
import { replaceFile } from '../project/replace-file.ts';
import { findProject } from '../project/root.ts';
import { fileText } from '../project/workflows/file.ts';
import { WORKFLOWS_FOLDER } from '../project/workflows/folder.ts';
import { validateWithCalled } from '../project/workflows/problems.ts';
import { writeInside } from '../project/write.ts';
import { mapContent } from '../secrets/json.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import type { Problem } from '../workflow/problem.ts';
import { isSame, type Sides } from '../workflow/three-way.ts';
import { hiderOfSecretsIn } from './secrets.ts';
import { workflowIn } from './versions.ts';

export interface DriverOptions {
  markerSize?: number;
  /** The file's path in the repository, by which git picks its filter. */
  path?: string;
}

/** git runs a driver at the top of the repository, and the project may be in a folder below that. */
const projectOf = (path: string | undefined): string => findProject(resolve(dirname(path ?? '.')));

/**
 * The errors that neither side had by itself, such as when one removed an input that the other began to use. git has
 * not written the other merged files yet, so the called workflows are those of our side.
 */
function errorsOfMerge(root: string, merged: Workflow, sides: Workflow[]): Problem[] {
  const problemsOf = (workflow: Workflow): Problem[] => validateWithCalled(root, workflow);
  const keyOf = ({ code, flowId, nodeId, hookId }: Problem): string => JSON.stringify([code, flowId, nodeId, hookId]);
  const known = new Set(sides.flatMap(problemsOf).map(keyOf));
  return problemsOf(merged).filter((problem) => problem.severity === 'error' && !known.has(keyOf(problem)));
}

/** Either of two common ancestors will do as the base, if both lead to the same merge. Otherwise this throws. */
function eitherAncestorIfSameMerge(ancestorTexts: [string, string], branches: Versions): Workflow {
  const [first, second] = ancestorTexts.map(workflowIn);
  const mergedFrom = (base: Workflow): Merge => mergeWorkflows({ ...branches, base });
  if (first && second && isSame(mergedFrom(first), mergedFrom(second))) return first;
  throw new UserError('conflict', 'The branches have two common versions, and these lead to different results.');
}

function readVersions(files: Sides<Buffer>): Versions {
  const read = (bytes: Buffer, side: string): Workflow => readWorkflow(bytes, { fileName: `The ${side}` }).workflow;
  const sides = { ours: read(files.ours, 'version on our side'), theirs: read(files.theirs, 'version on their side') };
  // Git gives an empty base for a file that both sides added.
  if (files.base.length === 0) return sides;
  // If the branches have two common ancestors, git merges those into the base, which may leave conflict markers in it.
  const ancestors = splitConflict(decodeText(files.base));
  if (!ancestors) return { ...sides, base: read(files.base, 'common version') };
  return { ...sides, base: eitherAncestorIfSameMerge([ancestors.ours, ancestors.theirs], sides) };
}

/** The conflicts and notes quote both sides, and git prints them, often into a CI log. */
function withoutSecretsInReport(root: string, merge: Merge, versions: Versions): Merge {
  const report = { conflicts: merge.conflicts, notes: merge.notes };
  const hideSecrets = hiderOfSecretsIn(root, [versions, report]);
  return { ...merge, ...mapContent(report, hideSecrets) };
}

/**
 * Merges into the file `ours`, as git asks of a driver. Each conflict is left there between markers. `errors` are those
 * that the merge itself caused. They are looked for only if there is no conflict, since the result is not final until then.
 */
export function mergeFiles(paths: Sides<string>, { markerSize, path }: DriverOptions): Merge & { errors: Problem[] } {
  // Git hands a driver the files as it stores them, and expects the result in that form.
  const filter = path === undefined ? undefined : filterOf(process.cwd(), path);
  function read(file: string): Buffer {
    const bytes = readBytes(file);
    // An empty base means that both sides added the file, so it must stay empty.
    return filter && bytes.length > 0 ? filter.smudge(bytes) : bytes;
  }
  const write = (text: string): void => replaceFile(paths.ours, filter ? filter.clean(text) : text);
  const files = { base: read(paths.base), ours: read(paths.ours), theirs: read(paths.theirs) };

  try {
    const versions = readVersions(files);
    const root = projectOf(path);
    const merge = withoutSecretsInReport(root, mergeWorkflows(versions), versions);
    const text = fileText(merge.workflow, files.ours);
    if (merge.conflicts.length === 0) {
      write(text);
      return { ...merge, errors: errorsOfMerge(root, merge.workflow, [versions.ours, versions.theirs]) };
    }
    // `text` has our side of each conflict. A second merge takes their side, and markers go where the two differ.
    const theirText = fileText(mergeWorkflows(versions, () => 'theirs').workflow, files.ours);
    write(markConflicts(text, theirText, markerSize));
    return { ...merge, errors: [] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    // Left alone, the file would hold only our side, and `git add` would drop theirs.
    write(markConflicts(decodeText(files.ours), decodeText(files.theirs), markerSize));
    throw new UserError(
      error.kind,
      `${error.message}\nEvery difference between the two sides is now marked in the file.`,
    );
  }
}

const ATTRIBUTE = `${WORKFLOWS_FOLDER}/*.json merge=runsheet`;

/** If Runsheet fails without writing anything, as when it is not on git's PATH, git merges the file by line instead. */
const DRIVER = [
  'before=$(git hash-object %A)',
  'runsheet merge --marker-size %L --path %P %O %A %B && exit 0',
  'test "$(git hash-object %A)" = "$before" || exit 1',
  'git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B',
].join('; ');

/** Registers the driver in this clone, and names it in the project's `.gitattributes`. Returns whether that file changed. */
export async function installMergeDriver(root: string): Promise<boolean> {
  assertRepository(root);
  const settings = { name: 'Runsheet workflows', driver: DRIVER };
  for (const [key, value] of Object.entries(settings)) {
    if (!git(root, 'config', '--local', `merge.runsheet.${key}`, value)) {
      throw new UserError('failed', 'git could not change its settings. Check that you may write .git/config.');
    }
  }
  const path = join(root, '.gitattributes');
  const text = existsSync(path) ? decodeText(readBytes(path)) : '';
  if (text.split(/\r?\n/).includes(ATTRIBUTE)) return false;
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const separator = text === '' || text.endsWith('\n') ? '' : newline;
  await writeInside(root, '.gitattributes', text + separator + ATTRIBUTE + newline);
  return true;
}

/** What an earlier `merge --install` registered. If git cannot start it, the file is left with only our side. */
const OUTDATED_DRIVER = 'runsheet merge %O %A %B';

/** Replaces the outdated driver in this clone, and returns whether it did. A command that the user wrote is left alone. */
export function updateMergeDriver(folder: string): boolean {
  if (!isOnPath('git')) return false;
  const setting = ['config', '--local', 'merge.runsheet.driver'];
  const registered = git(folder, ...setting)?.toString();
  if (registered?.trim() !== OUTDATED_DRIVER) return false;
  return git(folder, ...setting, DRIVER) !== undefined;
}

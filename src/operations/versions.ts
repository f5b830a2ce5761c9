import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { markConflicts } from '../changes/mark-conflicts.ts';
import { splitConflict } from '../changes/markers.ts';
import { type Merge, mergeWorkflows } from '../changes/merge.ts';
import { decodeText } from '../import/decode.ts';
import { readWorkflow } from '../import/index.ts';
import { shortDigest } from '../project/digest.ts';
import { assertRepository, commitOf, fileAt, git, namesAt } from '../project/git.ts';
import { readBytes } from '../project/read.ts';
import { WORKFLOWS_FOLDER } from '../project/workflows/folder.ts';
import { fileText } from '../project/workflows/save.ts';
import { replaceFile, writeInside } from '../project/write.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import type { Problem } from '../workflow/problem.ts';
import { validateWorkflow } from '../workflow/validate.ts';

/** A workflow as it was at a git revision, also under another file name. There is none if it is newer than that. */
export function workflowAt(path: string, id: string, revision: string): Workflow | undefined {
  const folder = dirname(resolve(path));
  const commit = commitOf(folder, revision);
  const bytes = fileAt(resolve(path), commit);
  if (bytes) return readWorkflow(bytes, { fileName: `${path} at ${revision}` }).workflow;
  const present = new Set(readdirSync(folder));
  return namesAt(folder, commit)
    .filter((name) => name.endsWith('.json') && !present.has(name))
    .map((name) => workflowIn(fileAt(join(folder, name), commit)))
    .find((workflow) => workflow?.id === id);
}

function workflowIn(source: Uint8Array | string | undefined): Workflow | undefined {
  try {
    return source === undefined ? undefined : readWorkflow(source).workflow;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export interface Conflict {
  revision: string;
  base?: Workflow;
  ours: Workflow;
  theirs: Workflow;
}

/** The versions in a file that holds git's conflict markers, if it does and both can be read. */
export function conflictIn(path: string): Conflict | undefined {
  const bytes = readBytes(path);
  const texts = splitConflict(decodeText(bytes));
  if (!texts) return undefined;
  const staged = (stage: number): Workflow | undefined => workflowIn(fileAt(path, `:${stage}`));
  // The file comes first, since it may be partly settled by hand. But git's lines do not always add up to JSON.
  const [marked, markedTheirs] = [workflowIn(texts.ours), workflowIn(texts.theirs)];
  const [ours, theirs] = marked && markedTheirs ? [marked, markedTheirs] : [staged(2), staged(3)];
  return ours && theirs && { revision: shortDigest(bytes), base: staged(1) ?? workflowIn(texts.base), ours, theirs };
}

/** The errors that only the two sides together make, as where one removed an input that the other began to use. */
function errorsOfMerge(merged: Workflow, sides: Workflow[]): Problem[] {
  const keyOf = ({ code, flowId, nodeId, hookId }: Problem): string => JSON.stringify([code, flowId, nodeId, hookId]);
  const known = new Set(sides.flatMap((side) => validateWorkflow(side).map(keyOf)));
  return validateWorkflow(merged).filter((problem) => problem.severity === 'error' && !known.has(keyOf(problem)));
}

/** Merges into `ours`, as git asks of a driver. Each clash is left there between conflict markers. */
export function mergeFiles(basePath: string, ourPath: string, theirPath: string): Merge & { errors: Problem[] } {
  const [base, ours, theirs] = [basePath, ourPath, theirPath].map(readBytes) as [Buffer, Buffer, Buffer];
  const read = (bytes: Buffer, side: string): Workflow => readWorkflow(bytes, { fileName: `The ${side}` }).workflow;
  const sides = {
    // Git gives an empty base for a file that both sides added.
    base: base.length > 0 ? read(base, 'common version') : undefined,
    ours: read(ours, 'version on our side'),
    theirs: read(theirs, 'version on their side'),
  };
  const merge = mergeWorkflows(sides);
  const text = fileText(merge.workflow, ours);
  const other = merge.clashes.length > 0 && fileText(mergeWorkflows(sides, () => 'theirs').workflow, ours);
  replaceFile(ourPath, other ? markConflicts(text, other) : text);
  return { ...merge, errors: other ? [] : errorsOfMerge(merge.workflow, [sides.ours, sides.theirs]) };
}

const ATTRIBUTE = `${WORKFLOWS_FOLDER}/*.json merge=runsheet`;

/** Registers the driver in this clone, and names it in the project's `.gitattributes`. Says whether that file changed. */
export async function installMergeDriver(root: string): Promise<boolean> {
  assertRepository(root);
  const settings = { name: 'Runsheet workflows', driver: 'runsheet merge %O %A %B' };
  for (const [key, value] of Object.entries(settings)) {
    if (!git(root, 'config', '--local', `merge.runsheet.${key}`, value)) {
      throw new UserError('failed', 'git could not change its settings. Check that you may write .git/config.');
    }
  }
  const path = join(root, '.gitattributes');
  const text = existsSync(path) ? decodeText(readBytes(path)) : '';
  if (text.split(/\r?\n/).includes(ATTRIBUTE)) return false;
  const end = text.includes('\r\n') ? '\r\n' : '\n';
  await writeInside(root, '.gitattributes', `${text}${text && !text.endsWith('\n') ? end : ''}${ATTRIBUTE}${end}`);
  return true;
}

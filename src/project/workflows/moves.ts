import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type FileMove, followMoves, isInTrash, withMove } from '../../storage/moves.ts';
import { listOf, recordOf } from '../../workflow/values.ts';
import { TRASH_FOLDER } from './folder.ts';
import { writeToTrash } from './trash.ts';

/** It is kept with the trash, which git ignores, because it describes only this copy of the project. */
const MOVES_FILE = 'moves.json';

function isMove(value: unknown): value is FileMove {
  const { from, to, at } = recordOf(value);
  return typeof from === 'string' && typeof to === 'string' && typeof at === 'number';
}

/** The renames and deletions of the project's workflows, oldest first. A missing or damaged log counts as empty. */
export function readMoves(root: string): FileMove[] {
  try {
    return listOf(JSON.parse(readFileSync(resolve(root, TRASH_FOLDER, MOVES_FILE), 'utf8'))).filter(isMove);
  } catch {
    return [];
  }
}

/** The caller holds the workflows' lock. */
export async function recordMove(root: string, from: string, to: string): Promise<void> {
  await writeToTrash(root, MOVES_FILE, JSON.stringify(withMove(readMoves(root), from, to)));
}

/**
 * Returns the present file of a workflow that something, such as an export record, named at the time `writtenAt`.
 * That is `file` itself if it is not known to have moved, and undefined if Runsheet deleted it.
 */
export function currentFileOf(root: string, file: string, writtenAt: number): string | undefined {
  const moves = readMoves(root);
  const current = followMoves(moves, file, writtenAt);
  const wasRenamed = current !== undefined && current !== file;
  if (wasRenamed) return current;
  // Even after a deletion, git may have brought the file back, or another workflow may have taken its place.
  if (existsSync(resolve(root, file))) return file;
  // The log says that Runsheet deleted it, and it has not come back.
  if (current === undefined) return undefined;
  // A checkout gives an old record a new time, so a missing file is looked for among the earlier moves too.
  const lastMoveAway = moves.findLast(({ from }) => from === file);
  if (!lastMoveAway) return file;
  const justBeforeMove = lastMoveAway.at - 1;
  return followMoves(moves, file, justBeforeMove);
}

/** The files that a workflow had before it was renamed to `file`, the latest first. */
export function earlierFilesOf(root: string, file: string): string[] {
  const earlier: string[] = [];
  let current = file;
  for (const { from, to } of readMoves(root).reverse()) {
    // Before this move, the file belonged to another workflow.
    if (from === current) break;
    if (to !== current) continue;
    // A restored workflow came from the trash, which is no file. One that was renamed back came from `file` itself.
    if (!isInTrash(from) && from !== file) earlier.push(from);
    current = from;
  }
  return earlier;
}

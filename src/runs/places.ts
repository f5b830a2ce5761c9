import { accessSync, constants, existsSync } from 'node:fs';
import { join } from 'node:path';
import { resolveInside } from '../project/paths.ts';
import { sharedRoot } from '../project/worktrees.ts';
import { foldersUpFrom, planPath, RUNS_FOLDER, type RunKey, runName } from './fast-path.ts';

/** The main worktree's comes first. */
export const runsFolders = (root: string): string[] => [
  ...new Set([sharedRoot(root), root].filter(existsSync).map((one) => resolveInside(one, RUNS_FOLDER))),
];

function isWritable(folder: string): boolean {
  try {
    accessSync(foldersUpFrom(folder).find(existsSync) ?? folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** A new run is kept in the main worktree if that can be written, so that it outlasts the one that it ran in. */
export function runFile(root: string, key: RunKey): string {
  const files = runsFolders(root).map((folder) => join(folder, `${runName(key)}.json`));
  return files.find(existsSync) ?? files.find(isWritable) ?? join(root, RUNS_FOLDER, `${runName(key)}.json`);
}

/** The project as the agent has it: its copy in the worktree that the agent has moved to, or else the project itself. */
export function workingCopy(root: string, folder: string, { name }: RunKey): string {
  const shared = sharedRoot(root);
  const isTop = (one: string): boolean => existsSync(join(one, '.git')) || existsSync(join(one, planPath(name)));
  return foldersUpFrom(folder).find((one) => isTop(one) && sharedRoot(one) === shared) ?? root;
}

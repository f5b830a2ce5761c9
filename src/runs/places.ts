import { accessSync, constants, existsSync } from 'node:fs';
import { join } from 'node:path';
import { userFolder } from '../project/claude-code/settings.ts';
import { realFolder, resolveInside } from '../project/paths.ts';
import { findProject } from '../project/root.ts';
import { sharedRoot } from '../project/worktrees.ts';
import { readNote } from './notes.ts';
import {
  foldersUpFrom,
  hasPlan,
  planFile,
  planInSkill,
  projectSkill,
  RUNS_FOLDER,
  type RunHome,
  type RunKey,
  runName,
} from './run-paths.ts';

/**
 * The project in which the session loaded the export, wherever the agent is now. Failing that, one at or above `folder`.
 * `loaded` is the skill's folder, where the caller knows it.
 */
export function homeOf(folder: string, key: RunKey, loaded?: string): RunHome | undefined {
  const [note, above] = [readNote(key), foldersUpFrom(folder)];
  const holding = (path: string): string | undefined => above.find((root) => existsSync(join(root, path)));
  const isNoted = note && existsSync(note.root) && existsSync(planFile(note, key.name));
  const root = isNoted
    ? note.root
    : (holding(`${RUNS_FOLDER}/${runName(key)}.json`) ?? above.find((one) => hasPlan(one, key.name)));
  const skillIn = (project: string): string => join(project, projectSkill(key.name));
  const isOwn = root !== undefined && hasPlan(root, key.name);
  const guesses = isOwn ? [] : [join(userFolder(), 'skills', key.name), ...above.map(skillIn)];
  const skill = [loaded, note?.skill, ...guesses].find((one) => one && existsSync(planInSkill(one)));
  if (!skill || (isOwn && realFolder(skill) === realFolder(skillIn(root)))) return root ? { root } : undefined;
  return { root: root ?? findProject(folder), skill };
}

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
  const isTop = (one: string): boolean => existsSync(join(one, '.git')) || hasPlan(one, name);
  return foldersUpFrom(folder).find((one) => isTop(one) && sharedRoot(one) === shared) ?? root;
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { TARGETS } from '../export/targets.ts';
import { userFolder } from '../project/claude-code/settings.ts';
import { realFolder, resolveInside } from '../project/paths.ts';
import { findProject } from '../project/root.ts';
import { sharedRoot } from '../project/worktrees.ts';
import { readNote, type SessionNote } from './notes.ts';
import {
  findSkillFolder,
  foldersUpFrom,
  hasPlan,
  isWritable,
  planFile,
  planInSkill,
  projectSkill,
  RUNS_FOLDER,
  type RunHome,
  type RunKey,
  runName,
} from './run-paths.ts';

/** Where an Agent Skill of that name may be, the nearest place first. */
export function agentSkillFolders(folder: string, name: string): string[] {
  const parents = [...foldersUpFrom(folder), homedir()];
  return parents.map((parent) => findSkillFolder(join(parent, TARGETS['agent-skill'].folder), name));
}

export const trackedAgentSkill = (folder: string, name: string): string | undefined =>
  agentSkillFolders(folder, name).find((skill) => existsSync(planInSkill(skill)));

/**
 * Finds the project that a run belongs to, and the skill folder with its plan if the plan is not the project's own.
 * `loaded` is the skill's folder, if the caller knows it.
 */
export function homeOf(folder: string, key: RunKey, loaded?: string): RunHome | undefined {
  const note = readNote(key);
  const ancestors = foldersUpFrom(folder);
  const root = findRoot(key, note, ancestors);
  const hasOwnPlan = root !== undefined && hasPlan(root, key.name);

  const skillIn = (project: string): string => join(project, projectSkill(project, key.name));
  const usualFolders = hasOwnPlan
    ? []
    : [
        findSkillFolder(join(userFolder(), 'skills'), key.name),
        ...ancestors.map(skillIn),
        ...agentSkillFolders(folder, key.name),
      ];
  const skill = [loaded, note?.skill, ...usualFolders].find((one) => one && existsSync(planInSkill(one)));
  if (!skill) return root ? { root } : undefined;
  if (hasOwnPlan && realFolder(skill) === realFolder(skillIn(root))) return { root };
  return { root: root ?? findProject(folder), skill };
}

/** Prefers the project in which the session loaded the export, since the agent may have changed folder since. */
function findRoot(key: RunKey, note: SessionNote | undefined, ancestors: string[]): string | undefined {
  if (note && existsSync(note.root) && existsSync(planFile(note, key.name))) return note.root;
  const withRunFile = ancestors.find((root) => existsSync(join(root, RUNS_FOLDER, `${runName(key)}.json`)));
  return withRunFile ?? ancestors.find((root) => hasPlan(root, key.name));
}

/** The folders that may hold the project's runs. That of the main worktree comes first. */
export const runsFolders = (root: string): string[] => [
  ...new Set([sharedRoot(root), root].filter(existsSync).map((one) => resolveInside(one, RUNS_FOLDER))),
];

/** A new run is stored in the main worktree if possible, so that it survives when its own worktree is removed. */
export function runFile(root: string, key: RunKey): string {
  const files = runsFolders(root).map((folder) => join(folder, `${runName(key)}.json`));
  return files.find(existsSync) ?? files.find(isWritable) ?? join(root, RUNS_FOLDER, `${runName(key)}.json`);
}

/** Returns the worktree of the project that the agent is in, or else the project itself. */
export function workingCopy(root: string, folder: string, { name }: RunKey): string {
  const shared = sharedRoot(root);
  const isTop = (one: string): boolean => existsSync(join(one, '.git')) || hasPlan(one, name);
  return foldersUpFrom(folder).find((one) => isTop(one) && sharedRoot(one) === shared) ?? root;
}

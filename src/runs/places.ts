// Finds a run's project, its file, and the worktree that its agent is in.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { realFolder, resolveInside } from '../project/paths.ts';
import { findProject } from '../project/root.ts';
import { sharedRoot } from '../project/worktrees.ts';
import { hasPlan, isTrackedSkill, planFile, projectSkill } from './agents/plan-paths.ts';
import { allSkillFolders } from './agents/skill-folders.ts';
import { NOT_LOADED, readNote, type SessionNote, writeNote } from './notes.ts';
import { foldersUpFrom, isWritable, type PlanLocation, RUNS_FOLDER, type RunKey, runName } from './run-paths.ts';

/**
 * Finds the project that a run belongs to, and the skill folder with its plan if the plan is not the project's own.
 * `loadedSkill` is the skill's folder, if the caller knows it.
 */
export function findPlanLocation(folder: string, key: RunKey, loadedSkill?: string): PlanLocation | undefined {
  const note = readNote(key);
  const root = findRoot(folder, key, note);
  const hasOwnPlan = root !== undefined && hasPlan(root, key.name);

  const candidates = [loadedSkill, note?.skill];
  if (!hasOwnPlan) candidates.push(...allSkillFolders(folder, key.name));
  const skill = candidates.find((candidate) => candidate && isTrackedSkill(candidate));
  if (!skill) return root ? { root } : undefined;

  // `skill` is returned only for a skill from elsewhere. The project's own export is found from `root` alone.
  const isOwnSkill = hasOwnPlan && realFolder(skill) === realFolder(join(root, projectSkill(root, key.name)));
  if (isOwnSkill) return { root };
  return { root: root ?? findProject(folder), skill };
}

/**
 * Prefers the project in which the session loaded the export, because the agent may have changed folder since. Failing
 * that, a run that has begun stays in the project that has its file, even if a nearer folder has a plan of that name.
 */
function findRoot(folder: string, key: RunKey, note: SessionNote | undefined): string | undefined {
  if (note && existsSync(note.root) && existsSync(planFile(note, key.name))) return note.root;
  const ancestors = foldersUpFrom(folder);
  const withRunFile = ancestors.find((root) => existsSync(join(root, RUNS_FOLDER, `${runName(key)}.json`)));
  return withRunFile ?? ancestors.find((root) => hasPlan(root, key.name));
}

/** The folders that may hold the project's runs. That of the main worktree comes first. */
export function runsFolders(root: string): string[] {
  const worktrees = [sharedRoot(root), root].filter(existsSync);
  return [...new Set(worktrees.map((worktree) => resolveInside(worktree, RUNS_FOLDER)))];
}

/** A new run is stored in the main worktree if possible, so that it survives when its own worktree is removed. */
export function runFile(root: string, key: RunKey): string {
  const files = runsFolders(root).map((folder) => join(folder, `${runName(key)}.json`));
  return files.find(existsSync) ?? files.find(isWritable) ?? join(root, RUNS_FOLDER, `${runName(key)}.json`);
}

/** Returns the worktree of the project that the agent is in, or else the project itself. */
export function workingCopy(root: string, folder: string, { name }: RunKey): string {
  const rootInMainWorktree = sharedRoot(root);
  // A project may be in a subfolder of its repository. Its root then has no `.git`, and is recognised by the plan.
  const mayBeProjectRoot = (parent: string): boolean => existsSync(join(parent, '.git')) || hasPlan(parent, name);
  const isSameProject = (parent: string): boolean => sharedRoot(parent) === rootInMainWorktree;
  return foldersUpFrom(folder).find((parent) => mayBeProjectRoot(parent) && isSameProject(parent)) ?? root;
}

/**
 * Writes the session's first note, which says where the run and its plan are. Later reports and hooks read it. No hook
 * has seen the export being loaded yet, so the note pre-approves no tools.
 */
export function notePlanLocation(key: RunKey, { root, skill }: PlanLocation): void {
  writeNote(key, { root, skill, file: runFile(root, key), allowed: [], loadedIn: NOT_LOADED });
}

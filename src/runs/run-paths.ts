// The names and paths of runs and plans. An idle `runsheet hook` loads this, so it imports none of our other code.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export const RUNS_FOLDER = '.runsheet/runs';
export const runName = ({ name, session }: RunKey): string => `${name}.${session}`;

/** A session has one current run of each export. Reports write it as `name.session`. */
export interface RunKey {
  name: string;
  session: string;
}

export function runKeyOf(text: string): RunKey | undefined {
  const [, name, session] = /^([a-z0-9-]{1,64})\.([\w-]{1,100})$/.exec(text) ?? [];
  return name && session ? { name, session } : undefined;
}

export function foldersUpFrom(folder: string): string[] {
  const folders = [resolve(folder)];
  for (const known of folders) if (dirname(known) !== known) folders.push(dirname(known));
  return folders;
}

/** Where a run belongs. */
export interface RunHome {
  /** The project that it runs in. */
  root: string;
  /** The folder of the skill that holds its plan, unless the plan is the project's own. */
  skill?: string;
}

export const planInSkill = (skill: string): string => join(skill, 'runsheet-plan.json');
export const projectSkill = (name: string): string => `.claude/skills/${name}`;

/**
 * The path of the plan for one of the project's own exports. A skill wins over a command of the same name, as in Claude
 * Code. A skill with no export record was copied from elsewhere, and is not the project's own.
 */
export function planPath(root: string, name: string): string {
  const inSkill = `${projectSkill(name)}/runsheet-plan.json`;
  const isInSkill = [inSkill, `.runsheet/exports/${name}.claude-skill.json`].every((path) =>
    existsSync(join(root, path)),
  );
  return isInSkill ? inSkill : `.runsheet/tracked/${name}.json`;
}

export const hasPlan = (root: string, name: string): boolean => existsSync(join(root, planPath(root, name)));

export const planFile = ({ root, skill }: RunHome, name: string): string =>
  skill ? planInSkill(skill) : join(root, planPath(root, name));

// The names and paths of runs and plans. An idle `runsheet hook` loads this, so it imports very little.
import { accessSync, constants, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { slugOf } from '../export/slug.ts';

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

/** Begins the session id that Runsheet makes up where an agent gives none. */
export const OWN_SESSION_PREFIX = 'local-';
export const hasOwnSessionId = ({ session }: RunKey): boolean => session.startsWith(OWN_SESSION_PREFIX);

export function foldersUpFrom(folder: string): string[] {
  const folders = [resolve(folder)];
  for (const known of folders) if (dirname(known) !== known) folders.push(dirname(known));
  return folders;
}

/** Whether the folder can be written to, or could be made. */
export function isWritable(folder: string): boolean {
  try {
    accessSync(foldersUpFrom(folder).find(existsSync) ?? folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Where a run belongs. */
export interface RunHome {
  /** The project that it runs in. */
  root: string;
  /** The folder of the skill that holds its plan, unless the plan is the project's own. */
  skill?: string;
}

export const planInSkill = (skill: string): string => join(skill, 'runsheet-plan.json');

const PROJECT_SKILLS = '.claude/skills';
const RECORDS_FOLDER = '.runsheet/exports';

const namesIn = (folder: string): string[] =>
  statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : [];

/** Which folder in `skillsFolder` holds the tracked skill. An opened skill keeps its own: `Ship_It` runs as `ship-it`. */
function skillFolderName(skillsFolder: string, name: string): string {
  const holdsPlan = (folder: string): boolean => existsSync(planInSkill(join(skillsFolder, folder)));
  if (holdsPlan(name)) return name;
  return namesIn(skillsFolder).find((folder) => slugOf(folder) === name && holdsPlan(folder)) ?? name;
}

export const findSkillFolder = (skillsFolder: string, name: string): string =>
  join(skillsFolder, skillFolderName(skillsFolder, name));

/** The folder of a tracked skill in the project, from the project's root. */
export const projectSkill = (root: string, name: string): string =>
  `${PROJECT_SKILLS}/${skillFolderName(join(root, PROJECT_SKILLS), name)}`;

function hasExportRecord(root: string, name: string, plan: string): boolean {
  const folder = join(root, RECORDS_FOLDER);
  if (existsSync(join(folder, `${name}.claude-skill.json`))) return true;
  // A record is named after the workflow, and an opened skill's name may differ from its folder.
  const records = namesIn(folder).filter((file) => file.endsWith('.claude-skill.json'));
  return records.some((file) => readFileSync(join(folder, file), 'utf8').includes(`${JSON.stringify(plan)}:`));
}

/**
 * The path of the plan for one of the project's own exports. A skill wins over a command of the same name, as in Claude
 * Code. A skill with no export record was copied from elsewhere, and is not the project's own.
 */
export function planPath(root: string, name: string): string {
  const inSkill = `${projectSkill(root, name)}/runsheet-plan.json`;
  const isInSkill = existsSync(join(root, inSkill)) && hasExportRecord(root, name, inSkill);
  return isInSkill ? inSkill : `.runsheet/tracked/${name}.json`;
}

export const hasPlan = (root: string, name: string): boolean => existsSync(join(root, planPath(root, name)));

export const planFile = ({ root, skill }: RunHome, name: string): string =>
  skill ? planInSkill(skill) : join(root, planPath(root, name));

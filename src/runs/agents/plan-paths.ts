// Where the plan of a tracked export is. A project's own exports are in Claude Code's folders, whichever agent runs
// them. An idle `runsheet hook` loads this file, so keep its imports small.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { slugOf } from '../../export/slug.ts';
import { RECORDS_FOLDER } from '../../project/exports/records-folder.ts';
import type { PlanLocation } from '../run-paths.ts';

export const planInSkill = (skill: string): string => join(skill, 'runsheet-plan.json');

export const isTrackedSkill = (skill: string): boolean => existsSync(planInSkill(skill));

const PROJECT_SKILLS = '.claude/skills';

const namesIn = (folder: string): string[] =>
  statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder).sort() : [];

/**
 * The name of the folder in `skillsFolder` that holds the tracked skill `name`, or `name` if there is none. The two may
 * differ, because a skill that was opened in the editor keeps its folder: `Ship_It` runs as `ship-it`.
 */
function skillFolderName(skillsFolder: string, name: string): string {
  if (isTrackedSkill(join(skillsFolder, name))) return name;
  const candidates = namesIn(skillsFolder).filter((folder) => slugOf(folder) === name);
  return candidates.find((folder) => isTrackedSkill(join(skillsFolder, folder))) ?? name;
}

export const findSkillFolder = (skillsFolder: string, name: string): string =>
  join(skillsFolder, skillFolderName(skillsFolder, name));

/** The folder of a tracked skill in the project, from the project's root. */
export const projectSkill = (root: string, name: string): string =>
  `${PROJECT_SKILLS}/${skillFolderName(join(root, PROJECT_SKILLS), name)}`;

/** Whether this project has exported the skill whose plan is at the path `plan`. */
function hasExportRecord(root: string, name: string, plan: string): boolean {
  const folder = join(root, RECORDS_FOLDER);
  if (existsSync(join(folder, `${name}.claude-skill.json`))) return true;
  // A record is named after the workflow, whose name may differ from the skill's folder. So each is searched for the
  // plan.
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

export const planFile = ({ root, skill }: PlanLocation, name: string): string =>
  skill ? planInSkill(skill) : join(root, planPath(root, name));

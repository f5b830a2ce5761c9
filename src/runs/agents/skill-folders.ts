// The folders in which the agents look for a skill.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { TARGETS } from '../../export/targets.ts';
import { userFolder } from '../../project/claude-code/settings.ts';
import { foldersUpFrom } from '../run-paths.ts';
import { findSkillFolder, projectSkill } from './plan-paths.ts';

/** Where an Agent Skill of that name may be, the nearest place first. */
export function agentSkillFolders(folder: string, name: string): string[] {
  const parents = [...foldersUpFrom(folder), homedir()];
  return parents.map((parent) => findSkillFolder(join(parent, TARGETS['agent-skill'].folder), name));
}

/** Where any agent that works in `folder` may have found the skill. Claude Code's folders come first, in its order. */
export function allSkillFolders(folder: string, name: string): string[] {
  const ofUser = findSkillFolder(join(userFolder(), 'skills'), name);
  const ofProjects = foldersUpFrom(folder).map((project) => join(project, projectSkill(project, name)));
  return [ofUser, ...ofProjects, ...agentSkillFolders(folder, name)];
}

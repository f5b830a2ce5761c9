// Records that a session of an agent with project hooks uses a tracked skill.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from './agents/agent.ts';
import { processIdOf } from './agents/index.ts';
import { isTrackedSkill } from './agents/plan-paths.ts';
import { agentSkillFolders } from './agents/skill-folders.ts';
import { readNote, writeNote } from './notes.ts';
import { homeOf, runFile } from './places.ts';
import type { RunKey } from './run-paths.ts';

/**
 * Writes the session's note for the skill that `key` names. `isLoading` means that the agent has only loaded a skill of
 * that name and has sent no report, so the skill is ignored if it is not tracked.
 */
export function noteSkill(agent: Agent, folder: string, key: RunKey, { isLoading }: { isLoading: boolean }): void {
  const skillFolder = agentSkillFolders(folder, key.name).find((skill) => existsSync(join(skill, 'SKILL.md')));
  // If there is no Agent Skill of that name, some agents load the skill that was exported for Claude Code instead.
  const mayBeTracked = skillFolder ? isTrackedSkill(skillFolder) : agent.readsOtherSkills;
  if (isLoading && !mayBeTracked) return;
  const earlier = readNote(key);
  // `home` says where the run and its plan are. A skill folder in the earlier note comes before the one found now.
  const home = homeOf(folder, key, earlier?.skill ?? skillFolder);
  if (!home) return;
  writeNote(key, {
    ...earlier,
    ...home,
    agent: agent.id,
    file: runFile(home.root, key),
    // The hooks apply an export's `allowed-tools` only in Claude Code.
    allowed: [],
    loadedIn: processIdOf(agent),
  });
}

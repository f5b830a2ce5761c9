// Records that a session of an agent with project hooks uses a tracked skill.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from './agents/agent.ts';
import { readNote, writeNote } from './notes.ts';
import { agentSkillFolders, homeOf, runFile } from './places.ts';
import { planInSkill, type RunKey } from './run-paths.ts';

/** `isLoading`: the agent has only loaded a skill of that name, which need not be a tracked one. */
export function noteSkill(agent: Agent, folder: string, key: RunKey, isLoading: boolean): void {
  const loaded = agentSkillFolders(folder, key.name).find((skill) => existsSync(join(skill, 'SKILL.md')));
  const mayBeTracked = loaded ? existsSync(planInSkill(loaded)) : agent.readsClaudeSkills;
  if (isLoading && !mayBeTracked) return;
  const earlier = readNote(key);
  const home = homeOf(folder, key, earlier?.skill ?? loaded);
  if (!home) return;
  writeNote(key, { ...earlier, ...home, agent: agent.id, file: runFile(home.root, key), allowed: [], loadedIn: '' });
}

// Records that a session of an agent with project hooks uses a tracked skill.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from './agents/agent.ts';
import { agentSkillFolders, isTrackedSkill } from './agents/skill-folders.ts';
import { readNote, writeNote } from './notes.ts';
import { homeOf, runFile } from './places.ts';
import type { RunKey } from './run-paths.ts';

/** With `isLoading`, the agent has loaded a skill of that name and has not reported, so it may be an untracked one. */
export function noteSkill(agent: Agent, folder: string, key: RunKey, { isLoading }: { isLoading: boolean }): void {
  const loaded = agentSkillFolders(folder, key.name).find((skill) => existsSync(join(skill, 'SKILL.md')));
  const mayBeTracked = loaded ? isTrackedSkill(loaded) : agent.readsOtherSkills;
  if (isLoading && !mayBeTracked) return;
  const earlier = readNote(key);
  const home = homeOf(folder, key, earlier?.skill ?? loaded);
  if (!home) return;
  writeNote(key, { ...earlier, ...home, agent: agent.id, file: runFile(home.root, key), allowed: [], loadedIn: '' });
}

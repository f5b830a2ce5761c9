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

/** The folder of the Agent Skill with this name, as an agent that works in `folder` would find it. */
const findAgentSkill = (folder: string, name: string): string | undefined =>
  agentSkillFolders(folder, name).find((skill) => existsSync(join(skill, 'SKILL.md')));

/** Without an Agent Skill of the name, some agents load the skill that was exported for Claude Code instead. */
const mayBeTracked = (agent: Agent, skillFolder: string | undefined): boolean =>
  skillFolder ? isTrackedSkill(skillFolder) : Boolean(agent.readsOtherSkills);

/**
 * Writes the session's note: the file from which later hooks learn where this skill's run and plan are. `isLoading`
 * means that the agent has only loaded the skill and has sent no report, so it may be any skill, tracked or not.
 */
export function noteSkill(agent: Agent, folder: string, key: RunKey, { isLoading }: { isLoading: boolean }): void {
  const foundSkill = findAgentSkill(folder, key.name);
  if (isLoading && !mayBeTracked(agent, foundSkill)) return;

  const earlierNote = readNote(key);
  // A run keeps its plan, even if the agent has since moved to a folder that has another skill of this name.
  const skillWithPlan = earlierNote?.skill ?? foundSkill;
  const home = homeOf(folder, key, skillWithPlan);
  const hasRunOrPlan = home !== undefined;
  if (!hasRunOrPlan) return;

  writeNote(key, {
    ...earlierNote,
    ...home,
    agent: agent.id,
    file: runFile(home.root, key),
    // The hooks apply an export's `allowed-tools` only in Claude Code.
    allowed: [],
    // A later event from another process shows that the session has been resumed.
    loadedIn: processIdOf(agent),
  });
}

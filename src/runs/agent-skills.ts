// Records that a session of an agent with project hooks uses a tracked skill.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from './agents/agent.ts';
import { processIdOf } from './agents/index.ts';
import { isTrackedSkill } from './agents/plan-paths.ts';
import { agentSkillFolders } from './agents/skill-folders.ts';
import { readNote, writeNote } from './notes.ts';
import { findPlanLocation, runFile } from './places.ts';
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
  const planLocation = findPlanLocation(folder, key, skillWithPlan);
  if (!planLocation) return;

  writeNote(key, {
    ...earlierNote,
    ...planLocation,
    agent: agent.id,
    file: runFile(planLocation.root, key),
    // This lists the tools that hooks approve. They do that only in Claude Code, whose notes are written elsewhere.
    allowed: [],
    // If a later event comes from another process than this, the user has resumed the session.
    loadedIn: processIdOf(agent),
  });
}

import { readNote } from '../notes.ts';
import type { RunKey } from '../run-paths.ts';
import type { Agent } from './agent.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import { copilot } from './copilot/index.ts';
import { gemini } from './gemini/index.ts';

export const AGENTS: Agent[] = [claude, codex, gemini, copilot];

/** A hook that names no agent is this one's. */
export const DEFAULT_AGENT = claude;

export const agentWithId = (id: string | undefined): Agent | undefined => AGENTS.find((agent) => agent.id === id);

/** The agent whose hooks have seen the run, or else the one that has started this process. */
export function agentOf(key: RunKey): Agent | undefined {
  const noted = agentWithId(readNote(key)?.agent);
  if (noted) return noted;
  // One agent may have started another, and a command then has the variables of both.
  const running = AGENTS.filter((agent) => agent.hasStartedThisProcess());
  const agentOfSession = running.find((agent) => agent.sessionId() === key.session);
  // Gemini CLI gives its commands no session id, so there may be no match. The last of several agents is then a guess.
  return agentOfSession ?? running.at(-1);
}

/** Empty if the agent does not tell it. */
export const processIdOf = (agent: Agent | undefined): string => agent?.processId?.() ?? '';

/** Whether the agent gets Runsheet's hooks from each export. The others get them from their settings. */
export const hooksComeWithExport = (agent: Agent): boolean => agent.settings === undefined;

import { readNote } from '../notes.ts';
import type { RunKey } from '../run-paths.ts';
import type { Agent } from './agent.ts';
import { claude } from './claude/index.ts';

export const AGENTS: Agent[] = [claude];

/** A hook that names no agent is this one's. */
export const DEFAULT_AGENT = claude;

export const agentWithId = (id: string | undefined): Agent | undefined => AGENTS.find((agent) => agent.id === id);

/** The agent whose hooks have seen the run, or else the one that has started this process. */
export function agentOf(key: RunKey): Agent | undefined {
  return agentWithId(readNote(key)?.agent) ?? AGENTS.find((agent) => agent.hasStartedThisProcess());
}

/** Empty if the agent does not tell it. */
export const processIdOf = (agent: Agent | undefined): string => agent?.processId?.() ?? '';

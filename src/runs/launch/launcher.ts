// What Runsheet must know of an agent in order to start it, and to follow what it prints.

import type { JsonObject } from '../../workflow/values.ts';
import type { Agent } from '../agents/agent.ts';
import type { LaunchProblem, PromptAnswer, Question } from './types.ts';

/** Whether the user follows a run in the editor, or nobody is present. */
export type RunMode = 'editor' | 'headless';

/** A call that waits for the user: for their permission, or for their answers if it has `questions`. */
export interface AgentPrompt {
  id: string;
  tool: string;
  input: JsonObject;
  questions?: Question[];
}

export type StreamEvent =
  | { type: 'turnBegan' }
  | { type: 'text'; text: string; inSubAgent?: boolean }
  | { type: 'call'; callId: string; tool: string; input: JsonObject; inSubAgent?: boolean }
  | { type: 'result'; callId: string; text: string; isError?: boolean }
  | { type: 'prompt'; prompt: AgentPrompt }
  | { type: 'promptWithdrawn'; id: string }
  /** The agent's own settings have refused a call, and nobody was asked. */
  | { type: 'refused'; callId: string }
  | { type: 'notice'; text: string }
  /** How many commands and sub-agents now run in the background. The end of each begins another turn. */
  | { type: 'tasks'; count: number }
  | { type: 'turnEnded'; costUsd?: number; error?: string };

export interface AgentStart {
  root: string;
  prompt: string;
  /** An agent that cannot be given this id takes the run over with its first report or hook. */
  session?: string;
  /** The user's own arguments for the agent. */
  args: string[];
  /** The folder of a plugin to load for this session. */
  plugin?: string;
}

/** The messages that an agent takes on its input while it runs. */
interface Messages {
  user(text: string): JsonObject;
  answer(prompt: AgentPrompt, answer: PromptAnswer): JsonObject;
  /** Ends the turn at once, so that the agent reports its cost. */
  interrupt(): JsonObject;
}

export interface AgentProgram {
  command: string;
  /** The words that start an export. `entryFile` is its main file, from the project's root. */
  invocation(name: string, entryFile: string): string;
  terminalArguments(start: AgentStart): string[];
  /** With these, it prints one JSON event on each line. */
  pipedArguments(start: AgentStart): string[];
  /** Returns a function that reads those lines, for one process. */
  eventReader(): (line: JsonObject) => StreamEvent[];
  /** Without these, it gets its prompt as an argument, asks nothing, and exits after one turn. */
  messages?: Messages;
  /** How the user allows a call in a headless run, if `--agent-arg` is not the only way. */
  howToAllow?: string;
  /** Finds what would keep it from working, such as a missing sign-in. */
  findBlockers?(root: string, mode: RunMode): Promise<LaunchProblem[]>;
}

export type Launcher = AgentProgram & Pick<Agent, 'id' | 'title' | 'target'>;

export const sessionFlags = ({ session }: AgentStart): string[] => (session ? ['--session-id', session] : []);

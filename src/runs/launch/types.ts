// A launch is one start of a workflow by Runsheet, with its agent's process and conversation. The editor gets these types.
import type { Place } from '../../workflow/problem.ts';

export interface LaunchProblem extends Place {
  /** The code of a problem in the catalogue, or one that begins with `AGENT_`. */
  code: string;
  message: string;
}

export interface LaunchCheck {
  needsAgent: boolean;
  /** The run cannot start while there are any. */
  blockers: LaunchProblem[];
  warnings: LaunchProblem[];
}

export interface Question {
  question: string;
  header?: string;
  multiSelect?: boolean;
  options: { label: string; description?: string }[];
}

/** `summary` is one line, and `input` is indented JSON. */
interface ShownCall {
  tool: string;
  summary: string;
  input: string;
}

export type LaunchPrompt = { id: string } & (
  | ({ type: 'permission' } & ShownCall)
  | { type: 'questions'; questions: Question[] }
);

export type PromptAnswer =
  | { type: 'allow' }
  | { type: 'deny'; message?: string }
  /** For each question, the labels that were chosen or the user's own text. */
  | { type: 'answers'; answers: string[][] };

export type EntryContent =
  | { type: 'user'; text: string }
  | { type: 'text'; text: string; inSubAgent?: boolean }
  | ({ type: 'call'; callId: string; isReport?: boolean; inSubAgent?: boolean } & ShownCall)
  | { type: 'result'; callId: string; text: string; isError?: boolean }
  | { type: 'notice'; text: string; isError?: boolean };

export type LaunchEntry = { number: number } & EntryContent;

export interface LaunchView {
  id: string;
  hasAgent: boolean;
  /** `idle`: the agent has ended its turn, and waits for a reply. `ended`: no process is left. */
  phase: 'working' | 'asking' | 'idle' | 'ended';
  /** Only that run's record says whether the workflow has completed. */
  runId?: string;
  prompts: LaunchPrompt[];
  entries: LaunchEntry[];
  /** As the agent has reported it. */
  costUsd?: number;
}

/** How a run that is still live ends when its launch is stopped. Either way, it can be resumed. */
export interface Ending {
  status: 'interrupted' | 'failed';
  reason: string;
}

export interface Launch {
  /** Has only the entries whose number is above `after`. */
  view(after?: number): LaunchView;
  /** Resolves once every process has ended, and the run's record is closed. */
  readonly ended: Promise<void>;
  stop(ending: Ending): Promise<void>;
}

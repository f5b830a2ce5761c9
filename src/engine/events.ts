import type { RunExit, RunMcpHook, RunStep } from './plan.ts';

export interface Verdict {
  hook: RunMcpHook;
  passes: boolean;
  reason?: string;
}

/** The agent has finished a step, or has verdicts on hooks, or both. */
export interface Report {
  step: RunStep;
  exit?: RunExit;
  output?: string;
  inputs?: ReadonlyMap<string, unknown>;
  verdicts?: Verdict[];
  /** Nothing is finished: the agent is about to wait for the user. */
  wait?: boolean;
}

export interface ToolCall {
  tool: string;
  input?: unknown;
  output?: unknown;
}

/** The agent wishes to end its turn. */
export interface Stop {
  endsInQuestion?: boolean;
  /** Its last wish was refused. */
  isRepeated?: boolean;
  awaitsSubAgent?: boolean;
}

export interface HookOutcome {
  status: 'passed' | 'failed' | 'skipped';
  result?: string;
  error?: string;
}

export type RunEvent =
  | { type: 'report'; report: Report }
  | { type: 'cancel'; reason?: string }
  | { type: 'interrupt'; reason: string }
  /** `key` is the same for a second try at the same call. */
  | { type: 'beforeTool'; call: ToolCall; key: string }
  | { type: 'afterTool'; call: ToolCall; id: string }
  | { type: 'stop'; stop: Stop }
  | { type: 'prompt'; isFromUser: boolean }
  /** Answers a `call` effect. `sent` are the arguments, if they were fitted to the tool's schema. */
  | { type: 'callEnded'; execution: number; outcome: HookOutcome; sent?: unknown };

/** The engine raises these itself, as the later stages of an event. A call may come between any two. */
export type InternalEvent =
  | { type: 'drain' }
  | { type: 'skipOptional'; heldCall?: string }
  | { type: 'sortReport' | 'openStep' | 'takeStep' | 'stepAfterVerdicts'; report: Report }
  | { type: 'verdict'; verdict: Verdict }
  | { type: 'admitCall'; key: string }
  | { type: 'handOver'; after: number }
  | { type: 'weighStop'; stop: Stop }
  | { type: 'judgeStop'; isPausing: boolean }
  | { type: 'endTurn' };

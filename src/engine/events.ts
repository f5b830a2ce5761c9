import type { RunExit, RunMcpHook, RunStep } from './plan.ts';

export interface Verdict {
  hook: RunMcpHook;
  passes: boolean;
  /** The execution that it is for. With this, a verdict that is sent twice counts once. */
  execution?: number;
  reason?: string;
}

/** The agent has finished a step, or has verdicts on hooks, or both. */
export interface AgentReport {
  step: RunStep;
  exit?: RunExit;
  output?: string;
  failed?: boolean;
  /** The step's condition does not hold. */
  skip?: boolean;
  /** The step's condition holds, so the step may begin. Nothing is finished. */
  begin?: boolean;
  /** Why it failed, or why the agent took its branch. */
  reason?: string;
  /** In a for-each, from 1. The items of a parallel one may be reported in any order. */
  item?: number;
  /** Which visit to the step it is for, from 1. With this, a report that is sent twice counts once. */
  visit?: number;
  /** The decisions that follow the step, which then need no report of their own. */
  decisions?: { step: RunStep; exit: RunExit }[];
  inputs?: ReadonlyMap<string, unknown>;
  verdicts?: Verdict[];
  /** Nothing is finished: the agent is about to wait for the user. */
  wait?: boolean;
  /** It comes from a tool call that Runsheet saw, and the agent did not type it. */
  seen?: boolean;
}

export interface ToolCall {
  /** As the plan names it. */
  tool: string;
  /** A second name by which a hook's pattern may match it. */
  otherName?: string;
  input?: unknown;
  output?: unknown;
  /** Present if the call may count as a step's report. `result` is absent if the agent's program has cut it. */
  asReport?: { result?: string };
  /** Present if the call asked the user: the answers, by question. */
  answers?: Record<string, unknown>;
  /** The call only looks up other tools, as the agent may have to before it does a hook. */
  loadsTools?: boolean;
}

/** The agent wants to end its turn. */
export interface StopRequest {
  endsInQuestion?: boolean;
  /** Its message asks something, perhaps with options or other text after that. */
  hasQuestion?: boolean;
  /** Its previous request to stop was refused. */
  isRepeated?: boolean;
  /** A sub-agent, command or monitor is running in the background. */
  awaitsTask?: boolean;
  /** Its program obeys no more refusals in this turn. */
  isFinal?: boolean;
}

export interface HookOutcome {
  status: 'passed' | 'failed' | 'skipped';
  result?: string;
  /** The result's structured content, if the tool gave any. */
  data?: unknown;
  error?: string;
}

export interface DirectCallOutcome extends HookOutcome {
  /** The result holds the step's fields by name, as in a rehearsal, and not where the tool puts them. */
  isByFieldName?: boolean;
}

export interface CommandOutcome {
  exitCode?: number;
  stdout: string;
  stderr: string;
  /** Both streams of a failed command, in the order in which they were printed. */
  log?: string;
  /** Why it has no exit code, such as a timeout. That takes the failure port. */
  error?: string;
  /** Why it may not be run. That fails the run. */
  refusal?: string;
}

export type RunEvent =
  | { type: 'report'; report: AgentReport }
  | { type: 'cancel'; reason?: string }
  | { type: 'interrupt'; reason: string }
  /** Something outside the rules has gone wrong, such as a damaged file. By default, the run cannot be resumed. */
  | { type: 'fail'; reason: string; resumable?: boolean }
  /** Continues a failed or interrupted run. The inputs and the result in `corrections` replace the stored ones. */
  | { type: 'resume'; corrections?: AgentReport }
  /** `key` is the same for a second try at the same call. */
  | { type: 'beforeTool'; call: ToolCall; key: string }
  | { type: 'afterTool'; call: ToolCall; id: string }
  | { type: 'toolFailed'; call: ToolCall; error: string }
  | { type: 'stop'; stop: StopRequest }
  | { type: 'prompt'; isFromUser: boolean }
  /** Answers a `call` effect. `sent` holds the arguments after they were converted to the tool's schema. */
  | { type: 'callEnded'; execution: number; outcome: HookOutcome; sent?: unknown }
  /** Answers a `directCall` effect. */
  | { type: 'directCallEnded'; outcome: DirectCallOutcome; sent?: unknown }
  /** Gives the outcome of the command that has this number in `dueCommands`. */
  | { type: 'commandEnded'; number: number; outcome: CommandOutcome };

/** The engine raises these itself, as later stages of a `RunEvent`. It can pause for a tool call between any two. */
export type InternalEvent =
  | { type: 'drain' }
  | { type: 'skipOptional'; heldCall?: string }
  | { type: 'routeReport' | 'checkStep' | 'acceptStep' | 'stepAfterVerdicts' | 'acceptDecision'; report: AgentReport }
  | { type: 'verdict'; verdict: Verdict }
  | { type: 'refuse'; reason: string }
  | { type: 'admitCall'; key: string }
  | { type: 'handOver'; after: number }
  | { type: 'classifyStop'; stop: StopRequest }
  | { type: 'allowOrRefuseStop'; isPausing: boolean; isFinal?: boolean }
  | { type: 'endTurn' };

/** A handler returns the events that follow from its own. It returns this if none do. */
export const NO_EVENTS: readonly InternalEvent[] = [];

// What Runsheet must know of an agent's program. The rest of `runs/` speaks only in these terms.
import type { StopRequest, ToolCall } from '../../engine/events.ts';
import type { SessionNote } from '../notes.ts';
import type { RunKey } from '../run-paths.ts';

/** Where an event comes from. */
export interface EventSource {
  session: string;
  /** The folder that the agent is in. */
  folder?: string;
  isInSubAgent?: boolean;
}

export interface ToolEvent extends EventSource {
  type: 'beforeTool' | 'afterTool' | 'toolFailed';
  call: ToolCall;
  callId?: string;
  error?: string;
  /** Present if the call runs a command line. */
  shell?: ShellCall;
  /** The skill that the call has loaded. */
  skill?: string;
  /** Whether the export's `allowed-tools` cover the call. */
  isPreApproved?(rules: string[]): boolean;
}

export interface ShellCall {
  line: string;
  language: 'sh' | 'powershell';
  /** The agent asks to run it outside its sandbox, which only the user may allow. */
  leavesSandbox?: boolean;
}

export interface PromptEvent extends EventSource {
  type: 'prompt';
  isFromUser: boolean;
  /** The skill or command that the prompt starts. */
  skill?: string;
}

export interface StopEvent extends EventSource {
  type: 'stop';
  stop: StopRequest;
}

export type AgentEvent = ToolEvent | PromptEvent | StopEvent;

/** The JSON that an agent gives a hook. */
export interface HookInput {
  session_id: string;
  cwd?: string;
}

/** What to tell the agent's program. */
export interface HookAnswer {
  /** For the user. */
  notice?: string;
  /** For the agent. */
  context?: string;
  /** Why the tool call or the stop is refused. */
  refusal?: string;
  /** Ends the agent's turn, for this reason. */
  halt?: string;
  /** The tool call needs no prompt. */
  approves?: boolean;
}

/** A run that an event concerns. It has no note if its export cannot be found. */
export interface NotedRun {
  key: RunKey;
  note?: SessionNote;
}

/** An idle `runsheet hook` loads every adapter, so each must keep its imports small. */
export interface Agent {
  id: string;
  title: string;

  // These are called in `runsheet hook`.

  /** Returns undefined for an event that means nothing to a run. */
  readEvent(eventName: string, input: HookInput): AgentEvent | undefined;
  /** Returns the JSON to print, or undefined if there is nothing to say. */
  writeAnswer(eventName: string, answer: HookAnswer, input: HookInput): object | undefined;
  /** The folder in which the session began. */
  startFolder(): string;
  /** The runs that this hook must serve. `workflow` is given if the hook belongs to one export. */
  runsFor(event: AgentEvent, workflow?: string): Promise<NotedRun[]>;

  // These are called in a command that the agent has started, such as `runsheet step`.

  hasStartedThisProcess(): boolean;
  isSandboxed(): boolean;
  /** How the user turns on hooks that are not running. */
  hooksRemedy(workflow: string): string;
  /** Returns a warning if the hooks run, but will miss something. */
  gapInHooks?(session: string, needsToolCalls: boolean): string | undefined;

  /** The id of the agent's process, if it tells both its hooks and its commands. */
  processId?(): string;
}

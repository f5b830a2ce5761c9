// What Runsheet must know of an agent's program. The rest of `runs/` uses only these types.
import type { StopRequest, ToolCall } from '../../engine/events.ts';
import type { AgentProgram } from '../launch/launcher.ts';
import type { SessionNote } from '../notes.ts';
import type { RunKey } from '../run-paths.ts';
import type { Transcript } from '../usage.ts';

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

interface StopEvent extends EventSource {
  type: 'stop';
  stop: StopRequest;
}

export interface SessionEndEvent extends EventSource {
  type: 'sessionEnd';
}

export type AgentEvent = ToolEvent | PromptEvent | StopEvent | SessionEndEvent;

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

/** The file in a project to which `runsheet setup` adds the hooks. It lists them by event, under `hooks`. */
export interface HookSettings {
  path: string;
  /** What else the file must have. */
  requiredFields?: Record<string, unknown>;
  /** Otherwise the agent reads no hooks from a file that has a comment. */
  allowsComments?: boolean;
  events: string[];
  entry(command: string, event: string): object;
  /** What the user must do before the hooks run. */
  toApprove: string;
}

/** An idle `runsheet hook` loads every adapter, so each must keep its imports small. */
export interface Agent {
  id: string;
  title: string;
  /** The export that it runs. */
  target: 'claude-skill' | 'agent-skill';
  /** Where it has no Agent Skill of some name, it loads the one that was exported for Claude Code. */
  readsOtherSkills?: boolean;
  /** Its events have the user's answers to questions. */
  showsAnswers?: boolean;
  /** After this many refused stops in one turn, it ends the turn anyway. */
  maxRefusals?: number;
  /** Absent if an export brings its own hooks. */
  settings?: HookSettings;
  /** A plan names tools as Claude Code does. This gives the agent's name for one of them. */
  ownToolName?(nameInPlan: string): string;
  /** How Runsheet starts it. No hook needs this, so it loads on use. */
  loadProgram(): Promise<{ program: AgentProgram }>;

  /** Returns undefined if the agent has no such session, or its transcript cannot be read. */
  readTranscript?(session: string): Promise<Transcript | undefined>;

  // These are called in `runsheet hook`.

  /** Returns undefined for an event that means nothing to a run. */
  readEvent(eventName: string, input: HookInput): AgentEvent | undefined;
  /** Returns the JSON to print, or undefined if there is nothing to say. */
  writeAnswer(eventName: string, answer: HookAnswer, input: HookInput): object | undefined;
  /** The folder in which the session began. */
  startFolder(): string;
  /** The runs that a hook serves, if not all of the session's. `workflow` is given if it belongs to one export. */
  runsFor?(event: AgentEvent, workflow?: string): Promise<NotedRun[]>;
  /** For an agent that also runs the hooks of others. */
  hasStartedThisHook?(): boolean;
  /** For an agent whose name for a tool cannot be read without the plan's tools and patterns. */
  nameInPlan?(tool: string, namesInPlan: string[]): string;

  // These are called in a command that the agent has started, such as `runsheet step`.

  hasStartedThisProcess(): boolean;
  sessionId(): string | undefined;
  /** Runsheet cannot write to its data folder from here. */
  isSandboxed(): boolean;
  /** The sandbox also breaks the sockets by which Node talks to a child. */
  blocksSockets?(): boolean;
  /** How the user turns on hooks that are not running. */
  hooksRemedy(workflow: string): string;
  /** Returns a warning if the hooks run, but will miss something. */
  gapInHooks?(session: string, needsToolCalls: boolean): string | undefined;

  /** The id of the agent's process, if it tells both its hooks and its commands. */
  processId?(): string;
}

import { type Static, type TLiteral, type TUnion, Type } from '@sinclair/typebox';
import { HOOK_EVENTS } from '../workflow/hooks.ts';
import { OutputSchema } from '../workflow/results.ts';
import { OptionalFlag, OptionalText } from '../workflow/schema-parts.ts';
import type { InternalEvent } from './events.ts';
import { RunCommandSchema } from './plan.ts';

const Texts = Type.Array(Type.String());
const Time = Type.String({ pattern: String.raw`^\d{4}-(0\d|1[012])-[0-3]\dT[0-2]\d(:[0-5]\d){2}\.\d{3}Z$` });
const oneOf = <const Word extends string>(words: readonly Word[]): TUnion<TLiteral<Word>[]> =>
  Type.Union(words.map((word) => Type.Literal(word))) as TUnion<TLiteral<Word>[]>;

const OptionalNumber = Type.Optional(Type.Number());

/** A tool call that the agent made. */
const AgentCall = Type.Object({
  tool: Type.String(),
  parameters: Type.Unknown(),
  result: OptionalText,
  error: OptionalText,
  at: Time,
});

const HookExecution = Type.Object({
  /** Counts from 1 within the run. */
  number: Type.Number(),
  hookId: Type.String(),
  name: Type.String(),
  required: Type.Boolean(),
  event: oneOf(HOOK_EVENTS),
  /** The step's title or the tool's name. */
  subject: OptionalText,
  /** Who makes the call. Runsheet sees the agent's call, but cannot check the agent's verdict. */
  by: oneOf(['runsheet', 'agent']),
  status: oneOf(['running', 'waiting', 'passed', 'failed', 'skipped']),
  server: Type.String(),
  tool: OptionalText,
  parameters: Type.Optional(Type.Unknown()),
  /** What the agent was told to do. */
  instruction: OptionalText,
  result: OptionalText,
  error: OptionalText,
  /** Every call that the agent made to the hook's tools while it waited. `tool` and `result` are of the one that counted. */
  calls: Type.Optional(Type.Array(AgentCall)),
  /** In the body of a for-each, such as "3 of 7". */
  item: OptionalText,
  startedAt: Time,
  durationMs: OptionalNumber,
});

const StepReport = Type.Object({
  /** Grows from one entry to the next. */
  number: OptionalNumber,
  nodeId: Type.String(),
  title: Type.String(),
  at: Time,
  durationMs: OptionalNumber,
  /** Absent if the agent reported the step. */
  by: Type.Optional(Type.Literal('runsheet')),
  /** Runsheet saw the agent's tool call, and took that as the report. */
  seen: OptionalFlag,
  /** The title of the later step whose report counted for this one too. */
  reportedWith: OptionalText,
  /** How many earlier steps this report counted for. `durationMs` is for them all. */
  covers: OptionalNumber,
  failed: OptionalFlag,
  /** The label of the branch that it took, or the length of a for-each's list. */
  branch: OptionalText,
  /** Why it took that branch, or why it failed. */
  reason: OptionalText,
  /** For a command, this is the end of what it printed. */
  output: OptionalText,
  /** The command printed more than `output`, and all of it is in a file beside the run. */
  isCut: OptionalFlag,
  exitCode: OptionalNumber,
  /** The call of a direct step. */
  call: Type.Optional(
    Type.Object({ server: Type.String(), tool: OptionalText, parameters: Type.Optional(Type.Unknown()) }),
  ),
  /** A check that ran again because files had changed since it passed. */
  recheck: OptionalFlag,
  /** An action that had passed already, and was not repeated after a failed recheck. */
  notRepeated: OptionalFlag,
  /** Its `onlyIf` did not hold. */
  skipped: OptionalFlag,
  /** Set from the second round of its loop onwards. */
  attempt: OptionalNumber,
  /** In the body of a for-each, such as "3 of 7". */
  item: OptionalText,
});

/** A run as history shows it. Secrets are masked, and long texts and lists are cut. */
export const RunRecordSchema = Type.Object({
  id: Type.String(),
  /** `file` is the workflow's when the run started. A skill from another project has none, and `isExternal`. */
  workflow: Type.Object({
    id: Type.String(),
    name: Type.String(),
    file: OptionalText,
    isExternal: Type.Optional(Type.Boolean()),
  }),
  /** `waiting`: the agent has ended its turn. `interrupted`: its session ended, or started the workflow again. */
  status: oneOf(['running', 'waiting', 'completed', 'failed', 'cancelled', 'interrupted']),
  reason: OptionalText,
  /** The id of the step at which a failed run stopped, if one step was the cause. */
  failedAt: OptionalText,
  /** Identifies the workflow as it was. Absent if the run followed an export that was out of date. */
  revision: OptionalText,
  /** The revisions that it ran on before it was resumed on a changed workflow. */
  earlierRevisions: Type.Optional(Type.Array(Type.Object({ revision: OptionalText, until: Time }))),
  /** The model that the agent began the run with, if its transcript says so. */
  model: OptionalText,
  startedAt: Time,
  updatedAt: Time,
  inputs: Type.Optional(Type.Record(Type.String(), Type.Unknown())),
  /** The ids of the current steps, of the finished steps, and of the wires that were followed. */
  current: Texts,
  done: Texts,
  wires: Texts,
  /** The steps after the current ones that the agent may have reached, since no report is due before them. */
  ahead: Type.Optional(Texts),
  steps: Type.Array(StepReport),
  hooks: Type.Array(HookExecution),
  /** By the id of a for-each: how far it has come. */
  items: Type.Optional(Type.Record(Type.String(), Type.Object({ number: Type.Number(), count: Type.Number() }))),
  /** The agent's latest failed calls to the workflow's tools, except those that a hook execution lists. */
  failedCalls: Type.Optional(Type.Array(AgentCall)),
  /** Each time that the run was resumed, with the reason why it had stopped. */
  resumed: Type.Optional(Type.Array(Type.Object({ at: Time, after: OptionalText }))),
  /** What the agent's client did not let Runsheet see. */
  unwatched: OptionalText,
  /** How many of the earliest step reports and hook executions were dropped. */
  dropped: Type.Number(),
});

const HookTask = Type.Object({ do: Type.Literal('hook'), hookId: Type.String(), nodeId: OptionalText });

const Task = Type.Union([
  HookTask,
  Type.Object({ do: Type.Literal('leave'), nodeId: Type.String(), port: OptionalText }),
  Type.Object({ do: Type.Literal('begin'), nodeId: Type.String() }),
  Type.Object({ do: Type.Literal('checkOnlyIf'), nodeId: Type.String() }),
  Type.Object({ do: Type.Literal('item'), nodeId: Type.String(), item: Type.Number() }),
  Type.Object({ do: Type.Literal('failCall'), nodeId: Type.String(), reason: Type.String(), output: OptionalText }),
  Type.Object({ do: oneOf(['advance', 'finish']) }),
]);

const SeenCall = Type.Object({
  id: Type.String(),
  tool: Type.String(),
  parameters: Type.Unknown(),
  result: Type.String(),
});

/** Tasks that are done in order. The queue waits while the agent does a hook. */
const Queue = Type.Object({
  /** `steps`, or one of its own for a tool call. */
  id: Type.String(),
  tasks: Type.Array(Task),
  /** The execution of the hook that is first among the tasks, once it has begun. */
  execution: Type.Optional(Type.Number()),
  /** The calls since then that could satisfy that hook. */
  calls: Type.Array(SeenCall),
  tool: OptionalText,
  /** Identifies a refused tool call, which is allowed once these hooks have finished. */
  heldCall: OptionalText,
  /** Its tool call has finished a step, so the run goes no further until these hooks have finished. */
  holdsSteps: OptionalFlag,
});

/** A running for-each. `item` and `left` are indexes into its list, from 0. */
const ForEachRound = Type.Object({
  step: Type.String(),
  item: Type.Number(),
  count: Type.Number(),
  left: Type.Array(Type.Number()),
  /** When a parallel one began. */
  began: Type.Optional(Time),
  /** How many items of a parallel one a rule skipped before the others began. */
  skipped: OptionalNumber,
  /** In a parallel one, the next report may be of any item that is left. */
  isOpen: OptionalFlag,
});

/** A command on one item of a for-each. Outside one, `item` is empty. */
const CommandKey = Type.Object({
  step: Type.String(),
  item: Type.String(),
  /** For a Skill step: which check of the workflow that it ran. */
  check: OptionalText,
});

/** A required command of a workflow that a Skill step ran. `skill` and `step` say where it is defined. */
const CalledCheck = Type.Object({
  skill: Type.String(),
  step: Type.String(),
  title: Type.String(),
  command: RunCommandSchema,
  outputs: Type.Optional(Type.Array(OutputSchema)),
});

/** A check or an action that has passed. */
const Pass = Type.Object({
  ...CommandKey.properties,
  called: Type.Optional(CalledCheck),
  /** A recheck has sent the run down the failure path of this Skill step, and the check has not passed since. */
  tookFailurePath: OptionalFlag,
  /** The digest of the files that a check or an undecided command passed on. Absent if they changed while a check ran. */
  files: OptionalText,
  writesFiles: OptionalFlag,
  /** How many of its rechecks have changed files since the last other work. */
  repeats: OptionalNumber,
  isAction: OptionalFlag,
  /** An action that the run passes over the next time that it comes to it. */
  skipsNext: OptionalFlag,
});

/** The part of a run's state that history does not show. */
export const ProgressSchema = Type.Object({
  queues: Type.Array(Queue),
  /** Paths that have reached a step which has not begun. */
  arrivals: Type.Array(Type.Object({ from: Type.String(), to: Type.String() })),
  openGroups: Texts,
  /** How often each loop was taken, and each join that runs once was begun, in this round of what is around it. */
  loops: Type.Record(Type.String(), Type.Number()),
  /** Held tool calls that may now go ahead, once each. */
  released: Texts,
  executions: Type.Number(),
  refusals: Type.Number(),
  /** The agent may end its turn, until the user answers. */
  mayWait: OptionalFlag,
  /** A required hook failed in this turn, so the tool calls that it guards stay refused. */
  halted: OptionalFlag,
  /** When each current step or open call began, and its order number if it is a command. */
  begun: Type.Optional(Type.Array(Type.Object({ step: Type.String(), at: Time, command: OptionalNumber }))),
  commands: OptionalNumber,
  /** The ids of the current steps that do not begin until the agent has judged their condition. */
  unjudged: Type.Optional(Texts),
  /** By step id: how many of its visits the agent has reported. */
  visits: Type.Optional(Type.Record(Type.String(), Type.Number())),
  /** The steps that seen tool calls have finished since the agent's last report, with the port that each took. */
  seen: Type.Optional(Type.Array(Type.Object({ step: Type.String(), port: OptionalText }))),
  /**
   * An earlier command that a retry runs again first. `mayFail`: it had failed before, and the run took that path.
   * `waiting`: the ids of the queues that wait for its new result.
   */
  rerun: Type.Optional(Type.Object({ step: Type.String(), mayFail: OptionalFlag, waiting: Texts })),
  /** An outer for-each comes before those inside it. */
  rounds: Type.Optional(Type.Array(ForEachRound)),
  /** The required commands that have failed and not passed since. `item` names it in a for-each, and is empty outside one. */
  unpassed: Type.Optional(Type.Array(Type.Object({ step: Type.String(), item: Type.String() }))),
  passes: Type.Optional(Type.Array(Pass)),
  /** By the id of a check that is due: the digest of the files when it was ordered. */
  filesAtOrder: Type.Optional(Type.Record(Type.String(), Type.String())),
  /** The check that is running again, before an action or before the run completes. */
  rechecking: Type.Optional(CommandKey),
  /** The ids of the actions that the run has reached, and that wait for stale checks. */
  waitingActions: Type.Optional(Texts),
  /** An action has passed in this run, or in one that a Skill step ran. The caller of this run asks for that. */
  hasActed: OptionalFlag,
  /** The hooks on the workflow's end have fired, so a recheck that passes does not fire them again. */
  endHooksFired: OptionalFlag,
  /** By step id: the last decision on the way to it. Kept only if an end can fail the run. */
  decidedBy: Type.Optional(Type.Record(Type.String(), Type.String())),
  /** The completed runs of other workflows that a Skill step has been accepted for. */
  skillRuns: Type.Optional(Texts),
  /** How often loops with no limit have repeated since the last report. */
  unattended: OptionalNumber,
  /** The run has ended, but has kept what it needs to be resumed. */
  resumable: OptionalFlag,
  /** The agent's sessions that the run has been in. `hasOwnPlan`: the plan was made for that session alone. */
  sessions: Type.Optional(
    Type.Array(Type.Object({ id: Type.String(), leftAt: Type.Optional(Time), hasOwnPlan: OptionalFlag })),
  ),
  /** The key of the loop whose limit failed the run. */
  spent: OptionalText,
});

export interface RunState {
  record: RunRecord;
  progress: Static<typeof ProgressSchema>;
  /**
   * Exact values, which may be secret. A variable is stored under its path, and a tool call under its queue's id. A
   * command has `env-ID`. A for-each has `items-ID`, `result-N-ID` for each item, `last-ID` for the current item's
   * latest result, and `redo-ID` for the items to repeat. An item's result may be a `DeferredValue`.
   * `engine/outcomes.ts` has the names of the values that say which steps and items failed.
   */
  values: Record<string, unknown>;
  /** The internal events that wait for one of Runsheet's tool calls to end. Any other event drops them. */
  agenda?: InternalEvent[];
}

export type RunRecord = Static<typeof RunRecordSchema>;
export type RunStatus = RunRecord['status'];
export type HookExecution = Static<typeof HookExecution>;
export type StepReport = Static<typeof StepReport>;
export type AgentCall = Static<typeof AgentCall>;
export type Pass = Static<typeof Pass>;
export type ForEachRound = Static<typeof ForEachRound>;
export type Queue = Static<typeof Queue>;
export type Task = Static<typeof Task>;
export type HookTask = Static<typeof HookTask>;
export type RunSummary = Pick<RunRecord, 'id' | 'workflow' | 'status' | 'reason' | 'startedAt' | 'updatedAt'>;

import { type Static, type TLiteral, type TUnion, Type } from '@sinclair/typebox';
import { HOOK_EVENTS } from '../workflow/hooks.ts';
import { OptionalFlag, OptionalText } from '../workflow/schema-parts.ts';
import type { InternalEvent } from './events.ts';

const Texts = Type.Array(Type.String());
const Time = Type.String({ pattern: String.raw`^\d{4}-(0\d|1[012])-[0-3]\dT[0-2]\d(:[0-5]\d){2}\.\d{3}Z$` });
const oneOf = <const Word extends string>(words: readonly Word[]): TUnion<TLiteral<Word>[]> =>
  Type.Union(words.map((word) => Type.Literal(word))) as TUnion<TLiteral<Word>[]>;

const HookExecution = Type.Object({
  /** Counts from 1 within the run. */
  number: Type.Number(),
  hookId: Type.String(),
  name: Type.String(),
  required: Type.Boolean(),
  event: oneOf(HOOK_EVENTS),
  /** The step's title or the tool's name. */
  subject: OptionalText,
  /** Who makes the call. The agent's is observed, but its verdict is only its word. */
  by: oneOf(['runsheet', 'agent']),
  status: oneOf(['running', 'waiting', 'passed', 'failed', 'skipped']),
  server: Type.String(),
  tool: OptionalText,
  parameters: Type.Optional(Type.Unknown()),
  /** What the agent was told to do. */
  instruction: OptionalText,
  result: OptionalText,
  error: OptionalText,
  startedAt: Time,
  durationMs: Type.Optional(Type.Number()),
});

const StepReport = Type.Object({
  nodeId: Type.String(),
  title: Type.String(),
  at: Time,
  /** The label of the branch that it took. */
  branch: OptionalText,
  output: OptionalText,
});

/** A run as history shows it. Secrets are masked, and long texts and lists are cut. */
export const RunRecordSchema = Type.Object({
  id: Type.String(),
  workflow: Type.Object({ id: Type.String(), name: Type.String() }),
  /** `waiting`: the agent has ended its turn. `interrupted`: its session ended, or started the workflow again. */
  status: oneOf(['running', 'waiting', 'completed', 'failed', 'cancelled', 'interrupted']),
  reason: OptionalText,
  startedAt: Time,
  updatedAt: Time,
  /** By node and wire id: the steps in hand, those reported, and the wires followed. */
  current: Texts,
  done: Texts,
  wires: Texts,
  steps: Type.Array(StepReport),
  hooks: Type.Array(HookExecution),
  /** How many of the earliest step reports and hook executions were dropped. */
  dropped: Type.Number(),
});

const HookTask = Type.Object({ do: Type.Literal('hook'), hookId: Type.String(), nodeId: OptionalText });

const Task = Type.Union([
  HookTask,
  Type.Object({ do: Type.Literal('leave'), nodeId: Type.String(), port: OptionalText }),
  Type.Object({ do: Type.Literal('begin'), nodeId: Type.String() }),
  Type.Object({ do: oneOf(['advance', 'finish']) }),
]);

const SeenCall = Type.Object({
  id: Type.String(),
  tool: Type.String(),
  parameters: Type.Unknown(),
  result: Type.String(),
});

/** Work that goes in order, and that waits while the agent does a hook. */
const Queue = Type.Object({
  /** `steps`, or one of its own for a tool call. */
  id: Type.String(),
  tasks: Type.Array(Task),
  /** The execution of the hook that is first among the tasks, once it has begun. */
  execution: Type.Optional(Type.Number()),
  /** The calls since then that could satisfy that hook. */
  calls: Type.Array(SeenCall),
  tool: OptionalText,
  /** Identifies a refused tool call, which may go ahead once these hooks are through. */
  heldCall: OptionalText,
});

/** Where the run stands, beyond what history shows. */
export const ProgressSchema = Type.Object({
  queues: Type.Array(Queue),
  /** Paths that have reached a step which has not begun. */
  arrivals: Type.Array(Type.Object({ from: Type.String(), to: Type.String() })),
  openGroups: Texts,
  /** How often each bounded loop was taken. */
  loops: Type.Record(Type.String(), Type.Number()),
  /** Held tool calls that may now go ahead, once each. */
  released: Texts,
  executions: Type.Number(),
  refusals: Type.Number(),
  /** The agent may end its turn, until the user answers. */
  mayWait: OptionalFlag,
  /** A required hook failed in this turn, so the tool calls that it guards stay refused. */
  halted: OptionalFlag,
});

export interface RunState {
  record: RunRecord;
  progress: Static<typeof ProgressSchema>;
  /** The exact values that hooks use: `inputs.NAME`, `steps.NAME`, and a tool call under the id of its queue. */
  values: Record<string, unknown>;
  /** While a call is out: the rest of the event that led to it. Any event but the call's end drops it. */
  agenda?: InternalEvent[];
}

export type RunRecord = Static<typeof RunRecordSchema>;
export type RunStatus = RunRecord['status'];
export type HookExecution = Static<typeof HookExecution>;
export type StepReport = Static<typeof StepReport>;
export type Queue = Static<typeof Queue>;
export type Task = Static<typeof Task>;
export type HookTask = Static<typeof HookTask>;
export type RunSummary = Pick<RunRecord, 'id' | 'workflow' | 'status' | 'reason' | 'startedAt' | 'updatedAt'>;

// The work that a run has still to do, and the queues in which it waits.
import { type Static, Type } from '@sinclair/typebox';
import { OptionalFlag, OptionalText } from '../workflow/schema-parts.ts';
import { oneOf } from './schema-parts.ts';

const HookTask = Type.Object({ do: Type.Literal('hook'), hookId: Type.String(), nodeId: OptionalText });

const Task = Type.Union([
  HookTask,
  // Follows the wires of a step that has ended.
  Type.Object({ do: Type.Literal('leave'), nodeId: Type.String(), port: OptionalText }),
  Type.Object({ do: Type.Literal('begin'), nodeId: Type.String() }),
  Type.Object({ do: Type.Literal('checkOnlyIf'), nodeId: Type.String() }),
  // Makes this item the current one of a for-each.
  Type.Object({ do: Type.Literal('item'), nodeId: Type.String(), item: Type.Number() }),
  Type.Object({ do: Type.Literal('failCall'), nodeId: Type.String(), reason: Type.String(), output: OptionalText }),
  // `advance` begins the steps that are ready, and `finish` completes the run.
  Type.Object({ do: oneOf(['advance', 'finish']) }),
]);

const SeenCall = Type.Object({
  id: Type.String(),
  tool: Type.String(),
  parameters: Type.Unknown(),
  result: Type.String(),
});

/** Tasks that are done in order. The queue waits while the agent does a hook. */
export const QueueSchema = Type.Object({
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

export type Queue = Static<typeof QueueSchema>;
export type Task = Static<typeof Task>;
export type HookTask = Static<typeof HookTask>;

/** A function that moves the run returns the tasks that follow. It returns this if the run now waits, or has ended. */
export const NO_TASKS: readonly Task[] = [];

// The part of a run that only the engine needs.
import { type Static, Type } from '@sinclair/typebox';
import { OutputSchema } from '../workflow/results.ts';
import { OptionalFlag, OptionalText } from '../workflow/schema-parts.ts';
import { RunCommandSchema } from './plan.ts';
import { OptionalNumber, Texts, Time } from './schema-parts.ts';
import { QueueSchema } from './tasks.ts';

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
  /**
   * The next report may be of any item that is left. Only a parallel one has this, and not while an item that has just
   * been reported is ending. Stored runs have this name, so it is read through `takesAnyItem`.
   */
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
  /** The command's `env` after `withStepIds`. Missing if it has none, and in a run of version 0.1.0. */
  envByStepId: RunCommandSchema.properties.env,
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
  /** It is stale because a new export has changed the check. */
  isEdited: OptionalFlag,
  /** How many of its rechecks have changed files since the last other work. */
  repeats: OptionalNumber,
  isAction: OptionalFlag,
  /** An action that the run passes over the next time that it comes to it. */
  skipsNext: OptionalFlag,
});

export const ProgressSchema = Type.Object({
  queues: Type.Array(QueueSchema),
  /** Paths that have reached a step which has not begun. */
  arrivals: Type.Array(Type.Object({ from: Type.String(), to: Type.String() })),
  openGroups: Texts,
  /** How often each loop was taken, and each join that runs once was begun, in this round of what is around it. */
  loops: Type.Record(Type.String(), Type.Number()),
  /** The keys of the held tool calls whose hooks have finished. The agent's next try of each is allowed, once. */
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
  /** The ids of the required commands and hooks that an export has added or changed, and that the run has not met since. */
  changedGates: Type.Optional(Texts),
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
  /** If a loop has failed the run by reaching its limit: its key in `loops`. It is read through `loopAtLimit`. */
  spent: OptionalText,
});

export type Progress = Static<typeof ProgressSchema>;
export type Pass = Static<typeof Pass>;
export type ForEachRound = Static<typeof ForEachRound>;

// The part of a run that history shows.
import { type Static, Type } from '@sinclair/typebox';
import { HOOK_EVENTS } from '../workflow/hooks.ts';
import { OptionalFlag, OptionalText } from '../workflow/schema-parts.ts';
import { OptionalNumber, oneOf, Texts, Time } from './schema-parts.ts';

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
  /** A check that ran again because its pass was stale. */
  recheck: OptionalFlag,
  /** The cause of the recheck was a new export that changed the check, and not a change of files. */
  edited: OptionalFlag,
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

export type RunRecord = Static<typeof RunRecordSchema>;
export type RunStatus = RunRecord['status'];
export type HookExecution = Static<typeof HookExecution>;
export type StepReport = Static<typeof StepReport>;
export type AgentCall = Static<typeof AgentCall>;
export type RunSummary = Pick<RunRecord, 'id' | 'workflow' | 'status' | 'reason' | 'startedAt' | 'updatedAt'>;

import { type Static, Type } from '@sinclair/typebox';
import { HOOK_EVENTS } from '../workflow/hooks.ts';
import { OptionalFlag, OptionalText } from '../workflow/schema-parts.ts';

/** Exports embed the `step` and `hook` commands, so what protocol 1 means never changes. */
export const PROTOCOL = 1;

const Texts = Type.Array(Type.String());
const Values = Type.Record(Type.String(), Type.Unknown());

const Exit = Type.Object({
  port: Type.String(),
  /** What `--branch` takes. */
  word: Type.String(),
  label: OptionalText,
  /** Several run in parallel. */
  to: Type.Array(
    Type.Object({ step: Type.String(), wire: Type.String(), maxIterations: Type.Optional(Type.Number()) }),
  ),
});

const Step = Type.Object({
  id: Type.String(),
  name: Type.String(),
  /** What the agent calls it in a report. */
  word: Type.String(),
  title: Type.String(),
  group: OptionalText,
  asksUser: OptionalFlag,
  /** A hook uses its result. */
  needsOutput: OptionalFlag,
  /** The parallel paths that meet here, each as the steps by which it may arrive. */
  waitsFor: Type.Optional(Type.Array(Texts)),
  /** An end has none. */
  exits: Type.Array(Exit),
});

const McpHook = Type.Object({
  id: Type.String(),
  /** What `--pass` and `--fail` take. */
  word: Type.String(),
  name: Type.String(),
  required: Type.Boolean(),
  when: Type.Object({
    event: Type.Union(HOOK_EVENTS.map((event) => Type.Literal(event))),
    nodeId: OptionalText,
    tool: OptionalText,
  }),
  /** `when.tool` as a regular expression. */
  matches: OptionalText,
  timeoutSeconds: Type.Number(),
  call: Type.Object({
    server: Type.String(),
    tool: OptionalText,
    arguments: Type.Optional(Values),
    intent: OptionalText,
  }),
  /** Present when the agent makes the call. */
  agent: Type.Optional(
    Type.Object({
      /** As Claude Code names them. One that ends in `*` stands for every tool of the server. */
      tools: Texts,
      /** Those that may write, and that the author has not pre-approved. */
      toConfirm: Texts,
      reason: OptionalText,
      inputs: Type.Optional(Type.Unknown()),
      outputs: Type.Optional(Texts),
      failureCriteria: OptionalText,
    }),
  ),
});

/** What Runsheet needs to follow a run. It is written with the export, so later edits to the workflow do not reach it. */
export const RunPlanSchema = Type.Object({
  protocol: Type.Literal(PROTOCOL),
  /** Of the skill or command. */
  name: Type.String(),
  workflow: Type.Object({ id: Type.String(), name: Type.String() }),
  /** `needed`: a hook uses it, and it is required and has no default. */
  inputs: Type.Array(
    Type.Object({ name: Type.String(), default: Type.Optional(Type.Unknown()), needed: OptionalFlag }),
  ),
  /** In running order, so that a step's place is its number. The start is first. */
  steps: Type.Array(Step, { minItems: 1 }),
  /** Titles by id. */
  groups: Type.Record(Type.String(), Type.String()),
  hooks: Type.Array(McpHook),
});

export type RunPlan = Static<typeof RunPlanSchema>;
export type RunStep = Static<typeof Step>;
export type RunExit = Static<typeof Exit>;
export type RunMcpHook = Static<typeof McpHook>;

import { type Static, Type } from '@sinclair/typebox';
import { HOOK_EVENTS } from '../workflow/hooks.ts';
import { OutputSchema } from '../workflow/results.ts';
import { RuleSchema } from '../workflow/rules.ts';
import { Choice, OptionalFlag, OptionalText } from '../workflow/schema-parts.ts';
import { OptionalNumber, Texts } from './schema-parts.ts';

/** Exports embed the `step` and `hook` commands, so what protocol 1 means never changes. */
export const PROTOCOL = 1;
/** The value of a plan's `protocol` field. Runsheet refuses a later version, whose checks it might not enforce. */
export const PLAN_VERSION = 3;

const Values = Type.Record(Type.String(), Type.Unknown());

const Target = Type.Object({
  step: Type.String(),
  wire: Type.String(),
  maxIterations: OptionalNumber,
  whenExhausted: OptionalFlag,
  /**
   * The later step that has this loop's limit and a `whenExhausted` wire. At the limit, the run takes that wire at
   * once.
   */
  wayOutAt: OptionalText,
  /** The wire goes back to an earlier step. Returning to a for-each for its next item does not count. */
  loops: OptionalFlag,
  /** The counts that are reset when the wire is taken: those of inner loops, and of joins that must run again. */
  resets: Type.Optional(Texts),
});

const Exit = Type.Object({
  port: Type.String(),
  /** What `--branch` takes. */
  word: Type.String(),
  label: OptionalText,
  rule: Type.Optional(RuleSchema),
  /** Several targets run in parallel. */
  to: Type.Array(Target),
});

/** A command as the author wrote it. */
export const RunCommandSchema = Type.Object({
  command: Type.String(),
  env: Type.Optional(Type.Record(Type.String(), Type.String())),
  cwd: OptionalText,
  timeoutSeconds: OptionalNumber,
  required: OptionalFlag,
  /**
   * True for a check, which runs again if files have changed. False for an action, which never does. A required
   * command from format 1.4.0 has neither until its author chooses.
   */
  recheck: OptionalFlag,
});

const Call = Type.Object({
  server: Type.String(),
  tool: OptionalText,
  arguments: Type.Optional(Values),
  intent: OptionalText,
});

const DirectCall = Type.Object({
  call: Call,
  timeoutSeconds: Type.Number(),
  /** The server says that the tool changes nothing, so the call is safe to repeat. */
  readOnly: OptionalFlag,
});

const ForEach = Type.Object({
  /** The variable that holds the items. Without one, the agent reports them. */
  list: OptionalText,
  parallel: Type.Boolean(),
  maxItems: Type.Number(),
  body: Texts,
});

/** A call to another workflow. `body` has the ids of that workflow's steps and groups. */
const WorkflowCall = Type.Object({
  body: Texts,
  /** What it passes to the inputs whose names suggest a secret. History masks the values of these variables. */
  secretInputs: Type.Optional(Type.Record(Type.String(), Type.String())),
});

/** The step at which a called workflow ends. `call` is the id of its call, and the results may hold variables. */
const Return = Type.Object({ call: Type.String(), results: Type.Record(Type.String(), Type.String()) });

const OnlyIf = Type.Object({
  rule: Type.Optional(RuleSchema),
  condition: OptionalText,
  /** Runsheet acts when the step begins, so the agent must first report whether the condition holds. */
  judgedFirst: OptionalFlag,
});

const Step = Type.Object({
  id: Type.String(),
  name: Type.String(),
  /** What the agent calls it in a report. */
  word: Type.String(),
  title: Type.String(),
  group: OptionalText,
  asksUser: OptionalFlag,
  /** The text of its question, by which Runsheet knows the call that asks it. */
  question: OptionalText,
  /** It is the author's text in an opened skill, which the agent may pass over or come back to. */
  unordered: OptionalFlag,
  /** The export asks for no report of it. A report of a later step counts it as done. */
  unreported: OptionalFlag,
  /** Runsheet uses its result. */
  needsOutput: OptionalFlag,
  /** What that result must look like, if it has no declared fields. */
  outputForm: OptionalText,
  /** Only the agent's later steps use its result. The agent is shown that of a command, and keeps its own. */
  wantsOutput: OptionalFlag,
  outputs: Type.Optional(Type.Array(OutputSchema)),
  /** Those of its implicit fields, such as `outcome`, that the workflow uses. */
  implicitFields: Type.Optional(Texts),
  /** The labels of a question that allows several answers. */
  options: Type.Optional(Texts),
  onlyIf: Type.Optional(OnlyIf),
  /** The decision that follows it is batched with its report. */
  carries: OptionalFlag,
  command: Type.Optional(RunCommandSchema),
  /** The tool call that Runsheet makes for it. */
  direct: Type.Optional(DirectCall),
  /** The exact call that the agent makes for it, which counts as its report. The tool is named as in Claude Code. */
  agentCall: Type.Optional(Type.Object({ tool: Type.String(), arguments: Values })),
  /** The skill that it runs. If that is a tracked workflow, its run must complete. */
  skill: OptionalText,
  /** An end that fails the run. The message may hold variables. */
  fails: Type.Optional(Type.Object({ message: Type.String() })),
  forEach: Type.Optional(ForEach),
  call: Type.Optional(WorkflowCall),
  returns: Type.Optional(Return),
  /** The wires that lead back in the step's loop, and how many attempts the loop's limit allows. */
  loop: Type.Optional(Type.Object({ wires: Texts, attempts: OptionalNumber })),
  /** The parallel paths that meet here, each as the steps by which it may arrive. */
  waitsFor: Type.Optional(Type.Array(Texts)),
  /** A join that must not run again when one of its paths loops and arrives a second time. */
  runsOnce: OptionalFlag,
  /** An end has none. */
  exits: Type.Array(Exit),
  failure: Type.Optional(Exit),
});

const McpHook = Type.Object({
  id: Type.String(),
  /** What `--pass` and `--fail` take. */
  word: Type.String(),
  name: Type.String(),
  required: Type.Boolean(),
  when: Type.Object({
    event: Choice(HOOK_EVENTS),
    nodeId: OptionalText,
    tool: OptionalText,
  }),
  /** For a called workflow's hook on a tool: the id of the call during which it fires. */
  during: OptionalText,
  /** `when.tool` as a regular expression. */
  matches: OptionalText,
  timeoutSeconds: Type.Number(),
  call: Call,
  expect: Type.Optional(RuleSchema),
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
  protocol: Type.Integer({ minimum: 1, maximum: PLAN_VERSION }),
  /** The name of the skill or command. */
  name: Type.String(),
  workflow: Type.Object({ id: Type.String(), name: Type.String() }),
  /** `needed`: Runsheet uses it, and it is required and has no default. */
  inputs: Type.Array(
    Type.Object({ name: Type.String(), default: Type.Optional(Type.Unknown()), needed: OptionalFlag }),
  ),
  /** In running order, so that a step's index is its number. The start is first. */
  steps: Type.Array(Step, { minItems: 1 }),
  /** The names of the steps that can never run, such as disabled ones, and whose outcome is used. */
  alwaysSkipped: Type.Optional(Texts),
  /** The export shows no step numbers, so replies name a step by its title alone. */
  byTitle: OptionalFlag,
  /** Titles by id. */
  groups: Type.Record(Type.String(), Type.String()),
  hooks: Type.Array(McpHook),
  /** The MCP tools that steps call, as Claude Code names them. One that ends in `*` stands for a whole server. */
  tools: Type.Optional(Texts),
  /** The workflow's own results whose names suggest a secret. History masks the values of these variables. */
  secretResults: Type.Optional(Type.Record(Type.String(), Type.String())),
  /** The attached files by name, as paths from the project's root. */
  files: Type.Optional(Type.Record(Type.String(), Type.String())),
});

export type RunPlan = Static<typeof RunPlanSchema>;
export type RunStep = Static<typeof Step>;
export type RunExit = Static<typeof Exit>;
export type RunTarget = Static<typeof Target>;
export type RunCommand = Static<typeof RunCommandSchema>;
export type RunDirectCall = Static<typeof DirectCall>;
export type RunForEach = Static<typeof ForEach>;
export type RunCall = Static<typeof WorkflowCall>;
export type RunReturn = Static<typeof Return>;
export type RunMcpHook = Static<typeof McpHook>;

/**
 * The key under which a run counts how often it took a wire. It includes the step, because a wire through a disabled
 * step may have several targets.
 */
export const loopKey = ({ wire, step }: Pick<RunTarget, 'wire' | 'step'>): string => `${wire}>${step}`;

/** Its author has not said whether this required command from format 1.4.0 is a check or an action. */
export const isUndecided = ({ command }: RunStep): boolean =>
  command?.required === true && command.recheck === undefined;

/** An undecided command or a direct call may be a deploy, so each counts as an action. */
export const isAction = (step: RunStep): boolean =>
  step.command?.recheck === false || isUndecided(step) || step.direct !== undefined;

export const exitsOf = ({ exits, failure }: RunStep): RunExit[] => (failure ? [...exits, failure] : exits);

export const exitAt = (step: RunStep, port: string | undefined): RunExit | undefined =>
  exitsOf(step).find((exit) => exit.port === port);

/** Where the wires of all the step's exits lead. */
export const allTargetsOf = (step: RunStep): RunTarget[] => exitsOf(step).flatMap(({ to }) => to);

export const isEnd = ({ exits }: RunStep): boolean => exits.length === 0;

/** A failure port with no wire does not count. */
export const hasFailurePath = ({ failure }: RunStep): boolean => failure !== undefined && failure.to.length > 0;

export const isDecidedByRules = ({ exits }: RunStep): boolean => exits.some(({ rule }) => rule);

/** The step begins or ends a called workflow. */
const isEdgeOfCall = ({ call, returns }: RunStep): boolean => call !== undefined || returns !== undefined;

/** Runsheet does the step itself, so no report is taken for it. */
export const isAutomatic = (step: RunStep): boolean =>
  hasOutsideOutcome(step) || isEdgeOfCall(step) || step.forEach?.list !== undefined || isDecidedByRules(step);

/** Runsheet does the step, but its outcome comes from outside the run. A rehearsal must be given that outcome. */
export const hasOutsideOutcome = ({ command, direct }: RunStep): boolean =>
  command !== undefined || direct !== undefined;

/** The agent decides whether the step is skipped. */
export const hasCondition = ({ onlyIf }: RunStep): boolean => onlyIf?.condition !== undefined;

/** Its report names a branch. */
export const needsBranch = (step: RunStep): boolean =>
  step.exits.length > 1 && !step.forEach && !isDecidedByRules(step);

/** The result of a question with fixed answers is the label of its branch. */
export const isAnsweredByBranch = (step: RunStep): boolean => step.question !== undefined && needsBranch(step);

/** Whether a decision can be sent with the previous step's report. One that asks the user or has a result cannot. */
export const canBatchDecision = (step: RunStep): boolean => needsBranch(step) && !step.asksUser && !step.needsOutput;

/** Whether Runsheet can do every step and hook itself. A workflow with only a start and ends is left to the agent. */
export function needsNoAgent({ steps, hooks }: RunPlan): boolean {
  const [start] = steps;
  const work = steps.filter((step) => step !== start && !isEnd(step));
  const isAllAutomatic = work.every((step) => isAutomatic(step) && !hasCondition(step));
  return work.length > 0 && isAllAutomatic && !hooks.some(({ agent }) => agent);
}

/** Whether a hook fires on the way from `step` to `next`: on one of them, or on a group that is left or entered there. */
export function isHookOnTheWay({ when: { event, nodeId } }: RunMcpHook, step: RunStep, next: RunStep): boolean {
  if (nodeId === undefined) return false;
  const changesGroup = step.group !== next.group;
  const isOn = ({ id, group }: RunStep): boolean => nodeId === id || (changesGroup && nodeId === group);
  return (event === 'afterStep' && isOn(step)) || (event === 'beforeStep' && isOn(next));
}

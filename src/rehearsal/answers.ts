// Turns the answers of a rehearsal into the events that a real run would send to the engine.
import type { CommandOrder } from '../engine/commands.ts';
import type { HookOutcome, RunEvent, ToolCall } from '../engine/events.ts';
import { needsBranch, type RunExit, type RunMcpHook, type RunStep } from '../engine/plan.ts';
import { UserError } from '../workflow/errors.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { exactNumber } from '../workflow/numbers.ts';
import type { Output } from '../workflow/results.ts';
import { isRecord } from '../workflow/values.ts';
import { branchName, findBranch } from './names.ts';

const DEFAULT_ERROR = 'It was set to fail in the rehearsal.';

/** The outcome of one visit to a step or a hook. An empty answer means success. */
export interface Answer {
  /** A step's result, a free-text answer, a for-each's list, a command's standard output, or a hook's tool result. */
  output?: unknown;
  failed?: boolean;
  /** The step's condition does not hold. */
  skipped?: boolean;
  reason?: string;
  /** The label or id of a branch. At a question, this option is also the answer that later steps read. */
  branch?: string;
  /** Only for a command. */
  exitCode?: number;
  /** Only for a command. */
  stderr?: string;
  /** The step changes files, so the required checks that passed before it run again at the end. */
  changesFiles?: boolean;
}

export interface PendingStep {
  /** `list` is a for-each whose items the agent finds. `condition` is a step that begins only if the agent says so. */
  kind: 'step' | 'decision' | 'question' | 'list' | 'command' | 'condition';
  id: string;
  step: RunStep;
  /** The command to run, with the variables in its environment filled in. */
  command?: CommandOrder;
}

export interface PendingHook {
  kind: 'hook';
  id: string;
  hook: RunMcpHook;
  execution: number;
  /** If Runsheet makes the call: the value of each variable in its arguments. */
  variables?: Record<string, unknown>;
  /** If the agent makes the call: what it is told. */
  instruction?: string;
}

/** A step or a hook that is waiting for an answer. */
export type Pending = PendingStep | PendingHook;

export function pendingKindOf(step: RunStep): PendingStep['kind'] {
  if (step.command) return 'command';
  if (step.forEach) return 'list';
  if (step.asksUser) return 'question';
  return needsBranch(step) ? 'decision' : 'step';
}

/** Whether the step is a question with one branch for each option. */
export const isSingleChoice = (step: RunStep): boolean => step.asksUser === true && needsBranch(step);

/** Returns the branch that an answer takes. At a question, the option may be given as `output` instead. */
export function chosenBranch(step: RunStep, { branch, output }: Answer): RunExit | undefined {
  if (!needsBranch(step)) return undefined;
  if (branch !== undefined) return findBranch(step, branch);
  return step.asksUser && output !== undefined ? findBranch(step, asText(output)) : undefined;
}

function emptyValueOf({ type, choices }: Output): unknown {
  return { string: choices?.[0] ?? '', number: 0, boolean: false, list: [] }[type];
}

/** Returns the result to use when a step succeeds and the answer gives none. */
export function defaultOutput({ outputs, forEach, needsOutput }: RunStep): unknown {
  if (outputs) return Object.fromEntries(outputs.map((field) => [field.name, emptyValueOf(field)]));
  if (forEach) return [];
  return needsOutput ? '' : undefined;
}

/**
 * Turns text such as "0.50" into a number, in the result fields whose type is number. The YAML reader keeps an unquoted
 * `0.50` as text, because it could be a version.
 */
function withNumbersParsed(output: unknown, { outputs = [] }: RunStep): unknown {
  if (!isRecord(output)) return output;
  const converted = { ...output };
  for (const { name, type } of outputs) {
    const value = output[name];
    if (type !== 'number' || typeof value !== 'string') continue;
    const number = exactNumber(value);
    // The reader would have made an unquoted 5 a number itself. So the text "5" was quoted on purpose, and stays text.
    if (number !== undefined && String(number) !== value) converted[name] = number;
  }
  return converted;
}

const asTextIfGiven = (value: unknown): string | undefined => (value === undefined ? undefined : asText(value));

function commandEvent(step: RunStep, command: CommandOrder, answer: Answer): RunEvent {
  const { failed, reason, stderr = '' } = answer;
  const exitCode = answer.exitCode ?? (failed ? 1 : 0);
  const output = withNumbersParsed(answer.output, step) ?? (exitCode === 0 ? defaultOutput(step) : undefined);
  const outcome = { exitCode, stdout: asTextIfGiven(output) ?? '', stderr, error: failed ? reason : undefined };
  return { type: 'commandEnded', number: command.number, outcome };
}

function directCallEvent(step: RunStep, { failed, reason, output }: Answer): RunEvent {
  if (failed) return { type: 'directCallEnded', outcome: { status: 'failed', error: reason ?? DEFAULT_ERROR } };
  const result = asTextIfGiven(withNumbersParsed(output, step) ?? defaultOutput(step));
  // An answer gives the result's fields by name, whereas a real tool may put them anywhere in its result.
  return { type: 'directCallEnded', outcome: { status: 'passed', result, isByFieldName: true } };
}

/** Returns what an agent would pass as `--output`. */
function reportedOutput(step: RunStep, answer: Answer, branch: RunExit | undefined): unknown {
  if (answer.failed) {
    // An agent that reports a failure does not fill in the fields of the result.
    const givesFields = step.outputs !== undefined && isRecord(answer.output);
    return givesFields ? undefined : answer.output;
  }
  if (branch && step.asksUser) return branch.label;
  return withNumbersParsed(answer.output, step) ?? defaultOutput(step);
}

/** `item` is the number of the current item, for a step inside a for-each. */
export function stepEvent({ kind, step, command }: PendingStep, answer: Answer, item?: number): RunEvent {
  if (answer.skipped) return { type: 'report', report: { step, skip: true, reason: answer.reason, item } };
  if (kind === 'condition') return { type: 'report', report: { step, begin: true } };
  if (command) return commandEvent(step, command, answer);
  if (step.direct) return directCallEvent(step, answer);
  const { failed, reason } = answer;
  const exit = chosenBranch(step, answer);
  if (needsBranch(step) && !exit && !failed) {
    const names = step.exits.map((branch) => JSON.stringify(branchName(step.exits, branch)));
    throw new UserError('invalid', `"${step.name}" needs a branch: ${names.join(' or ')}.`);
  }
  const output = asTextIfGiven(reportedOutput(step, answer, exit));
  return { type: 'report', report: { step, exit, output, failed, reason, item } };
}

/** Returns the events before and after a tool call of the agent. `callId` must differ from those of other calls. */
export function toolCallEvents(call: ToolCall, callId: string, failed?: boolean): RunEvent[] {
  const before: RunEvent = { type: 'beforeTool', call, key: callId };
  if (failed) return [before, { type: 'toolFailed', call, error: DEFAULT_ERROR }];
  return [before, { type: 'afterTool', call, id: callId }];
}

/** The agent's verdict on a hook is part of a report. A report must name a step, and `anyStep` serves for that. */
export function hookEvents({ hook, execution }: PendingHook, answer: Answer, anyStep: RunStep): RunEvent[] {
  const { output, failed, reason } = answer;
  if (hook.agent) {
    // A pass needs a call to one of the hook's tools, so one is simulated. Any name will do in place of a final `*`.
    const tool = hook.agent.tools[0]?.replace(/\*$/, 'tool') ?? '';
    const report = { step: anyStep, verdicts: [{ hook, passes: !failed, reason }] };
    return [...toolCallEvents({ tool, output }, `hook-${execution}`), { type: 'report', report }];
  }
  const result = asTextIfGiven(output);
  const outcome: HookOutcome = failed
    ? { status: 'failed', result, error: reason ?? DEFAULT_ERROR }
    : { status: 'passed', result };
  return [{ type: 'callEnded', execution, outcome }];
}

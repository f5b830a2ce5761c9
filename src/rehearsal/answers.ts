import type { CommandOrder } from '../engine/commands.ts';
import type { RunEvent, ToolCall } from '../engine/events.ts';
import { needsBranch, type RunMcpHook, type RunStep } from '../engine/plan.ts';
import { UserError } from '../workflow/errors.ts';
import { asText } from '../workflow/mcp/arguments/fill.ts';
import { exactNumber } from '../workflow/numbers.ts';
import type { Output } from '../workflow/results.ts';
import { isRecord } from '../workflow/values.ts';
import { branchName, branchNamed } from './names.ts';

/** What one visit to a step or a hook comes to. With nothing set, it succeeds. */
export interface Answer {
  /** A result, the answer to a question, a for-each's list, a command's standard output, or what a hook's tool returns. */
  output?: unknown;
  failed?: boolean;
  reason?: string;
  /** A branch's label or port. */
  branch?: string;
  /** Only of a command. */
  exitCode?: number;
  stderr?: string;
}

export interface StepAsk {
  /** `list` is a for-each whose items the agent finds. A question has a branch if `needsBranch` says so. */
  kind: 'step' | 'decision' | 'question' | 'list' | 'command';
  id: string;
  step: RunStep;
  /** Of a command, with its environment filled in. */
  order?: CommandOrder;
}

export interface HookAsk {
  kind: 'hook';
  id: string;
  hook: RunMcpHook;
  execution: number;
  /** Of a detailed hook: the value of each variable in its arguments. */
  variables?: Record<string, unknown>;
  /** Of any other: what the agent is told. */
  instruction?: string;
}

/** What the run waits for. */
export type Ask = StepAsk | HookAsk;

export function kindOfAsk(step: RunStep): StepAsk['kind'] {
  if (step.command) return 'command';
  if (step.forEach) return 'list';
  if (step.asksUser) return 'question';
  return needsBranch(step) ? 'decision' : 'step';
}

const blankField = ({ type, choices }: Output): unknown =>
  ({ string: choices?.[0] ?? '', number: 0, boolean: false, list: [] })[type];

/** The result of a step that succeeds with none given, where the run needs one. */
export function blankOutput({ outputs, forEach, needsOutput }: RunStep): unknown {
  if (outputs) return Object.fromEntries(outputs.map((output) => [output.name, blankField(output)]));
  if (forEach) return [];
  return needsOutput ? '' : undefined;
}

/** The YAML reader keeps `0.50` as text, since it could be a version. The step's fields say when it is not. */
function withNumbers(output: unknown, { outputs = [] }: RunStep): unknown {
  if (!isRecord(output)) return output;
  const numbers = outputs.flatMap(({ name, type }) => {
    const number = type === 'number' && typeof output[name] === 'string' ? exactNumber(output[name]) : undefined;
    return number === undefined || String(number) === output[name] ? [] : [[name, number]];
  });
  return { ...output, ...Object.fromEntries(numbers) };
}

const REHEARSED = 'The rehearsal has it fail.';

/** The event by which a real run would learn of this answer. */
export function stepEvent({ step, order }: StepAsk, answer: Answer, item?: number): RunEvent {
  const { failed, branch, reason, exitCode = failed ? 1 : 0, stderr = '' } = answer;
  const given = withNumbers(answer.output, step) ?? (exitCode === 0 ? blankOutput(step) : undefined);
  const output = given === undefined ? undefined : asText(given);
  if (order) {
    const outcome = { exitCode, stdout: output ?? '', stderr, error: failed ? reason : undefined };
    return { type: 'commandEnded', number: order.number, outcome };
  }
  const exit = branch === undefined ? undefined : branchNamed(step, branch);
  if (needsBranch(step) && !exit && !failed) {
    const names = step.exits.map((one) => JSON.stringify(branchName(step.exits, one)));
    throw new UserError('invalid', `"${step.name}" needs a branch: ${names.join(' or ')}.`);
  }
  return { type: 'report', report: { step, exit, output, failed, reason, item } };
}

export const callEvents = (call: ToolCall, key: string, failed?: boolean): RunEvent[] => [
  { type: 'beforeTool', call, key },
  failed ? { type: 'toolFailed', call, error: REHEARSED } : { type: 'afterTool', call, id: key },
];

/** The agent makes its own hook's call and gives a verdict, in a report of any `step`. */
export function hookEvents(
  { hook, execution }: HookAsk,
  { output, failed, reason }: Answer,
  step: RunStep,
): RunEvent[] {
  if (hook.agent) {
    const tool = hook.agent.tools[0]?.replace(/\*$/, 'tool') ?? '';
    const verdicts = [{ hook, passes: !failed, reason }];
    return [...callEvents({ tool, output }, `hook-${execution}`), { type: 'report', report: { step, verdicts } }];
  }
  const result = output === undefined ? undefined : asText(output);
  const outcome = failed
    ? ({ status: 'failed', error: reason ?? REHEARSED } as const)
    : ({ status: 'passed' } as const);
  return [{ type: 'callEnded', execution, outcome: { ...outcome, result } }];
}

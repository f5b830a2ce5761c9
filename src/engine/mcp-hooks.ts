import { messageOf, UserError } from '../workflow/errors.ts';
import { asText, fillArguments } from '../workflow/mcp/arguments/fill.ts';
import { type Rule, ruleInWords } from '../workflow/rules.ts';
import { mapStrings, patched } from '../workflow/values.ts';
import { fillVariables } from '../workflow/variables.ts';
import type { HookOutcome, RunEvent } from './events.ts';
import type { RunMcpHook } from './plan.ts';
import type { HookExecution } from './record.ts';
import { evaluateRule } from './rules.ts';
import {
  enclosingRound,
  endRunAt,
  executionOf,
  itemPosition,
  mcpHookOf,
  type Redactor,
  type RunDraft,
  stepOf,
  type TrustedCall,
  type WaitingHook,
} from './run.ts';
import type { RunState } from './state.ts';
import type { HookTask, Queue } from './tasks.ts';
import { type Lookup, lookupIn, resultAt } from './variables.ts';

/** Requests the hook's tool call, or hands the hook to the agent. If neither is possible, the hook fails at once. */
export function fireHook(run: RunDraft, queue: Queue, task: HookTask, hook: RunMcpHook): void {
  const { plan, record, environment } = run;
  const { id: hookId, name, required, when, call, agent } = hook;
  // A hook on a tool call or on the whole workflow has no step or group. The empty id matches none.
  const { nodeId = '' } = task;
  const round = enclosingRound(run, nodeId);
  const execution: HookExecution = {
    number: ++run.progress.executions,
    hookId,
    name,
    required,
    event: when.event,
    subject: queue.tool ?? stepOf(plan, nodeId)?.title ?? plan.groups[nodeId],
    by: agent ? 'agent' : 'runsheet',
    status: agent ? 'waiting' : 'running',
    server: call.server,
    tool: call.tool,
    item: round && itemPosition(round),
    startedAt: environment.now,
  };
  record.hooks = [...record.hooks, execution];
  queue.execution = execution.number;
  const lookup = lookupIn(run, { queue, nodeId });
  try {
    if (agent) storeInstruction(run, queue, execution, instructionOf(hook, lookup));
    else execution.parameters = requestCall(run, hook, execution.number, lookup);
  } catch (error) {
    finishHook(run, queue, execution, { status: 'failed', error: messageOf(error) });
  }
}

/** Adds a `call` effect, and returns the masked arguments for history. */
function requestCall(run: RunDraft, hook: RunMcpHook, execution: number, lookup: Lookup): unknown {
  const { variables, filled } = prepareCall(run, hook, lookup, 'hook');
  const shown = run.environment.redact.value(filled);
  run.effects.push({ type: 'call', hook, execution, variables });
  return shown;
}

/** Looks up a call's variables, by path. Throws if one is missing or the call is not trusted, before any server starts. */
export function prepareCall(
  { environment }: RunDraft,
  trusted: TrustedCall,
  lookup: Lookup,
  owner: 'hook' | 'step',
): { variables: Record<string, unknown>; filled: Record<string, unknown> } {
  const refusal = environment.trustRefusal(trusted, owner);
  if (refusal) throw new UserError('failed', refusal);
  const variables: Record<string, unknown> = {};
  const filled = fillArguments(trusted.call.arguments ?? {}, (variable) => {
    variables[variable.path] ??= lookup(variable);
    return variables[variable.path];
  });
  return { variables, filled };
}

/** Finishes the hook whose tool call has ended. The outcome is ignored if that hook is no longer running. */
export function endHookCall(run: RunDraft, event: RunEvent & { type: 'callEnded' }): void {
  const { execution: executionNumber, outcome, sent: sentArguments } = event;
  const queue = run.progress.queues.find(({ execution }) => execution === executionNumber);
  const execution = queue && executionOf(run, queue);
  if (!queue || execution?.status !== 'running') return;
  // The arguments were converted to the tool's schema for the call. History shows them as sent, if it got that far.
  const parameters = sentArguments === undefined ? execution.parameters : run.environment.redact.value(sentArguments);
  const error = outcome.status === 'passed' ? unmetExpectation(run, queue, execution, outcome) : undefined;
  // A call that succeeded still fails the hook if its result is not the expected one.
  const checked = error ? { ...outcome, status: 'failed' as const, error } : outcome;
  finishHook(run, queue, { ...execution, parameters }, checked);
}

/** Says why the call's result does not meet the hook's `expect` rule, if it does not. */
function unmetExpectation(
  run: RunDraft,
  queue: Queue,
  { hookId }: HookExecution,
  outcome: HookOutcome,
): string | undefined {
  const rule = mcpHookOf(run.plan, hookId)?.expect;
  const [task] = queue.tasks;
  if (!rule || task?.do !== 'hook') return undefined;
  return whyUnmet(rule, lookupIn(run, { queue, nodeId: task.nodeId, outcome }), run.environment.redact);
}

/** Returns why a hook would fail on a test call outside a run. `samples` has the values of its variables, by path. */
export function whyUnmetOnSamples(
  { rule, samples }: { rule: Rule; samples: Record<string, unknown> },
  outcome: Pick<HookOutcome, 'result' | 'data'>,
  mask: (text: string) => string,
): string | undefined {
  const lookup: Lookup = ({ path, optional, raw }) => {
    const [head, ...keys] = path.split('.');
    const value = head === 'result' ? resultAt(outcome, keys) : samples[path];
    if (value === undefined && !optional) throw new UserError('failed', `The tool's result has no field ${raw}.`);
    return value === undefined ? '' : value;
  };
  return whyUnmet(rule, lookup, { text: mask, value: (value) => mapStrings(value, mask) });
}

/** Why a hook with this `expect` fails, if it does. */
function whyUnmet(rule: Rule, lookup: Lookup, redact: Redactor): string | undefined {
  try {
    const { holds, found } = evaluateRule(rule, lookup, redact);
    return holds ? undefined : `It expects that ${ruleInWords(rule)}, but ${found.join(' ')}`;
  } catch (error) {
    return messageOf(error);
  }
}

const exactInstructionName = ({ id }: Queue): string => `task-${id}`;

/**
 * Stores a hook's instruction in history, with secrets masked. If that changes the text, the exact text is kept among
 * the run's values, because the agent must be told that one.
 */
function storeInstruction(run: RunDraft, queue: Queue, execution: HookExecution, instruction: string): void {
  execution.instruction = run.environment.redact.text(instruction);
  const exact = execution.instruction === instruction ? undefined : instruction;
  run.values = patched(run.values, { [exactInstructionName(queue)]: exact });
}

export const instructionFor = ({ values }: RunState, { queue, execution }: WaitingHook): string =>
  asText(values[exactInstructionName(queue)] ?? execution.instruction);

/** Matches the path of a variable that holds a step's result, or the input or output of a tool call. */
const DATA_VARIABLE = /^(?:steps\.|tool\.input|tool\.output)/;

/** The text that tells the agent how to do a natural-language hook. */
function instructionOf({ call, agent }: RunMcpHook, lookup: Lookup): string {
  const { tools = [], toConfirm = [], reason, inputs, outputs, failureCriteria } = agent ?? {};
  // What a tool or a step produced is data, and quotes keep it from reading as a part of the task.
  const task = fillVariables(call.intent ?? '', (variable) => {
    const isData = DATA_VARIABLE.test(variable.path);
    return isData ? JSON.stringify(lookup(variable)) : asText(lookup(variable));
  });
  const toolList = tools.join(', ');
  const whatToCall = tools.length > 1 ? `what you need of ${toolList}` : toolList;
  const lines = [`Call ${whatToCall} yourself, not in a sub-agent, for this task: ${task}`];
  if (toConfirm.length > 0) {
    lines.push(`Ask the user to confirm before you call a tool that may write: ${toConfirm.join(', ')}`);
  }
  if (reason) lines.push(`Why: ${reason}`);
  if (inputs && Object.keys(inputs).length > 0) lines.push(`Inputs: ${JSON.stringify(inputs)}`);
  if (outputs?.length) lines.push(`Find out: ${outputs.join(', ')}`);
  if (failureCriteria) lines.push(`It fails if: ${failureCriteria}`);
  return lines.join('\n');
}

/**
 * Records the outcome of the queue's hook, and removes it from the queue. A required hook that fails ends the run, and
 * stays in the queue so that a resumed run tries it again.
 */
export function finishHook(
  run: RunDraft,
  queue: Queue,
  begun: HookExecution,
  { status, result, error }: HookOutcome,
): void {
  const { redact, now } = run.environment;
  const execution = {
    ...begun,
    status,
    result: result && redact.text(result),
    error: error && redact.text(error),
    durationMs: Date.parse(now) - Date.parse(begun.startedAt),
  };
  run.record.hooks = run.record.hooks.map((other) => (other.number === begun.number ? execution : other));
  run.effects.push({ type: 'announce', execution });
  queue.execution = undefined;
  queue.calls = [];
  const endsRun = status === 'failed' && execution.required;
  if (!endsRun) {
    queue.tasks = queue.tasks.slice(1);
    return;
  }
  const [task] = queue.tasks;
  const stepId = task?.do === 'hook' ? task.nodeId : undefined;
  endRunAt(run, stepId, `The required hook "${execution.name}" failed. ${execution.error}`);
  // Tool calls that a required hook guards now stay refused until the agent's turn ends.
  run.progress.halted = true;
}

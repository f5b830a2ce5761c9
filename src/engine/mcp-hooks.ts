import { messageOf, UserError } from '../workflow/errors.ts';
import { replaceVariables } from '../workflow/variables.ts';
import type { HookOutcome, RunEvent } from './events.ts';
import type { RunMcpHook } from './plan.ts';
import { type Draft, endRun, executionOf, stepOf } from './run.ts';
import type { HookExecution, HookTask, Queue } from './state.ts';
import { asText, type Lookup, lookupFor, resolveArguments } from './variables.ts';

/** Asks for the hook's call, or leaves it waiting for the agent. If neither can be, it fails at once. */
export function fireHook(run: Draft, queue: Queue, task: HookTask, hook: RunMcpHook): void {
  const { plan, record, environment } = run;
  const { id: hookId, name, required, when, call, agent } = hook;
  const { nodeId = '' } = task;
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
    startedAt: environment.now,
  };
  record.hooks = [...record.hooks, execution];
  queue.execution = execution.number;
  const lookup = lookupFor(run, queue, task);
  try {
    if (agent) execution.instruction = instructionOf(run, hook, lookup);
    else execution.parameters = requestCall(run, hook, execution.number, lookup);
  } catch (error) {
    settleHook(run, queue, execution, { status: 'failed', error: messageOf(error) });
  }
}

/** Gives the arguments as history shows them. A variable with no value throws, so that it starts no server. */
function requestCall({ environment, effects }: Draft, hook: RunMcpHook, execution: number, lookup: Lookup): unknown {
  const refusal = environment.trustRefusal(hook);
  if (refusal) throw new UserError('failed', refusal);
  const variables: Record<string, unknown> = {};
  const resolved = resolveArguments(hook.call.arguments ?? {}, (variable) => {
    variables[variable.path] ??= lookup(variable);
    return variables[variable.path];
  });
  const shown = environment.redact.value(resolved);
  effects.push({ type: 'call', hook, execution, variables });
  return shown;
}

export function endCall(run: Draft, { execution: number, outcome, sent }: RunEvent & { type: 'callEnded' }): [] {
  const queue = run.progress.queues.find(({ execution }) => execution === number);
  const execution = queue && executionOf(run, queue);
  if (!queue || execution?.status !== 'running') return [];
  const parameters = sent === undefined ? execution.parameters : run.environment.redact.value(sent);
  settleHook(run, queue, { ...execution, parameters }, outcome);
  return [];
}

function instructionOf({ environment: { redact } }: Draft, { call, agent }: RunMcpHook, lookup: Lookup): string {
  const { tools = [], toConfirm = [], reason, inputs, outputs, failureCriteria } = agent ?? {};
  // What a tool or a step produced is data, and quotes keep it from reading as a part of the task.
  const task = replaceVariables(call.intent ?? '', (variable) =>
    /^(?:steps\.|tool\.(?:in|out)put)/.test(variable.path)
      ? JSON.stringify(redact.value(lookup(variable)))
      : asText(redact.value(lookup(variable))),
  );
  const lines = [
    `Call ${tools.length > 1 ? 'what you need of ' : ''}${tools.join(', ')} yourself, not in a sub-agent, for this task: ${task}`,
    toConfirm.length > 0 && `Ask the user to confirm before you call a tool that may write: ${toConfirm.join(', ')}`,
    reason && `Why: ${reason}`,
    inputs && Object.keys(inputs).length > 0 && `Inputs: ${JSON.stringify(inputs)}`,
    outputs?.length && `Find out: ${outputs.join(', ')}`,
    failureCriteria && `It fails if: ${failureCriteria}`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** Records how the queue's hook ended, and moves the queue past it. A required hook that fails ends the run. */
export function settleHook(
  run: Draft,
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
  Object.assign(queue, { tasks: queue.tasks.slice(1), execution: undefined, calls: [] });
  if (status !== 'failed' || !execution.required) return;
  endRun(run, 'failed', `The required hook "${execution.name}" failed. ${execution.error}`);
  run.progress.halted = true;
}

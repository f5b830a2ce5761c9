import type { RunHook } from '../export/hooks/run-plan-schema.ts';
import { readRecords } from '../project/exports/records.ts';
import { isCallTrusted } from '../project/trust.ts';
import { messageOf, UserError } from '../workflow/errors.ts';
import { replaceVariables } from '../workflow/variables.ts';
import { endRun, type Run, saveRun } from './run.ts';
import { planPath } from './triage.ts';
import type { HookExecution, HookTask, Lane } from './types.ts';
import { asText, type Lookup, lookupFor, resolveArguments } from './variables.ts';

/** Why Runsheet may not make a hook's call, if it may not. */
export function trustRefusal({ root, key }: Run, { when, call, agent }: RunHook): string | undefined {
  if (!agent && !isCallTrusted(root, when, call)) {
    const record = [...readRecords(root).values()].find(({ files }) => Object.hasOwn(files, planPath(key.name)));
    return `The user has not trusted this hook. Only they may: in the editor's Hooks panel, or with runsheet trust ${record?.source ?? 'FILE'}`;
  }
}

/** Makes the hook's call, or hands it to the agent. The lane goes on unless the execution is left waiting. */
export async function fireHook(run: Run, lane: Lane, task: HookTask, hook: RunHook): Promise<void> {
  const { id: hookId, name, required, when, call, agent } = hook;
  const { nodeId = '' } = task;
  const execution: HookExecution = {
    number: ++run.progress.executions,
    ...{ hookId, name, required, event: when.event },
    subject: lane.tool ?? run.steps.get(nodeId)?.title ?? run.plan.groups[nodeId],
    by: agent ? 'agent' : 'runsheet',
    status: agent ? 'waiting' : 'running',
    server: call.server,
    tool: call.tool,
    startedAt: new Date().toISOString(),
  };
  run.record.hooks.push(execution);
  lane.execution = execution.number;
  const lookup = lookupFor(run, lane, task);
  let outcome: Outcome;
  try {
    if (agent) {
      execution.instruction = instructionOf(run, hook, lookup);
      return;
    }
    outcome = await makeCall(run, hook, execution, lookup);
  } catch (error) {
    outcome = { status: 'failed', error: messageOf(error) };
  }
  settleHook(run, lane, execution, outcome);
}

async function makeCall(run: Run, hook: RunHook, execution: HookExecution, lookup: Lookup): Promise<Outcome> {
  const { server, tool = '', arguments: written = {} } = hook.call;
  const refusal = trustRefusal(run, hook);
  if (refusal) throw new UserError('failed', refusal);
  const resolve = (schema?: Record<string, unknown>): Record<string, unknown> => {
    const resolved = resolveArguments(written, lookup, schema);
    execution.parameters = run.redact.value(resolved);
    return resolved;
  };
  // A variable with no value starts no server. And if this process is killed, history still shows the call.
  resolve();
  saveRun(run);
  const [{ callOnce }, { resultText }] = await Promise.all([import('../mcp/call-once.ts'), import('../mcp/result.ts')]);
  const result = await callOnce(run.root, { server, tool, arguments: resolve, timeoutSeconds: hook.timeoutSeconds });
  if (!result.isError) return { status: 'passed', result: resultText(result) };
  const said = JSON.stringify(run.redact.text(resultText(result)).slice(0, 1500));
  return { status: 'failed', error: `"${tool}" reported an error: ${said}. Mend its cause, or the hook's arguments.` };
}

function instructionOf({ redact }: Run, { call, agent }: RunHook, lookup: Lookup): string {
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

interface Outcome {
  status: 'passed' | 'failed' | 'skipped';
  result?: string;
  error?: string;
}

/** Records how the lane's hook ended, and moves the lane past it. A required hook that fails ends the run. */
export function settleHook(run: Run, lane: Lane, execution: HookExecution, { status, result, error }: Outcome): void {
  Object.assign(execution, {
    status,
    result: result && run.redact.text(result),
    error: error && run.redact.text(error),
    durationMs: Date.now() - Date.parse(execution.startedAt),
  });
  run.finished.push(execution);
  Object.assign(lane, { tasks: lane.tasks.slice(1), execution: undefined, calls: [] });
  if (status !== 'failed' || !execution.required) return;
  endRun(run, 'failed', `The required hook "${execution.name}" failed. ${execution.error}`);
  run.progress.halted = true;
}

import { randomUUID } from 'node:crypto';
import type { RunHook } from '../export/hooks/run-plan-schema.ts';
import { digestOf } from '../project/digest.ts';
import { isRecord } from '../workflow/values.ts';
import { addLane, drain, skipOptional } from './lanes.ts';
import { type Run, type Waiting, waitingHooks } from './run.ts';
import { type ClaudeEvent, hooksOnTool, isToolOf } from './triage.ts';
import { asText } from './variables.ts';

const MAX_SEEN_CALLS = 20;

/** An MCP result that is all text counts as that text. */
function outputOf({ tool_response: response = null }: ClaudeEvent): unknown {
  const isText = Array.isArray(response) && response.every((part) => isRecord(part) && part.type === 'text');
  return isText ? response.map(({ text }) => text).join('\n') : response;
}

/** A call that the agent makes for a hook hands it no further hook, or one hook would trigger the next for ever. */
function hooksFor(run: Run, trigger: 'beforeTool' | 'afterTool', tool: string): RunHook[] {
  const servesHook = waitingHooks(run).some(({ hook }) => tool === 'ToolSearch' || isToolOf(hook, tool));
  return hooksOnTool(run.plan, trigger, tool).filter(({ agent }) => !(agent && servesHook));
}

async function fire(run: Run, hooks: RunHook[], event: ClaudeEvent, heldCall?: string): Promise<void> {
  const id = randomUUID();
  const uses = (path: string): boolean => hooks.some(({ call }) => JSON.stringify(call).includes(path));
  const [input, output] = [uses('tool.input') && event.tool_input, uses('tool.output') && outputOf(event)];
  if (uses('tool.input') || uses('tool.output')) run.values.set(id, { input, output });
  const tasks = hooks.map((hook) => ({ do: 'hook' as const, hookId: hook.id }));
  addLane(run, { id, tasks, tool: event.tool_name, heldCall });
  await drain(run);
}

/** Fires the hooks that come before a tool call. Gives those that the call must wait for. */
export async function beforeToolCall(run: Run, event: ClaudeEvent): Promise<Waiting[]> {
  const { progress } = run;
  const tool = event.tool_name ?? '';
  const hooks = hooksFor(run, 'beforeTool', tool);
  // The agent words its description of a Bash call anew each time.
  const call = digestOf(tool, { ...event.tool_input, ...(tool === 'Bash' && { description: '' }) });
  const holdsIt = ({ lane }: Waiting): boolean => lane.heldCall === call;
  if (waitingHooks(run).some(holdsIt)) await skipOptional(run, holdsIt);
  else if (hooks.length > 0 && !progress.released.includes(call)) await fire(run, hooks, event, call);
  progress.released = progress.released.filter((other) => other !== call);
  return waitingHooks(run).filter(holdsIt);
}

/** Notes a successful call for the hooks that wait for one, then fires the hooks that come after it. */
export async function afterToolCall(run: Run, event: ClaudeEvent): Promise<Waiting[]> {
  const tool = event.tool_name ?? '';
  const waiting = waitingHooks(run);
  const id = event.tool_use_id ?? randomUUID();
  for (const { lane, hook } of waiting) {
    if (!isToolOf(hook, tool) || lane.calls.length >= MAX_SEEN_CALLS) continue;
    const [parameters, result] = [run.redact.value(event.tool_input), run.redact.text(asText(outputOf(event)))];
    lane.calls.push({ id, tool, parameters, result });
  }
  const hooks = hooksFor(run, 'afterTool', tool);
  if (hooks.length > 0) await fire(run, hooks, event);
  return waitingHooks(run).filter(({ execution }) => !waiting.some((earlier) => earlier.execution === execution));
}

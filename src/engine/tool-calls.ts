import { asText } from '../workflow/mcp/arguments/fill.ts';
import { matchesCall } from '../workflow/tool-patterns.ts';
import type { AgentReport, InternalEvent, ToolCall } from './events.ts';
import { NO_EVENTS } from './events.ts';
import { handlePrompt } from './guard.ts';
import type { RunMcpHook } from './plan.ts';
import { reportFromUserAnswer } from './questions.ts';
import type { AgentCall } from './record.ts';
import { type RunDraft, refuse, type WaitingHook, waitingHooks, workflowCallsAround } from './run.ts';
import { reportFromToolCall } from './seen-calls.ts';
import type { Queue } from './tasks.ts';
import { includesTool, isToolOf } from './tool-patterns.ts';

type ToolTrigger = 'beforeTool' | 'afterTool';

const MAX_SEEN_CALLS = 20;
const MAX_LISTED_CALLS = 50;

const usesVariable = (hooks: RunMcpHook[], path: string): boolean =>
  hooks.some(({ call, expect }) => JSON.stringify([call, expect]).includes(path));

/** A called workflow's hook on a tool fires only while that call is under way. */
function isInForce({ plan, record, progress }: RunDraft, { during }: RunMcpHook): boolean {
  // `during` is the id of the calling step. The workflow's own hooks have none.
  if (during === undefined) return true;
  const isCallOpen = progress.begun?.some(({ step }) => step === during);
  if (isCallOpen) return true;
  // A failed recheck can take the run back into a call that had ended.
  return record.current.some((step) => workflowCallsAround(plan, step).some(({ id }) => id === during));
}

/** The hooks in force whose tool pattern matches the call. */
function hooksMatching(run: RunDraft, trigger: ToolTrigger, { tool, otherName, input }: ToolCall): RunMcpHook[] {
  const hooks = run.plan.hooks.filter((hook) => hook.when.event === trigger && isInForce(run, hook));
  const names = otherName ? [tool, otherName] : [tool];
  const { linearMatcher } = run.environment;
  return hooks.filter(({ when }) => names.some((name) => matchesCall(when.tool ?? '', name, input, linearMatcher)));
}

/**
 * Returns the hooks that a tool call triggers. If the agent makes the call in order to do a waiting hook, the hooks
 * that the agent would have to do are left out. Otherwise hooks could trigger each other for ever.
 */
function hooksToFire(run: RunDraft, trigger: ToolTrigger, call: ToolCall): RunMcpHook[] {
  const { tool, loadsTools } = call;
  const hooks = hooksMatching(run, trigger, call);
  // The agent may have to look up a hook's tool before it can call it.
  const isForWaitingHook = waitingHooks(run).some(({ hook }) => loadsTools || isToolOf(hook, tool));
  return isForWaitingHook ? hooks.filter(({ agent }) => !agent) : hooks;
}

/** A tool's input or output can be large, so it is stored only if a hook uses it. An unused one is stored as `false`. */
function storeCallIfUsed(run: RunDraft, queueId: string, hooks: RunMcpHook[], call: ToolCall): void {
  const usesInput = usesVariable(hooks, 'tool.input');
  const usesOutput = usesVariable(hooks, 'tool.output');
  if (!usesInput && !usesOutput) return;
  run.values = { ...run.values, [queueId]: { input: usesInput && call.input, output: usesOutput && call.output } };
}

/** Gives the hooks on a tool call a queue of their own. `holds` says what must wait until they have finished. */
function queueHooks(
  run: RunDraft,
  hooks: RunMcpHook[],
  call: ToolCall,
  holds: Pick<Queue, 'heldCall' | 'holdsSteps'>,
): void {
  if (hooks.length === 0) return;
  const { queues, executions } = run.progress;
  const id = `tool-${executions}-${queues.length}`;
  storeCallIfUsed(run, id, hooks, call);
  const tasks = hooks.map((hook) => ({ do: 'hook' as const, hookId: hook.id }));
  queues.push({ id, tasks, tool: call.tool, ...holds, calls: [] });
}

/** The events that fire these hooks, once they are queued. */
const eventsToFire = (hooks: RunMcpHook[]): readonly InternalEvent[] =>
  hooks.length > 0 ? [{ type: 'drain' }] : NO_EVENTS;

/** A run has the status `waiting` once the agent has ended its turn. A tool call shows that it is at work again. */
function markAgentWorking({ record }: RunDraft): void {
  record.status = 'running';
}

/**
 * Fires the hooks that come before a tool call, and then allows or holds the call. A second try at a held call has the
 * same `key`, and fires no hooks again.
 */
export function beforeToolCall(run: RunDraft, call: ToolCall, key: string): readonly InternalEvent[] {
  markAgentWorking(run);
  const admit = { type: 'admitCall', key } as const;
  const isHeld = waitingHooks(run).some(({ queue }) => queue.heldCall === key);
  // The agent tries again without a verdict. The optional hooks are skipped, and a required one still holds the call.
  if (isHeld) return [{ type: 'skipOptional', heldCall: key }, admit];
  // The hooks that held this call have finished.
  if (run.progress.released.includes(key)) return [admit];
  const hooks = hooksToFire(run, 'beforeTool', call);
  queueHooks(run, hooks, call, { heldCall: key });
  return [...eventsToFire(hooks), admit];
}

/** Allows the call, unless the agent must first do the hooks that hold it. */
export function admitCall(run: RunDraft, key: string): void {
  run.progress.released = run.progress.released.filter((other) => other !== key);
  handOver(run, ({ queue }) => queue.heldCall === key);
}

/** Stores a successful call for the hooks that the agent may be doing with it, since a pass needs such a call. */
function recordCallForHooks(run: RunDraft, { tool, input, output }: ToolCall, callId: string): void {
  const { redact } = run.environment;
  for (const { queue, execution } of hooksWaitingFor(run, tool)) {
    const seen = { tool, parameters: redact.value(input), result: redact.text(asText(output ?? null)) };
    // A verdict uses the earliest call in the queue, so later ones can be left out. History gets the call either way.
    if (queue.calls.length < MAX_SEEN_CALLS) queue.calls = [...queue.calls, { id: callId, ...seen }];
    addCallToExecution(run, execution.number, seen);
  }
}

const hooksWaitingFor = (run: RunDraft, tool: string): WaitingHook[] =>
  waitingHooks(run).filter(({ hook }) => isToolOf(hook, tool));

/** Fires the hooks that come after a successful call. The call may also count as a step's report. */
export function afterToolCall(run: RunDraft, call: ToolCall, callId: string): readonly InternalEvent[] {
  markAgentWorking(run);
  // The user has answered a question through this tool, which counts as a prompt from the user.
  if (call.answers) handlePrompt(run, { isFromUser: true });
  recordCallForHooks(run, call, callId);
  const { report, refusal } = reportFromToolCall(run, call);
  const events = report ? afterCallThatEndsStep(run, call, report) : afterOtherCall(run, call);
  events.push(eventToGiveAgentNewHooks(run));
  // No event is handled after a refusal, so it goes last.
  if (refusal) events.push({ type: 'refuse', reason: refusal });
  return events;
}

function afterCallThatEndsStep(run: RunDraft, call: ToolCall, report: AgentReport): InternalEvent[] {
  // The run must not move to the next step until these hooks have finished.
  queueHooks(run, hooksToFire(run, 'afterTool', call), call, { holdsSteps: true });
  // Accepting a report works through all queues, so it fires these hooks too.
  return [{ type: 'checkStep', report }];
}

function afterOtherCall(run: RunDraft, call: ToolCall): InternalEvent[] {
  const hooks = hooksToFire(run, 'afterTool', call);
  queueHooks(run, hooks, call, {});
  return [...eventsToFire(hooks), ...reportFromUserAnswer(run, call)];
}

/** The event that tells the agent to do its share of the hooks that fire between now and that event. */
function eventToGiveAgentNewHooks({ progress }: RunDraft): InternalEvent {
  const latestExecutionNumber = progress.executions;
  return { type: 'handOver', after: latestExecutionNumber };
}

/**
 * Handles a tool call that has failed. If it is a step's own call, that step fails. Any other call to one of the
 * workflow's tools is only added to history. A failed call never triggers a hook, and never lets one pass.
 */
export function toolCallFailed(run: RunDraft, call: ToolCall, error: string): readonly InternalEvent[] {
  const { record, environment, plan } = run;
  const { tool, input } = call;
  const { report, refusal } = reportFromToolCall(run, call, error);
  if (report) return [{ type: 'checkStep', report }];

  const isToolOfWorkflow = includesTool(plan.tools, tool) || plan.hooks.some((hook) => isToolOf(hook, tool));
  if (!isToolOfWorkflow) return NO_EVENTS;
  const entry = { tool, parameters: environment.redact.value(input), error: environment.redact.text(error) };
  // History shows the call under each hook that waits for this tool, or else in the run's own list.
  const waiting = hooksWaitingFor(run, tool);
  for (const { execution } of waiting) addCallToExecution(run, execution.number, entry);
  if (waiting.length === 0) record.failedCalls = withCall(run, record.failedCalls, entry);
  return refusal ? [{ type: 'refuse', reason: refusal }] : NO_EVENTS;
}

/** Returns the list with this call added. The oldest calls are dropped if it grows too long. */
function withCall({ environment }: RunDraft, calls: AgentCall[] | undefined, call: Omit<AgentCall, 'at'>): AgentCall[] {
  const allCalls = [...(calls ?? []), { ...call, at: environment.now }];
  return allCalls.slice(-MAX_LISTED_CALLS);
}

function addCallToExecution(run: RunDraft, executionNumber: number, call: Omit<AgentCall, 'at'>): void {
  run.record.hooks = run.record.hooks.map((execution) =>
    execution.number === executionNumber ? { ...execution, calls: withCall(run, execution.calls, call) } : execution,
  );
}

/** Tells the agent to do the selected hooks, from among those that wait for it. */
export function handOver(run: RunDraft, isSelected: (waiting: WaitingHook) => boolean): void {
  for (const waiting of waitingHooks(run).filter(isSelected)) run.effects.push({ type: 'handOver', ...waiting });
}

/**
 * After a required hook has failed, calls that a required hook guards stay refused for the rest of the turn. That
 * covers parallel calls and second tries.
 */
export function refuseIfHalted(run: RunDraft, call: ToolCall): void {
  const isGated = hooksMatching(run, 'beforeTool', call).some(({ required }) => required);
  if (run.progress.halted && isGated) refuse(run, run.record.reason ?? '');
}

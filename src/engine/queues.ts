import { isLive } from '../workflow/run-status.ts';
import { patched } from '../workflow/values.ts';
import { beginDirectCall, directStepOf, STOPPED_DURING_CALL } from './direct-calls.ts';
import type { InternalEvent } from './events.ts';
import { finishHook, fireHook } from './mcp-hooks.ts';
import { runPathTask } from './path.ts';
import { executionOf, isCallEffect, mcpHookOf, type RunDraft, waitingHooks } from './run.ts';
import type { Queue, Task } from './state.ts';

const STEP_QUEUE = 'steps';
const MAX_RELEASED = 20;

/**
 * Adds tasks to the queue of the steps. That queue may already exist, since a command can end while it waits for a
 * hook.
 */
export function queueTasks({ progress }: RunDraft, tasks: Task[]): InternalEvent[] {
  const queue = progress.queues.find(({ id }) => id === STEP_QUEUE);
  if (queue) queue.tasks = [...queue.tasks, ...tasks];
  else progress.queues.push({ id: STEP_QUEUE, tasks, calls: [] });
  return [{ type: 'drain' }];
}

/** Processes every queue until it is empty or waits for the agent. It pauses for a tool call, and then starts again. */
export function drain(run: RunDraft): InternalEvent[] {
  // Hooks on tool calls go first, because the run cannot complete until they have finished.
  const toolQueues = run.progress.queues.filter(({ id }) => id !== STEP_QUEUE);
  for (const queue of toolQueues) {
    if (drainQueue(run, queue) === 'calling') return [{ type: 'drain' }];
  }
  if (run.progress.queues.some(({ holdsSteps }) => holdsSteps)) return [];
  const stepQueue = run.progress.queues.find(({ id }) => id === STEP_QUEUE);
  if (stepQueue && drainQueue(run, stepQueue) === 'calling') return [{ type: 'drain' }];
  return [];
}

/** Runs the queue's tasks until one needs a call, one must wait, or none is left. */
function drainQueue(run: RunDraft, queue: Queue): 'calling' | 'waiting' | 'done' {
  const { progress, record } = run;
  // What failed is tried again only once the earlier command has its new result.
  const waitsForRerun = progress.rerun && (queue.id === STEP_QUEUE || progress.rerun.waiting.includes(queue.id));
  if (waitsForRerun) return 'waiting';
  for (let task = queue.tasks[0]; task && isLive(record); task = queue.tasks[0]) {
    // A hook has an execution once it has been fired.
    const execution = executionOf(run, queue);
    const hook = task.do === 'hook' ? mcpHookOf(run.plan, task.hookId) : undefined;
    const directStep = directStepOf(run, task);
    if (execution?.status === 'running') {
      finishHook(run, queue, execution, { status: 'failed', error: STOPPED_DURING_CALL });
    } else if (execution) {
      if (hook?.agent) return 'waiting';
      finishHook(run, queue, execution, { status: 'skipped', error: 'A later export changed or removed it.' });
    } else if (task.do === 'hook') {
      if (hook) fireHook(run, queue, task, hook);
      else queue.tasks = queue.tasks.slice(1);
    } else if (directStep?.direct) {
      beginDirectCall(run, queue, directStep, directStep.direct);
    } else if (task.do === 'finish' && progress.queues.length > 1) {
      // The run finishes only once the other queues are done.
      return 'waiting';
    } else {
      queue.tasks = runPathTask(run, task, queue.tasks.slice(1));
    }
    if (isCallEffect(run.effects.at(-1))) return 'calling';
  }
  if (!isLive(record)) return 'waiting';
  removeQueue(run, queue);
  return 'done';
}

/** Removes a finished queue and its stored value, and releases the tool call that waited for it. */
function removeQueue(run: RunDraft, queue: Queue): void {
  const { progress } = run;
  progress.queues = progress.queues.filter((other) => other !== queue);
  if (queue.id in run.values) run.values = patched(run.values, { [queue.id]: undefined });
  if (queue.heldCall) progress.released = [...progress.released, queue.heldCall].slice(-MAX_RELEASED);
}

/**
 * Skips the optional hooks that the agent has passed over. With `heldCall`, it skips only those that hold that call.
 */
export function skipOptional(run: RunDraft, heldCall?: string): InternalEvent[] {
  const waiting = waitingHooks(run).find(
    ({ hook, queue }) => !hook.required && (heldCall === undefined || queue.heldCall === heldCall),
  );
  if (!waiting) return [];
  finishHook(run, waiting.queue, waiting.execution, { status: 'skipped', error: 'The agent gave no verdict.' });
  return [{ type: 'drain' }, { type: 'skipOptional', heldCall }];
}

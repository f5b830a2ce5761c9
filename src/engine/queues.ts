import { isLive } from '../workflow/run-status.ts';
import { patched } from '../workflow/values.ts';
import { beginDirectCall, directStepOf, STOPPED_DURING_CALL } from './direct-calls.ts';
import type { InternalEvent } from './events.ts';
import { NO_EVENTS } from './events.ts';
import { finishHook, fireHook } from './mcp-hooks.ts';
import { runPathTask } from './path.ts';
import { executionOf, isCallEffect, mcpHookOf, type RunDraft, waitingHooks } from './run.ts';
import type { Queue, Task } from './tasks.ts';

const STEP_QUEUE = 'steps';
const MAX_RELEASED = 20;

/** Adds tasks to the end of the steps' queue, and asks for the queues to be processed. */
export function queueTasks({ progress }: RunDraft, tasks: readonly Task[]): readonly InternalEvent[] {
  // A queue is removed once it is empty. One is still here if, say, a command ends while a hook awaits its verdict.
  const unfinishedQueue = progress.queues.find(({ id }) => id === STEP_QUEUE);
  if (unfinishedQueue) unfinishedQueue.tasks = [...unfinishedQueue.tasks, ...tasks];
  else progress.queues.push({ id: STEP_QUEUE, tasks: [...tasks], calls: [] });
  return [{ type: 'drain' }];
}

/** Processes every queue until it is empty or waits for the agent. It pauses for a tool call, and then starts again. */
export function drain(run: RunDraft): readonly InternalEvent[] {
  // Hooks on tool calls go first, because the run cannot complete until they have finished.
  const toolQueues = run.progress.queues.filter(({ id }) => id !== STEP_QUEUE);
  for (const queue of toolQueues) {
    if (drainQueue(run, queue) === 'calling') return [{ type: 'drain' }];
  }
  // If a tool call has finished a step, the hooks on that call must finish before the run moves to the next step.
  if (run.progress.queues.some(({ holdsSteps }) => holdsSteps)) return NO_EVENTS;
  const stepQueue = run.progress.queues.find(({ id }) => id === STEP_QUEUE);
  if (stepQueue && drainQueue(run, stepQueue) === 'calling') return [{ type: 'drain' }];
  return NO_EVENTS;
}

/** Runs the queue's tasks until one needs a call, one must wait, none is left, or the run has ended. */
function drainQueue(run: RunDraft, queue: Queue): 'calling' | 'waiting' | 'done' | 'runEnded' {
  if (waitsForRerun(run, queue)) return 'waiting';
  while (isLive(run.record)) {
    const task = queue.tasks[0];
    if (!task) {
      removeQueue(run, queue);
      return 'done';
    }
    if (runTask(run, queue, task) === 'waiting') return 'waiting';
    const hasRequestedCall = isCallEffect(run.effects.at(-1));
    if (hasRequestedCall) return 'calling';
  }
  return 'runEnded';
}

/**
 * Whether the queue must wait for an earlier command that a retry runs again. The step or hook that failed may need
 * that command's new result.
 */
function waitsForRerun({ progress }: RunDraft, queue: Queue): boolean {
  if (!progress.rerun) return false;
  return queue.id === STEP_QUEUE || progress.rerun.waiting.includes(queue.id);
}

/** Runs `task`, the first of its queue, unless it must wait. */
function runTask(run: RunDraft, queue: Queue, task: Task): 'ran' | 'waiting' {
  const execution = executionOf(run, queue);
  const hook = task.do === 'hook' ? mcpHookOf(run.plan, task.hookId) : undefined;

  // An execution means that the task's hook has already been fired, and has not finished. If it is still `running`,
  // Runsheet was stopped during its call, because the queue otherwise continues only after the call has ended.
  if (execution?.status === 'running') {
    finishHook(run, queue, execution, { status: 'failed', error: STOPPED_DURING_CALL });
    return 'ran';
  }
  if (execution) {
    // The agent was given this hook. The queue waits for its verdict, unless a later export has changed the hook.
    if (hook?.agent) return 'waiting';
    finishHook(run, queue, execution, { status: 'skipped', error: 'A later export changed or removed it.' });
    return 'ran';
  }

  if (task.do === 'hook') {
    // If a later export has removed the hook from the plan, its task is dropped.
    if (hook) fireHook(run, queue, task, hook);
    else queue.tasks = queue.tasks.slice(1);
    return 'ran';
  }
  const directStep = directStepOf(run, task);
  if (directStep?.direct) {
    beginDirectCall(run, queue, directStep, directStep.direct);
    return 'ran';
  }
  // The run finishes only once the other queues are done.
  if (task.do === 'finish' && run.progress.queues.length > 1) return 'waiting';
  const laterTasks = queue.tasks.slice(1);
  const remainingTasks = runPathTask(run, task, laterTasks);
  queue.tasks = [...remainingTasks];
  return 'ran';
}

/** Removes a finished queue and its stored value, and releases the tool call that waited for it. */
function removeQueue(run: RunDraft, queue: Queue): void {
  const { progress } = run;
  progress.queues = progress.queues.filter((other) => other !== queue);
  if (queue.id in run.values) run.values = patched(run.values, { [queue.id]: undefined });
  // The agent's next try of a released call is allowed. That try may never come, so only the latest calls are kept.
  if (queue.heldCall) progress.released = [...progress.released, queue.heldCall].slice(-MAX_RELEASED);
}

/**
 * Skips the optional hooks that are waiting for the agent's verdict. `heldCall` is the key of a tool call that was
 * refused until its hooks finish. If it is given, only the hooks of that call are skipped.
 */
export function skipOptional(run: RunDraft, heldCall?: string): readonly InternalEvent[] {
  const waiting = waitingHooks(run).find(
    ({ hook, queue }) => !hook.required && (heldCall === undefined || queue.heldCall === heldCall),
  );
  if (!waiting) return NO_EVENTS;
  finishHook(run, waiting.queue, waiting.execution, { status: 'skipped', error: 'The agent gave no verdict.' });
  // Draining may hand the agent the queue's next hook, so this event repeats until no such hook is waiting.
  return [{ type: 'drain' }, { type: 'skipOptional', heldCall }];
}

// The agent does a natural-language hook itself, and then reports whether it has passed.

import { withoutServer } from '../workflow/hooks.ts';
import type { InternalEvent, Verdict } from './events.ts';
import { finishHook } from './mcp-hooks.ts';
import { type RunDraft, refuse, type WaitingHook, waitingHooks } from './run.ts';

/**
 * The waiting hook that a verdict is for. A hook can wait several times at once. A verdict that names no
 * execution is for the oldest.
 */
export function hookAwaiting(run: RunDraft, verdict: Verdict): WaitingHook | undefined {
  const ofHook = waitingHooks(run).filter(({ hook }) => hook.id === verdict.hook.id);
  if (verdict.execution === undefined) return ofHook[0];
  return ofHook.find(({ execution }) => execution.number === verdict.execution);
}

function failureMessage(reason: string | undefined): string {
  return reason ? `The agent's verdict is fail: ${JSON.stringify(reason)}.` : "The agent's verdict is fail.";
}

/** Finishes a waiting hook with the agent's verdict. A pass is refused unless a call to one of its tools was seen. */
export function acceptVerdict(run: RunDraft, verdict: Verdict): readonly InternalEvent[] {
  const { hook, passes, reason } = verdict;
  const waiting = hookAwaiting(run, verdict);
  if (!waiting) {
    const subject = verdict.execution === undefined ? 'The hook' : `Execution ${verdict.execution} of the hook`;
    return refuse(run, `${subject} "${hook.name}" is not waiting for a verdict.`);
  }
  const { queue, execution } = waiting;
  // The earliest call is used, because a later one may be needed by a hook that fired later.
  const [call] = queue.calls;
  if (passes && !call) {
    const cause = `no successful call of its own to ${hook.agent?.tools.join(' or ')} has been seen since it was triggered`;
    const limit = `Calls are not seen in a sub-agent, or in a resumed session until /${run.plan.name} is run again.`;
    return refuse(run, `The hook "${hook.name}" cannot pass: ${cause}. ${limit}`);
  }
  // A call counts for one hook only.
  for (const other of run.progress.queues) other.calls = other.calls.filter(({ id }) => id !== call?.id);
  const seen = call ? { ...execution, tool: withoutServer(call.tool), parameters: call.parameters } : execution;
  const result = call?.result;
  if (passes) finishHook(run, queue, seen, { status: 'passed', result });
  else finishHook(run, queue, seen, { status: 'failed', result, error: failureMessage(reason) });
  // A verdict is progress, so the guard's count of refused stops begins again.
  run.progress.refusals = 0;
  return [{ type: 'drain' }];
}

import { isLive } from '../workflow/run-status.ts';
import { guardStop } from './guard.ts';
import { handOver, nextLines, outcomeLine, outcomeLines } from './replies.ts';
import { hasStarted, type Run, type Session, withSession } from './run.ts';
import { afterToolCall, beforeToolCall } from './tool-calls.ts';
import { type ClaudeEvent, hooksOnTool, invokesWorkflow, type RunKey } from './triage.ts';

/** What to tell Claude Code. */
export interface Answer {
  /** For the user. */
  notice?: string;
  /** For the agent. */
  context?: string;
  /** Why the tool call or the stop is refused. */
  refusal?: string;
  /** Ends the agent's turn, for this reason. */
  halt?: string;
}

const joined = (lines: string[]): string | undefined => lines.join('\n') || undefined;

export function answerEvent(root: string, key: RunKey, eventName: string, event: ClaudeEvent): Promise<Answer> {
  return withSession(root, key, async (session) => {
    const run = runFor(session, eventName, invokesWorkflow(eventName, event, key));
    if (!run) return {};
    if (!isLive(run.record)) return afterTheRun(run, eventName, event);
    if (eventName === 'Stop') return onStop(run, event);
    run.record.status = 'running';
    if (eventName === 'UserPromptSubmit' || (eventName === 'PostToolUse' && event.tool_name === 'AskUserQuestion')) {
      run.progress.refusals = 0;
      // The end of a background task arrives as a prompt too, and answers nothing.
      if (!event.prompt?.startsWith('<task-notification>')) run.progress.mayWait = undefined;
    }
    return eventName === 'PreToolUse' || eventName === 'PostToolUse' ? onToolCall(run, eventName, event) : {};
  });
}

/** Events come only once the skill is loaded. So one with no run means that the agent has not even reported the start. */
function runFor({ run, plan, isForgotten, beginRun }: Session, eventName: string, invokes: boolean): Run | undefined {
  if (invokes) return run && isLive(run.record) && !hasStarted(run) ? run : beginRun();
  if (run || isForgotten) return run;
  const isGuarded = eventName === 'Stop' && plan.hooks.some(({ required }) => required);
  return isGuarded || eventName.endsWith('ToolUse') ? beginRun() : undefined;
}

/** Silent, except to calls in the turn in which a required hook failed: parallel ones, and second tries. */
function afterTheRun(run: Run, eventName: string, { tool_name: tool = '' }: ClaudeEvent): Answer {
  if (eventName === 'Stop' || eventName === 'UserPromptSubmit') run.progress.halted = undefined;
  const isGuarded = hooksOnTool(run.plan, 'beforeTool', tool).some(({ required }) => required);
  if (eventName !== 'PreToolUse' || !run.progress.halted || !isGuarded) return {};
  return { refusal: joined(nextLines(run)), halt: run.record.reason };
}

async function onStop(run: Run, event: ClaudeEvent): Promise<Answer> {
  const refusal = await guardStop(run, event);
  run.progress.halted = undefined;
  const failure = run.record.status === 'failed' ? [`The run has failed. ${run.record.reason}`] : [];
  return { refusal, notice: joined([...run.finished.map(outcomeLine), ...failure]) };
}

async function onToolCall(run: Run, eventName: 'PreToolUse' | 'PostToolUse', event: ClaudeEvent): Promise<Answer> {
  const isBefore = eventName === 'PreToolUse';
  const waiting = await (isBefore ? beforeToolCall : afterToolCall)(run, event);
  const hasFailed = run.record.status === 'failed';
  const orders = hasFailed ? nextLines(run) : waiting.map((one) => handOver(run, one));
  const notice = joined(run.finished.map(outcomeLine));
  const halt = hasFailed ? run.record.reason : undefined;
  if (!isBefore || orders.length === 0) return { notice, halt, context: joined([...outcomeLines(run), ...orders]) };
  const retry = hasFailed ? [] : [`After that, make this same call to ${event.tool_name} again.`];
  return { notice, halt, refusal: joined([...outcomeLines(run), ...orders, ...retry]) };
}

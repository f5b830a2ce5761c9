import { randomUUID } from 'node:crypto';
import type { RunEvent } from '../engine/events.ts';
import { isGuarded } from '../engine/guard.ts';
import { hasStarted } from '../engine/run.ts';
import { digestOf } from '../project/digest.ts';
import { isLive } from '../workflow/run-status.ts';
import { isRecord } from '../workflow/values.ts';
import { dispatch } from './dispatch.ts';
import { type ClaudeEvent, invokesWorkflow, type RunKey } from './fast-path.ts';
import { handOverText, nextLines, outcomeLine, outcomeLines, waitLine } from './replies.ts';
import { type Session, withSession } from './session.ts';
import { notExportedHere, type OpenRun } from './store.ts';

/** What to tell Claude Code. */
interface Answer {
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

export function answerClaudeHook(
  root: string | undefined,
  key: RunKey,
  eventName: string,
  event: ClaudeEvent,
): Promise<Answer> {
  if (!root) throw notExportedHere(key.name);
  return withSession(root, key, async (session) => {
    const run = await runFor(session, eventName, invokesWorkflow(eventName, event, key));
    const runEvent = runEventOf(eventName, event);
    if (!run || !runEvent) return {};
    const wasLive = isLive(run.record);
    await dispatch(run, runEvent);
    if (!wasLive) return run.refusal === undefined ? {} : { refusal: joined(nextLines(run)), halt: run.record.reason };
    return runEvent.type === 'stop' ? answerStop(run) : answerToolCall(run, runEvent);
  });
}

/** Events come only once the skill is loaded. So one with no run means that the agent has not even reported the start. */
async function runFor(session: Session, eventName: string, invokes: boolean): Promise<OpenRun | undefined> {
  const { run, plan, isForgotten, beginRun } = session;
  if (invokes) return run && isLive(run.record) && !hasStarted(run) ? run : beginRun();
  if (run || isForgotten) return run;
  return (eventName === 'Stop' && isGuarded(plan)) || eventName.endsWith('ToolUse') ? beginRun() : undefined;
}

function runEventOf(eventName: string, event: ClaudeEvent): RunEvent | undefined {
  const { tool_name: tool = '', tool_input: input, tool_response: response = null } = event;
  // An MCP result that is all text counts as that text.
  const isText = Array.isArray(response) && response.every((part) => isRecord(part) && part.type === 'text');
  const call = { tool, input, output: isText ? response.map(({ text }) => text).join('\n') : response };
  switch (eventName) {
    case 'PreToolUse':
      // The agent words its description of a Bash call anew each time.
      return {
        type: 'beforeTool',
        call,
        key: digestOf(tool, { ...input, ...(tool === 'Bash' && { description: '' }) }),
      };
    case 'PostToolUse':
      return { type: 'afterTool', call, id: event.tool_use_id ?? randomUUID() };
    case 'UserPromptSubmit':
      return { type: 'prompt', isFromUser: !event.prompt?.startsWith('<task-notification>') };
    case 'Stop': {
      const endsInQuestion = /[?？][\s*_"')]*$/.test(event.last_assistant_message?.slice(-200) ?? '');
      const awaitsSubAgent = event.background_tasks?.some(
        ({ type, status }) => type === 'subagent' && status === 'running',
      );
      return { type: 'stop', stop: { endsInQuestion, awaitsSubAgent, isRepeated: event.stop_hook_active } };
    }
  }
}

function answerStop(run: OpenRun): Answer {
  const failure = run.record.status === 'failed' ? [`The run has failed. ${run.record.reason}`] : [];
  return {
    refusal: run.refusal && joined([run.refusal, ...nextLines(run), waitLine(run)]),
    notice: joined([...run.finished.map(outcomeLine), ...failure]),
  };
}

function answerToolCall(run: OpenRun, event: RunEvent): Answer {
  const hasFailed = run.record.status === 'failed';
  const orders = hasFailed ? nextLines(run) : run.handedOver.map((waiting) => handOverText(run, waiting));
  const told = { notice: joined(run.finished.map(outcomeLine)), halt: hasFailed ? run.record.reason : undefined };
  const lines = [...outcomeLines(run), ...orders];
  if (event.type !== 'beforeTool' || orders.length === 0) return { ...told, context: joined(lines) };
  const retry = hasFailed ? [] : [`After that, make this same call to ${event.call.tool} again.`];
  return { ...told, refusal: joined([...lines, ...retry]) };
}

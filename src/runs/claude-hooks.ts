import { randomUUID } from 'node:crypto';
import type { RunEvent, StopRequest, ToolCall } from '../engine/events.ts';
import { isGuarded } from '../engine/guard.ts';
import { hasStarted, stepOf } from '../engine/run.ts';
import { digestOf } from '../project/digest.ts';
import { isLive } from '../workflow/run-status.ts';
import { SHELLS } from '../workflow/tool-patterns.ts';
import { isRecord } from '../workflow/values.ts';
import { isReport } from './approvals.ts';
import { type ClaudeEvent, invokesWorkflow } from './claude-event.ts';
import { dispatch } from './dispatch.ts';
import type { HookAnswer } from './listener.ts';
import { describeStep } from './next-steps.ts';
import { claudeProcess, readNote } from './notes.ts';
import { homeOf } from './places.ts';
import { takeMessages } from './relay.ts';
import { automaticLines, handOverText, nextLines, outcomeLine, outcomeLines, waitLine } from './replies.ts';
import { lastEntryNumber } from './report.ts';
import type { RunKey } from './run-paths.ts';
import { type RunSession, withSession } from './session.ts';
import { submitRelayed } from './step.ts';
import { notExportedHere, type OpenRun } from './store.ts';

const joined = (lines: string[]): string | undefined => lines.join('\n') || undefined;

export async function answerClaudeHook(
  startFolder: string,
  key: RunKey,
  eventName: string,
  event: ClaudeEvent,
  relayPaths: string[],
): Promise<HookAnswer> {
  const home = homeOf(startFolder, key);
  if (!home) throw notExportedHere(key.name);
  const place = { ...home, key, folder: event.cwd ?? startFolder };
  const relayed = await submitRelayed(place, takeMessages(relayPaths));
  // The agent has not read the reply to its report yet, so it must not stop.
  if (relayed && eventName === 'Stop') return { refusal: relayed };
  if (isReport(event, key)) return { context: relayed };
  const answer = await withSession(place, (session) => answerIn(session, key, eventName, event));
  const contexts = [relayed, answer.context].filter((text) => text !== undefined);
  return { ...answer, context: joined(contexts) };
}

async function answerIn(session: RunSession, key: RunKey, eventName: string, event: ClaudeEvent): Promise<HookAnswer> {
  // In a resumed session, the command only loads the skill again.
  const hasLiveRun = session.run !== undefined && isLive(session.run.record);
  const reloads = hasLiveRun && (readNote(key)?.loadedIn ?? claudeProcess()) !== claudeProcess();
  const isInvoked = invokesWorkflow(eventName, event, key) && !reloads;
  const run = await runFor(session, eventName, isInvoked);
  const runEvent = runEventOf(eventName, event);
  if (!run || !runEvent || run.isMoved) return {};
  const wasLive = isLive(run.record);
  const since = lastEntryNumber(run);
  await dispatch(run, runEvent);
  if (wasLive) {
    if (runEvent.type === 'stop') return answerStop(run, runEvent.stop);
    return answerToolCall(run, runEvent, since);
  }

  // The run had ended before this event.
  const { reason } = run.record;
  const notice = session.isDamaged ? `The run has failed. ${reason}` : undefined;
  if (run.refusal !== undefined) return { notice, refusal: joined(nextLines(run)), halt: reason };
  return { notice, context: notice && eventName !== 'Stop' ? joined(nextLines(run)) : undefined };
}

/** Returns the run that an event belongs to, and begins one if necessary. */
async function runFor(session: RunSession, eventName: string, invokes: boolean): Promise<OpenRun | undefined> {
  const { run, plan, isForgotten, beginRun } = session;
  if (invokes) {
    if (!run) return beginRun();
    const isBeingResumed = run.isMoved && !run.isOutdated;
    const isUnused = isLive(run.record) && !hasStarted(run);
    return isBeingResumed || isUnused ? run : beginRun();
  }
  if (run || isForgotten) return run;
  // Events arrive only once the skill is loaded, so the agent has skipped the report of the start.
  const needsRun = (eventName === 'Stop' && isGuarded(plan)) || eventName.endsWith('ToolUse');
  return needsRun ? beginRun() : undefined;
}

/** Claude Code puts this in place of a result that is too long, also in the event. */
const CUT_RESULT = /^Error: result \([^)]*\) exceeds maximum allowed tokens/;

/** Claude Code gives structured content as JSON text, and any other result as a list of parts. */
function resultTextOf(response: unknown): string | undefined {
  if (typeof response === 'string') return CUT_RESULT.test(response) ? undefined : response;
  if (!Array.isArray(response)) return JSON.stringify(response);
  return response.flatMap((part) => (isRecord(part) && part.type === 'text' ? part.text : [])).join('\n');
}

/** A sub-agent could not follow the reply to a report, and a call that the user interrupted has not failed. */
function asReportOf(event: ClaudeEvent): ToolCall['asReport'] {
  if (!event.tool_name?.startsWith('mcp__') || event.agent_id || event.is_interrupt) return undefined;
  return { result: resultTextOf(event.tool_response ?? '') };
}

function runEventOf(eventName: string, event: ClaudeEvent): RunEvent | undefined {
  const { tool_name: tool = '', tool_input: input, tool_response: response = null } = event;
  // An MCP result that is all text counts as that text.
  const isText = Array.isArray(response) && response.every((part) => isRecord(part) && part.type === 'text');
  const call = { tool, input, output: isText ? resultTextOf(response) : response, asReport: asReportOf(event) };
  switch (eventName) {
    case 'PreToolUse': {
      // The agent describes a shell call differently each time, and a second try must get the same key.
      const stableInput = SHELLS.includes(tool) ? { ...input, description: '' } : { ...input };
      return { type: 'beforeTool', call, key: digestOf(tool, stableInput) };
    }
    case 'PostToolUse':
      return { type: 'afterTool', call, id: event.tool_use_id ?? randomUUID() };
    case 'PostToolUseFailure':
      return { type: 'toolFailed', call, error: String(event.error ?? '') };
    case 'UserPromptSubmit':
      return { type: 'prompt', isFromUser: !event.prompt?.startsWith('<task-notification>') };
    case 'Stop': {
      const endsInQuestion = /[?？][\s*_"')]*$/.test(event.last_assistant_message?.slice(-200) ?? '');
      const awaitsTask = event.background_tasks?.some(({ status }) => status === 'running' || status === 'pending');
      return { type: 'stop', stop: { endsInQuestion, awaitsTask, isRepeated: event.stop_hook_active } };
    }
  }
}

function answerStop(run: OpenRun, { awaitsTask }: StopRequest): HookAnswer {
  const notices = run.finished.map(outcomeLine);
  if (run.record.status === 'failed') notices.push(`The run has failed. ${run.record.reason}`);
  // A task such as a development server never ends, and the user must not mistake the pause for the finish.
  if (awaitsTask && isLive(run.record) && isGuarded(run.plan)) {
    notices.push(`"${run.plan.workflow.name}" is not finished: it waits for work in the background.`);
  }
  return {
    refusal: run.refusal && joined([run.refusal, ...nextLines(run), waitLine(run)]),
    notice: joined(notices),
  };
}

/** A call that counts as a report, or was meant to, gets the reply that the report would have got. */
function answerSeenCall(run: OpenRun, since: number): HookAnswer {
  const seen = run.record.steps.find(({ number = 0, seen }) => number > since && seen);
  const step = seen && stepOf(run.plan, seen.nodeId);
  let lead = run.refusal;
  if (step) lead = `Runsheet has recorded ${describeStep(run, step)} as ${seen.failed ? 'failed' : 'done'}.`;
  const leadLines = lead ? [lead] : [];
  return {
    notice: joined(run.finished.map(outcomeLine)),
    halt: run.progress.halted ? run.record.reason : undefined,
    context: joined([...leadLines, ...outcomeLines(run), ...automaticLines(run, since), ...nextLines(run)]),
  };
}

function answerToolCall(run: OpenRun, event: RunEvent, since: number): HookAnswer {
  const isAfterCall = event.type === 'afterTool' || event.type === 'toolFailed';
  if (isAfterCall && (lastEntryNumber(run) > since || run.refusal !== undefined)) return answerSeenCall(run, since);

  const hasFailed = run.record.status === 'failed';
  const notice = joined(run.finished.map(outcomeLine));
  const halt = hasFailed ? run.record.reason : undefined;
  const instructions = hasFailed ? nextLines(run) : run.handedOver.map((waiting) => handOverText(run, waiting));
  const lines = [...outcomeLines(run), ...instructions];
  if (event.type !== 'beforeTool' || instructions.length === 0) return { notice, halt, context: joined(lines) };

  if (!hasFailed) lines.push(`After that, make this same call to ${event.call.tool} again.`);
  return { notice, halt, refusal: joined(lines) };
}

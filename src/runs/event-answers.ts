// Answers the events for which `idle.ts` has found that there may be work.
import { randomUUID } from 'node:crypto';
import type { RunEvent, StopRequest } from '../engine/events.ts';
import { isGuarded } from '../engine/guard.ts';
import type { RunPlan } from '../engine/plan.ts';
import { hasStarted, stepOf } from '../engine/run.ts';
import { toolNamesIn } from '../engine/tool-patterns.ts';
import { digestOf } from '../project/digest.ts';
import { isLive } from '../workflow/run-status.ts';
import { recordOf } from '../workflow/values.ts';
import type { Agent, AgentEvent, HookAnswer, SessionEndEvent } from './agents/agent.ts';
import { processIdOf } from './agents/index.ts';
import { dispatch } from './dispatch.ts';
import { describeStep } from './next-steps.ts';
import { readNote } from './notes.ts';
import { homeOf } from './places.ts';
import { notExportedHere } from './plans.ts';
import { invokesWorkflow, isReport } from './recognise.ts';
import { takeMessages } from './relay.ts';
import { submitRelayed } from './relayed-reports.ts';
import { automaticLines, handOverText, nextLines, outcomeLine, outcomeLines, waitLine } from './replies.ts';
import type { RunKey } from './run-paths.ts';
import { type RunSession, withSession } from './session.ts';
import { lastEntryNumber, type OpenRun } from './store.ts';

/** Returns undefined if there are no lines, so that the agent is told nothing. */
const joinLines = (lines: string[]): string | undefined => lines.join('\n') || undefined;

/** Hands an event to the run, after any reports that were relayed through `relayPaths`. */
export async function answerEvent(
  agent: Agent,
  event: AgentEvent,
  key: RunKey,
  relayPaths: string[],
): Promise<HookAnswer> {
  const home = homeOf(agent.startFolder(), key);
  if (!home) throw notExportedHere(key.name);
  const place = { ...home, key, folder: event.folder ?? agent.startFolder() };
  const relayed = await submitRelayed(place, takeMessages(relayPaths));
  // The agent has not read the reply to its report yet, so it must not stop.
  if (relayed && event.type === 'stop' && !event.stop.isFinal) return { refusal: relayed };
  if (isReport(event, key)) return { context: relayed };
  const answer = await withSession(place, (session) => answerIn(session, key, agent, event));
  const contexts = [relayed, answer.context].filter((text) => text !== undefined);
  return { ...answer, context: joinLines(contexts) };
}

async function answerIn(session: RunSession, key: RunKey, agent: Agent, event: AgentEvent): Promise<HookAnswer> {
  const liveRun = session.run && isLive(session.run.record) ? session.run : undefined;
  if (event.type === 'sessionEnd') {
    if (liveRun) liveRun.isSessionOver = true;
    return {};
  }
  // In a resumed session, invoking the workflow only loads its skill again.
  const isReload = liveRun !== undefined && wasLoadedByOtherProcess(agent, key);
  const isInvoked = invokesWorkflow(event, key) && !isReload;
  const run = isInvoked ? await runForInvocation(session) : await runForOtherEvent(session, event);
  if (!run || run.isMoved) return {};

  const runEvent = runEventOf(event, agent, run.plan);
  const wasLive = isLive(run.record);
  const since = lastEntryNumber(run.record);
  await dispatch(run, runEvent);
  if (!wasLive) return answerAfterEnd(session, run, runEvent);
  if (runEvent.type === 'stop') return answerStop(run, runEvent.stop);
  return answerToolCall(run, runEvent, since);
}

function wasLoadedByOtherProcess(agent: Agent, key: RunKey): boolean {
  const loadedIn = readNote(key)?.loadedIn;
  return loadedIn !== undefined && loadedIn !== processIdOf(agent);
}

/** Invoking the workflow begins a new run, unless the session has one that waits for its first report. */
async function runForInvocation({ run, beginRun }: RunSession): Promise<OpenRun> {
  if (!run) return beginRun();
  const isBeingResumed = run.isMoved && !run.isOutdated;
  const isUnused = isLive(run.record) && !hasStarted(run);
  return isBeingResumed || isUnused ? run : beginRun();
}

/** Returns the session's run, and begins one if the event needs it. */
async function runForOtherEvent(session: RunSession, { type }: AgentEvent): Promise<OpenRun | undefined> {
  if (session.run || session.isForgotten) return session.run;
  // Events arrive only once the skill is loaded, so the agent has skipped the report of the start.
  const isGuardedStop = type === 'stop' && isGuarded(session.plan);
  const needsRun = isGuardedStop || type === 'beforeTool' || type === 'afterTool';
  return needsRun ? session.beginRun() : undefined;
}

function runEventOf(event: Exclude<AgentEvent, SessionEndEvent>, agent: Agent, plan: RunPlan): RunEvent {
  if (event.type === 'prompt') return { type: 'prompt', isFromUser: event.isFromUser };
  if (event.type === 'stop') return { type: 'stop', stop: event.stop };
  const tool = agent.nameInPlan?.(event.call.tool, toolNamesIn(plan)) ?? event.call.tool;
  const call = { ...event.call, tool };
  switch (event.type) {
    case 'beforeTool': {
      // The agent describes a shell call differently each time, and a second try must get the same key.
      const stableInput = event.shell ? { ...recordOf(call.input), description: '' } : recordOf(call.input);
      return { type: 'beforeTool', call, key: digestOf(tool, stableInput) };
    }
    case 'afterTool':
      return { type: 'afterTool', call, id: event.callId ?? randomUUID() };
    case 'toolFailed':
      return { type: 'toolFailed', call, error: event.error ?? '' };
  }
}

/** Answers an event that came after the run had ended. Only a refusal or a damaged file needs an answer. */
function answerAfterEnd({ isDamaged }: RunSession, run: OpenRun, event: RunEvent): HookAnswer {
  const { reason } = run.record;
  const notice = isDamaged ? `The run has failed. ${reason}` : undefined;
  if (run.refusal !== undefined) return { notice, refusal: joinLines(nextLines(run)), halt: reason };
  if (isDamaged && event.type !== 'stop') return { notice, context: joinLines(nextLines(run)) };
  return { notice };
}

function answerStop(run: OpenRun, { awaitsTask }: StopRequest): HookAnswer {
  const notices = run.finished.map(outcomeLine);
  if (run.record.status === 'failed') notices.push(`The run has failed. ${run.record.reason}`);
  // A task such as a development server never ends, and the user must not mistake the pause for the finish.
  if (awaitsTask && isLive(run.record) && isGuarded(run.plan)) {
    notices.push(`"${run.plan.workflow.name}" is not finished: it waits for work in the background.`);
  }
  return {
    refusal: run.refusal && joinLines([run.refusal, ...nextLines(run), waitLine(run)]),
    notice: joinLines(notices),
  };
}

/** Tells the agent which step its call has reported, or why the call did not count. */
function seenCallLine(run: OpenRun, lastEntryBeforeCall: number): string | undefined {
  const entry = run.record.steps.find(({ number = 0, seen }) => number > lastEntryBeforeCall && seen);
  const step = entry && stepOf(run.plan, entry.nodeId);
  if (!entry || !step) return run.refusal;
  // An answered question needs no confirmation: the agent has read the answer, and the next step shows the branch.
  if (step.question !== undefined && !entry.failed) return run.refusal;
  return `Runsheet has recorded ${describeStep(run, step)} as ${entry.failed ? 'failed' : 'done'}.`;
}

/** A step's own tool call can take the place of its report. This gives the reply that the report would have got. */
function answerSeenCall(run: OpenRun, since: number): HookAnswer {
  const firstLine = seenCallLine(run, since);
  const lines = [...outcomeLines(run), ...automaticLines(run, since), ...nextLines(run)];
  if (firstLine) lines.unshift(firstLine);
  return {
    notice: joinLines(run.finished.map(outcomeLine)),
    halt: run.progress.halted ? run.record.reason : undefined,
    context: joinLines(lines),
  };
}

/** `since` is the number of the run's last history entry before the event. */
function answerToolCall(run: OpenRun, event: RunEvent, since: number): HookAnswer {
  const isAfterCall = event.type === 'afterTool' || event.type === 'toolFailed';
  const wasTakenAsReport = lastEntryNumber(run.record) > since || run.refusal !== undefined;
  if (isAfterCall && wasTakenAsReport) return answerSeenCall(run, since);

  const hasFailed = run.record.status === 'failed';
  const notice = joinLines(run.finished.map(outcomeLine));
  const halt = hasFailed ? run.record.reason : undefined;
  const instructions = hasFailed ? nextLines(run) : run.handedOver.map((waiting) => handOverText(run, waiting));
  const lines = [...outcomeLines(run), ...instructions];
  // The call is refused if the run has failed, or if the agent must do a hook first.
  const refusesCall = event.type === 'beforeTool' && instructions.length > 0;
  if (!refusesCall) return { notice, halt, context: joinLines(lines) };

  if (!hasFailed) lines.push(`After that, make this same call to ${event.call.tool} again.`);
  return { notice, halt, refusal: joinLines(lines) };
}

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
import { invokesWorkflow, isReport } from './recognise.ts';
import { takeMessages } from './relay.ts';
import { automaticLines, handOverText, nextLines, outcomeLine, outcomeLines, waitLine } from './replies.ts';
import { lastEntryNumber } from './report.ts';
import type { RunKey } from './run-paths.ts';
import { type RunSession, withSession } from './session.ts';
import { submitRelayed } from './step.ts';
import { notExportedHere, type OpenRun } from './store.ts';

const joined = (lines: string[]): string | undefined => lines.join('\n') || undefined;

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
  return { ...answer, context: joined(contexts) };
}

async function answerIn(session: RunSession, key: RunKey, agent: Agent, event: AgentEvent): Promise<HookAnswer> {
  if (event.type === 'sessionEnd') {
    if (session.run && isLive(session.run.record)) session.run.isSessionOver = true;
    return {};
  }
  // In a resumed session, the command only loads the skill again.
  const hasLiveRun = session.run !== undefined && isLive(session.run.record);
  const loadedIn = readNote(key)?.loadedIn;
  const reloads = hasLiveRun && loadedIn !== undefined && loadedIn !== processIdOf(agent);
  const run = await runFor(session, event, invokesWorkflow(event, key) && !reloads);
  if (!run || run.isMoved) return {};
  const runEvent = runEventOf(event, agent, run.plan);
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
  return { notice, context: notice && event.type !== 'stop' ? joined(nextLines(run)) : undefined };
}

/** Returns the run that an event belongs to, and begins one if necessary. */
async function runFor(session: RunSession, { type }: AgentEvent, invokes: boolean): Promise<OpenRun | undefined> {
  const { run, plan, isForgotten, beginRun } = session;
  if (invokes) {
    if (!run) return beginRun();
    const isBeingResumed = run.isMoved && !run.isOutdated;
    const isUnused = isLive(run.record) && !hasStarted(run);
    return isBeingResumed || isUnused ? run : beginRun();
  }
  if (run || isForgotten) return run;
  // Events arrive only once the skill is loaded, so the agent has skipped the report of the start.
  const needsRun = (type === 'stop' && isGuarded(plan)) || type === 'beforeTool' || type === 'afterTool';
  return needsRun ? beginRun() : undefined;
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
  // The agent has just read the user's answer, and the next step shows which branch it took.
  const isAnswer = step?.question !== undefined && !seen?.failed;
  if (step && !isAnswer)
    lead = `Runsheet has recorded ${describeStep(run, step)} as ${seen.failed ? 'failed' : 'done'}.`;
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

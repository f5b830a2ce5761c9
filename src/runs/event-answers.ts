// Answers the events for which `idle.ts` has found that there may be work.
import { randomUUID } from 'node:crypto';
import type { RunEvent, StopRequest } from '../engine/events.ts';
import { isGuarded } from '../engine/guard.ts';
import type { RunPlan } from '../engine/plan.ts';
import { hasStarted, lastEntryNumber, stepOf } from '../engine/run.ts';
import { toolNamesIn } from '../engine/tool-patterns.ts';
import { digestOf } from '../project/digest.ts';
import { isLive } from '../workflow/run-status.ts';
import { recordOf } from '../workflow/values.ts';
import type { Agent, AgentEvent, HookAnswer, SessionEndEvent } from './agents/agent.ts';
import { processIdOf } from './agents/index.ts';
import { dispatch } from './dispatch.ts';
import { describeStep } from './next-steps.ts';
import { readNote } from './notes.ts';
import { findPlanLocation } from './places.ts';
import { notExportedHere } from './plans.ts';
import { invokesWorkflow, isReport } from './recognise.ts';
import { takeMessages } from './relay.ts';
import { submitRelayed } from './relayed-reports.ts';
import { automaticLines, handOverText, nextLines, outcomeLine, outcomeLines, waitLine } from './replies.ts';
import type { RunKey } from './run-paths.ts';
import { type RunSession, withSession } from './session.ts';
import type { OpenRun } from './store.ts';

/** Returns undefined if there are no lines, so that the agent is told nothing. */
const joinLines = (lines: string[]): string | undefined => lines.join('\n') || undefined;

/** Hands an event to the run, after any reports that were relayed through `relayPaths`. */
export async function answerEvent(
  agent: Agent,
  event: AgentEvent,
  key: RunKey,
  relayPaths: string[],
): Promise<HookAnswer> {
  const planLocation = findPlanLocation(agent.startFolder(), key);
  if (!planLocation) throw notExportedHere(key.name);
  const place = { ...planLocation, key, folder: event.folder ?? agent.startFolder() };
  const replyToRelayed = await submitRelayed(place, takeMessages(relayPaths));
  // The agent has not read the reply to its report yet, so it must not stop. A final stop cannot be refused: the
  // agent's program obeys no more refusals in this turn.
  if (replyToRelayed && event.type === 'stop' && !event.stop.isFinal) return { refusal: replyToRelayed };
  // The tool call is itself a report, which has been handled above. It must not also count as the agent's work.
  if (isReport(event, key)) return { context: replyToRelayed };
  const answer = await withSession(place, (session) => answerInSession(session, key, agent, event));
  const contexts = [replyToRelayed, answer.context].filter((text) => text !== undefined);
  return { ...answer, context: joinLines(contexts) };
}

/** Finds or begins the session's run, gives it the event, and returns the answer for the agent. */
async function answerInSession(session: RunSession, key: RunKey, agent: Agent, event: AgentEvent): Promise<HookAnswer> {
  if (event.type === 'sessionEnd') {
    if (session.run && isLive(session.run.record)) session.run.isSessionOver = true;
    return {};
  }
  const isInvoked = invokesWorkflow(event, key) && !isReload(session, agent, key);
  const run = isInvoked ? await runForInvocation(session) : await runForOtherEvent(session, event);
  // A run that `run --resume` has moved to this session ignores events until the agent's first report continues it.
  if (!run || run.isMoved) return {};

  const runEvent = runEventOf(event, agent, run.plan);
  const hadEnded = !isLive(run.record);
  const lastEntryBefore = lastEntryNumber(run.record);
  await dispatch(run, runEvent);
  if (hadEnded) return answerAfterEnd(session, run, runEvent);
  if (runEvent.type === 'stop') return answerStop(run, runEvent.stop);
  return answerToolCall(run, runEvent, lastEntryBefore);
}

/**
 * Whether the session has been resumed in a new process while its run is live. Invoking the workflow then only loads
 * its skill again.
 */
function isReload({ run }: RunSession, agent: Agent, key: RunKey): boolean {
  if (!run || !isLive(run.record)) return false;
  const loadedIn = readNote(key)?.loadedIn;
  return loadedIn !== undefined && loadedIn !== processIdOf(agent);
}

/**
 * Returns the run for an event that invokes the workflow. That is a new run, unless the session has one that waits for
 * its first report: a run that has not started yet, or one that `run --resume` has moved here.
 */
async function runForInvocation({ run, beginRun }: RunSession): Promise<OpenRun> {
  if (!run) return beginRun();
  // An outdated run cannot be resumed, because the workflow has since been exported with other steps or wires.
  const isBeingResumed = run.isMoved && !run.isOutdated;
  const isUnused = isLive(run.record) && !hasStarted(run);
  return isBeingResumed || isUnused ? run : beginRun();
}

/**
 * Returns the session's run for an event that does not invoke the workflow. A session that has never had a run gets one
 * at a guarded stop or at a tool call, but not at a failed call, which triggers no hook. A session whose run was
 * dropped or taken over gets none.
 */
async function runForOtherEvent(session: RunSession, { type }: AgentEvent): Promise<OpenRun | undefined> {
  if (session.run || session.hadEarlierRun) return session.run;
  // Events arrive only once the skill is loaded, so the agent has skipped the report of the start. The run is begun
  // here, so that its hooks and the guard still apply.
  const isGuardedStop = type === 'stop' && isGuarded(session.plan);
  const needsRun = isGuardedStop || type === 'beforeTool' || type === 'afterTool';
  return needsRun ? session.beginRun() : undefined;
}

/** Turns an agent's event into the engine's. Some agents' names for tools are changed to those in the plan. */
function runEventOf(event: Exclude<AgentEvent, SessionEndEvent>, agent: Agent, plan: RunPlan): RunEvent {
  if (event.type === 'prompt') return { type: 'prompt', isFromUser: event.isFromUser };
  if (event.type === 'stop') return { type: 'stop', stop: event.stop };
  const tool = agent.nameInPlan?.(event.call.tool, toolNamesIn(plan)) ?? event.call.tool;
  const call = { ...event.call, tool };
  switch (event.type) {
    case 'beforeTool': {
      // `key` lets the engine recognise a refused call when the agent makes it again. The agent describes a shell call
      // differently each time, so the description is left out of the key.
      const stableInput = event.shell ? { ...recordOf(call.input), description: '' } : recordOf(call.input);
      return { type: 'beforeTool', call, key: digestOf(tool, stableInput) };
    }
    case 'afterTool':
      // Not every agent gives its calls an id.
      return { type: 'afterTool', call, id: event.callId ?? randomUUID() };
    case 'toolFailed':
      return { type: 'toolFailed', call, error: event.error ?? '' };
  }
}

/**
 * Answers an event that came after the run had ended. The agent is told something in only two cases: a required hook
 * has failed the run, so this call is refused, or a damaged file has failed the run just now.
 */
function answerAfterEnd({ isDamaged }: RunSession, run: OpenRun, event: RunEvent): HookAnswer {
  const { reason } = run.record;
  const notice = isDamaged ? `The run has failed. ${reason}` : undefined;
  if (run.refusal !== undefined) return { notice, refusal: joinLines(nextLines(run)), halt: reason };
  // A stop ends the agent's turn, so then only the user is told.
  if (isDamaged && event.type !== 'stop') return { notice, context: joinLines(nextLines(run)) };
  return { notice };
}

function answerStop(run: OpenRun, { awaitsTask }: StopRequest): HookAnswer {
  const notices = run.endedHooks.map(outcomeLine);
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

/**
 * Tells the agent which step its call has reported, if any. That step's history entry comes after the one numbered
 * `lastEntryBefore`, and is marked as `seen`: Runsheet saw the call itself.
 */
function recordedStepLine(run: OpenRun, lastEntryBefore: number): string | undefined {
  const entry = run.record.steps.find(({ number = 0, seen }) => number > lastEntryBefore && seen);
  const step = entry && stepOf(run.plan, entry.nodeId);
  if (!entry || !step) return undefined;
  // An answered question needs no confirmation: the agent has read the answer, and the next step shows the branch.
  if (step.question !== undefined && !entry.failed) return undefined;
  return `Runsheet has recorded ${describeStep(run, step)} as ${entry.failed ? 'failed' : 'done'}.`;
}

/** A step's own tool call can take the place of its report. This gives the reply that the report would have got. */
function answerSeenCall(run: OpenRun, lastEntryBefore: number): HookAnswer {
  const firstLine = recordedStepLine(run, lastEntryBefore) ?? run.refusal;
  const lines = [...outcomeLines(run), ...automaticLines(run, lastEntryBefore), ...nextLines(run)];
  if (firstLine) lines.unshift(firstLine);
  return {
    notice: joinLines(run.endedHooks.map(outcomeLine)),
    // `halted` means that a required hook has failed the run in this turn.
    halt: run.progress.halted ? run.record.reason : undefined,
    context: joinLines(lines),
  };
}

/**
 * Answers an event before or after a tool call. `lastEntryBefore` is the number of the run's last history entry before
 * the event.
 */
function answerToolCall(run: OpenRun, event: RunEvent, lastEntryBefore: number): HookAnswer {
  const isAfterCall = event.type === 'afterTool' || event.type === 'toolFailed';
  // The engine has treated the call as its step's report if it has added a history entry, or refused that report.
  const wasTakenAsReport = lastEntryNumber(run.record) > lastEntryBefore || run.refusal !== undefined;
  if (isAfterCall && wasTakenAsReport) return answerSeenCall(run, lastEntryBefore);

  return run.record.status === 'failed' ? answerCallInFailedRun(run, event) : answerCallWithHooks(run, event);
}

/** Stops the agent, and refuses a call that it has not yet made. */
function answerCallInFailedRun(run: OpenRun, event: RunEvent): HookAnswer {
  const notice = joinLines(run.endedHooks.map(outcomeLine));
  const halt = run.record.reason;
  const instructions = nextLines(run);
  const text = joinLines([...outcomeLines(run), ...instructions]);
  const refusesCall = event.type === 'beforeTool' && instructions.length > 0;
  return refusesCall ? { notice, halt, refusal: text } : { notice, halt, context: text };
}

/** Reports the hooks that the call has triggered. The call is refused if the agent must do one of them first. */
function answerCallWithHooks(run: OpenRun, event: RunEvent): HookAnswer {
  const notice = joinLines(run.endedHooks.map(outcomeLine));
  const handOvers = run.hooksToHandOver.map((waiting) => handOverText(run, waiting));
  const lines = [...outcomeLines(run), ...handOvers];
  if (event.type === 'beforeTool' && handOvers.length > 0) {
    lines.push(`After that, make this same call to ${event.call.tool} again.`);
    return { notice, refusal: joinLines(lines) };
  }
  return { notice, context: joinLines(lines) };
}

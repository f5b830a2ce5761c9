import { isLive } from '../workflow/run-status.ts';
import { endDirectCall } from './direct-calls.ts';
import type { AgentReport, InternalEvent, RunEvent } from './events.ts';
import { NO_EVENTS } from './events.ts';
import { allowOrRefuseStop, classifyStop, handlePrompt } from './guard.ts';
import { endHookCall } from './mcp-hooks.ts';
import { followExport } from './new-export.ts';
import type { RunPlan } from './plan.ts';
import { drain, skipOptional } from './queues.ts';
import { resetRecheckCounts } from './rechecks.ts';
import { acceptCommandOutcome, resume } from './recovery.ts';
import { acceptDecision, acceptStep, checkStep, handleReport, routeReport } from './reports.ts';
import { type Effect, type Environment, endRun, isCallEffect, type RunDraft, refuse } from './run.ts';
import type { RunState } from './state.ts';
import { canReportNow, stepsAheadOfReport } from './straight-runs.ts';
import { admitCall, afterToolCall, beforeToolCall, handOver, refuseIfHalted, toolCallFailed } from './tool-calls.ts';
import { acceptVerdict } from './verdicts.ts';

export interface TransitionResult {
  state: RunState;
  /** In order. A call is always the last, and the event continues once it is answered. */
  effects: Effect[];
}

/** Applies an event to a run. The given state is left as it was, and shares with the new one what did not change. */
export function transition(
  plan: RunPlan,
  state: RunState,
  event: RunEvent,
  environment: Environment,
): TransitionResult {
  const record = { ...state.record };
  const progress = { ...state.progress, queues: state.progress.queues.map((queue) => ({ ...queue })) };
  const run: RunDraft = { plan, record, progress, values: state.values, environment, effects: [] };
  if (continuesRun(run, event)) followExport(run);
  // The agent or the user may have changed files, so the rechecks that follow are no sign of an endless loop.
  if (event.type === 'report' || event.type === 'resume') resetRecheckCounts(run);

  // When a call that Runsheet made ends, the events that were waiting for it continue. Any other event drops them.
  const endsCall = event.type === 'callEnded' || event.type === 'directCallEnded';
  const waiting = endsCall ? (state.pausedEvents ?? []) : [];
  const pausedEvents = handleUntilCall(run, event, waiting);
  record.ahead = stepsAheadOfReport(run);
  return { state: { record, progress, values: run.values, pausedEvents }, effects: run.effects };
}

/**
 * Whether the run goes on with this event, and so must follow the latest export. An export with other steps causes an
 * interrupt, and the run takes nothing from it, so that the user can undo that export and resume.
 */
function continuesRun({ record }: RunDraft, { type }: RunEvent): boolean {
  return type === 'resume' || (isLive(record) && type !== 'interrupt');
}

/**
 * Handles `first`, all that follows from it, and then the `waiting` events. The engine cannot make a call itself, so it
 * stops at one, and returns the events that are left for when the call has ended.
 */
function handleUntilCall(
  run: RunDraft,
  first: RunEvent,
  waiting: readonly InternalEvent[],
): InternalEvent[] | undefined {
  const pending = [...waiting];
  let next: RunEvent | InternalEvent | undefined = first;
  while (next) {
    if (isLive(run.record) || next.type === 'resume') pending.unshift(...handle(run, next));
    else handleAfterEnd(run, next);

    const lastEffect = run.effects.at(-1);
    // A refusal rejects the whole report, tool call or stop, so the events that were to follow from it are dropped.
    if (lastEffect?.type === 'refuse') return undefined;
    if (isCallEffect(lastEffect)) return pending;
    next = pending.shift();
  }
  return undefined;
}

/** Handles one event. Returns the events that follow from it, which go before any that are already pending. */
function handle(run: RunDraft, event: RunEvent | InternalEvent): readonly InternalEvent[] {
  switch (event.type) {
    case 'report':
      return handleReport(run, event.report);
    case 'routeReport':
      return routeReport(run, event.report);
    case 'verdict':
      return acceptVerdict(run, event.verdict);
    case 'stepAfterVerdicts':
      return checkStepIfReportable(run, event.report);
    case 'checkStep':
      return checkStep(run, event.report);
    case 'acceptStep':
      return acceptStep(run, event.report);
    case 'acceptDecision':
      return acceptDecision(run, event.report);
    case 'commandEnded':
      return acceptCommandOutcome(run, event.number, event.outcome);
    case 'resume':
      return resume(run, event.corrections);
    case 'beforeTool':
      return beforeToolCall(run, event.call, event.key);
    case 'afterTool':
      return afterToolCall(run, event.call, event.id);
    case 'toolFailed':
      return toolCallFailed(run, event.call, event.error);
    case 'stop':
      return [{ type: 'drain' }, { type: 'classifyStop', stop: event.stop }, { type: 'endTurn' }];
    case 'classifyStop':
      return classifyStop(run, event.stop);
    case 'drain':
      return drain(run);
    case 'skipOptional':
      return skipOptional(run, event.heldCall);
    case 'refuse':
      return refuse(run, event.reason);
    case 'fail':
      endRun(run, 'failed', event.reason, { resumable: event.resumable === true });
      return NO_EVENTS;
    case 'cancel':
      endRun(run, 'cancelled', run.environment.redact.text(event.reason || 'The agent gave no reason.'));
      return NO_EVENTS;
    case 'interrupt':
      endRun(run, 'interrupted', event.reason);
      return NO_EVENTS;
    case 'admitCall':
      admitCall(run, event.key);
      return NO_EVENTS;
    case 'handOver':
      handOverHooksAfter(run, event.after);
      return NO_EVENTS;
    case 'prompt':
      handlePrompt(run, event);
      return NO_EVENTS;
    case 'allowOrRefuseStop':
      allowOrRefuseStop(run, event);
      return NO_EVENTS;
    case 'callEnded':
      endHookCall(run, event);
      return NO_EVENTS;
    case 'directCallEnded':
      endDirectCall(run, event);
      return NO_EVENTS;
    case 'endTurn':
      // This event matters only if the run has ended during the stop. `handleAfterEnd` handles that case.
      return NO_EVENTS;
  }
}

/** Handles the step that a report names along with its verdicts. It is ignored if the run cannot take it now. */
function checkStepIfReportable(run: RunDraft, report: AgentReport): readonly InternalEvent[] {
  return canReportNow(run, report.step) ? checkStep(run, report) : NO_EVENTS;
}

/** Tells the agent to do the waiting hooks that have fired since the execution with this number. */
function handOverHooksAfter(run: RunDraft, executionNumber: number): void {
  handOver(run, ({ execution }) => execution.number > executionNumber);
}

/** A run that a required hook has failed still refuses the guarded tool calls, until the agent's turn ends. */
function handleAfterEnd(run: RunDraft, event: RunEvent | InternalEvent): void {
  if (event.type === 'beforeTool') refuseIfHalted(run, event.call);
  if (event.type === 'stop' || event.type === 'endTurn' || event.type === 'prompt') run.progress.halted = undefined;
}

// A call to another workflow. Its steps are part of the plan, so only its beginning, its end and its failure are special.

import { UserError } from '../workflow/errors.ts';
import { OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { patched } from '../workflow/values.ts';
import { currentItem, isWithinItem, resetSteps } from './for-each.ts';
import { limitReason, loopLimitAhead } from './loops.ts';
import { resultNamesOf } from './outcomes.ts';
import type { RunCall, RunReturn, RunStep } from './plan.ts';
import { exitAt, hasFailurePath } from './plan.ts';
import { willSkipAction } from './rechecks.ts';
import { catchingWorkflowCall, endRunAt, type RunDraft, stepOf, stepsOf, workflowCallsAround } from './run.ts';
import {
  addToHistory,
  failStep,
  failWorkflowCallTask,
  hooksOn,
  including,
  markStepBegun,
  storeResult,
} from './steps.ts';
import type { Task } from './tasks.ts';
import { NO_TASKS } from './tasks.ts';
import { lookupIn, valueOfText } from './variables.ts';

/** Begins a call. The loop counts and results that its steps have from an earlier visit are cleared first. */
export function beginCall(run: RunDraft, step: RunStep, { body }: RunCall): readonly Task[] {
  // An action that will be skipped keeps its earlier result, because later steps need it.
  const doneActions = stepsOf(run.plan, body).filter((one) => willSkipAction(run, one));
  const kept = doneActions.flatMap(resultNamesOf).map((name) => [name, run.values[name]]);
  resetSteps(run, body);
  run.values = patched(run.values, Object.fromEntries(kept));
  run.record.done = run.record.done.filter((id) => id !== step.id);
  markStepBegun(run, step);
  return [{ do: 'leave', nodeId: step.id, port: OUTPUT_PORT }];
}

/**
 * Fills in the results that a called workflow returns. A result is left out if a variable in it has no value, as when
 * only the agent knows that value. A later step that uses the result then gets the error.
 */
function resultsOf(run: RunDraft, { results }: RunReturn): Record<string, unknown> {
  const lookup = lookupIn(run);
  const values = new Map<string, unknown>();
  for (const [name, text] of Object.entries(results)) {
    try {
      values.set(name, valueOfText(text, lookup));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  }
  return Object.fromEntries(values);
}

/** The called steps have all ended. The call is done, unless one of its required commands has not passed. */
export function endCall(run: RunDraft, end: RunStep, returns: RunReturn): readonly Task[] {
  const callStep = stepOf(run.plan, returns.call);
  if (!callStep?.call) return NO_TASKS;
  const failureTasks = failIfCommandUnpassed(run, callStep, callStep.call);
  if (failureTasks) return failureTasks;

  const results = resultsOf(run, returns);
  const output = Object.keys(results).length > 0 ? JSON.stringify(results) : undefined;
  addToHistory(run, callStep, { by: 'runsheet', output });
  storeResult(run, callStep, results);
  run.record.done = including(run.record.done, callStep.id);
  const hooks = [...hooksOn(run, 'afterStep', end.id), ...hooksOn(run, 'afterStep', callStep.id)];
  return [...hooks, { do: 'leave', nodeId: end.id, port: OUTPUT_PORT }];
}

/**
 * The first required command in the call that has failed and not passed since. In a for-each, only the current item
 * counts.
 */
function unpassedCommandIn(run: RunDraft, callStep: RunStep, body: string[]): RunStep | undefined {
  const itemOfCall = currentItem(run, callStep);
  const isOutsideForEach = itemOfCall === '';
  const unpassed = run.progress.unpassed?.find(
    ({ step, item }) => body.includes(step) && (isOutsideForEach || isWithinItem(item, itemOfCall)),
  );
  return stepOf(run.plan, unpassed?.step);
}

/** Fails the call, or the run, if a required command in the call has not passed. Otherwise returns undefined. */
function failIfCommandUnpassed(run: RunDraft, callStep: RunStep, { body }: RunCall): readonly Task[] | undefined {
  const command = unpassedCommandIn(run, callStep, body);
  if (!command) return undefined;
  const reason = `The required command "${command.title}" failed, and has not passed since.`;
  const callWithFailurePath = hasFailurePath(callStep) ? callStep : catchingWorkflowCall(run.plan, callStep.id);
  if (callWithFailurePath) return [failWorkflowCallTask(callWithFailurePath, reason)];
  endRunAt(run, command.id, reason);
  // The run has ended, so the returned task waits in the queue until the run is resumed. It repeats only the command,
  // or the for-each around it, because other steps may be actions.
  const forEachAround = run.plan.steps.find(
    ({ id, forEach }) => body.includes(id) && forEach?.body.includes(command.id),
  );
  return [{ do: 'begin', nodeId: (forEachAround ?? command).id }];
}

/**
 * For a step inside a call that has a failure path: if leaving by this port runs into a loop's limit, returns the task
 * that fails the call around that loop.
 */
export function failWorkflowCallAtLimit(run: RunDraft, step: RunStep, port: string | undefined): Task | undefined {
  if (!catchingWorkflowCall(run.plan, step.id)) return undefined;
  const exit = exitAt(step, port);
  if (!exit) return undefined;
  const limit = loopLimitAhead(run, step, exit);
  if (!limit) return undefined;
  // The limit may be at a later step, which need not be in the same call.
  const call = catchingWorkflowCall(run.plan, limit.from.id);
  return call && failWorkflowCallTask(call, limitReason(limit));
}

/** Drops all that is under way at the steps and groups for which `isKept` is false. */
function keepOnlyWorkAt({ record, progress }: RunDraft, isKept: (id: string) => boolean): void {
  record.current = record.current.filter(isKept);
  progress.begun = progress.begun?.filter(({ step }) => isKept(step));
  progress.arrivals = progress.arrivals.filter(({ to }) => isKept(to));
  progress.rounds = progress.rounds?.filter(({ step }) => isKept(step));
  progress.openGroups = progress.openGroups.filter(isKept);
  progress.unjudged = progress.unjudged?.filter(isKept);
  const waitingActions = progress.waitingActions?.filter(isKept);
  // An empty list would be taken to mean that actions are still waiting.
  progress.waitingActions = waitingActions?.length ? waitingActions : undefined;
  if (progress.rechecking && !isKept(progress.rechecking.step)) progress.rechecking = undefined;
}

/** Stops whatever is still under way in the call, and takes its failure path. Returns the queue's remaining tasks. */
export function failCall(
  run: RunDraft,
  callStep: RunStep,
  { reason, output }: { reason: string; output?: string },
  later: Task[],
): readonly Task[] {
  const body = new Set(callStep.call?.body);
  const isEndOfCall = (id: string): boolean => stepOf(run.plan, id)?.returns?.call === callStep.id;
  const isOutside = (id: string): boolean => !body.has(id) && !isEndOfCall(id);
  keepOnlyWorkAt(run, isOutside);

  const remaining = later.filter((task) => {
    // Two parallel steps may have failed together, and the call fails only once.
    if (task.do === 'failCall' && task.nodeId === callStep.id) return false;
    const nodeId = 'nodeId' in task ? task.nodeId : undefined;
    return nodeId === undefined || isOutside(nodeId);
  });
  const value = output ? `${reason}\n${output}` : reason;
  return [...failStep(run, callStep, { by: 'runsheet', reason, value }), ...remaining];
}

/** The calls that contain any of these steps. */
export function workflowCallsAroundAny({ plan }: Pick<RunDraft, 'plan'>, ids: string[]): RunStep[] {
  return [...new Set(ids.flatMap((id) => workflowCallsAround(plan, id)))];
}

import { messageOf } from '../workflow/errors.ts';
import { mustWaitForChecks, staleCheckBeforeAction } from './actions.ts';
import { completeRun } from './called-skills.ts';
import { beginCall, endCall, failCall, failWorkflowCallAtLimit } from './calls.ts';
import { dueCommands, orderCommand, orderRecheck } from './commands.ts';
import { failAtEnd, reasonAtEnd } from './ends.ts';
import { beginForEach, endIdleRound, setCurrentItem } from './for-each.ts';
import { changedGateBefore, failAtChangedGate } from './gates-behind.ts';
import { closeGroup, finishedGroups, openGroupOf } from './groups.ts';
import { mustWaitForPaths } from './joins.ts';
import { markJoinBegun } from './loops.ts';
import { checkOnlyIf, tasksToBegin } from './only-if.ts';
import { isDecidedByRules, isEnd, type RunExit, type RunStep } from './plan.ts';
import { resetRecheckCounts, skipAction, staleChecks, willSkipAction } from './rechecks.ts';
import { ruleEvaluator } from './rules.ts';
import {
  activeStepIds,
  catchingWorkflowCall,
  openForEachIds,
  type RunDraft,
  stepNumberOf,
  stepOf,
  stepsOf,
} from './run.ts';
import {
  completeStep,
  failRunAt,
  failWorkflowCallTask,
  finishStep,
  hooksOn,
  including,
  waitForReport,
} from './steps.ts';
import type { HookTask, Task } from './tasks.ts';
import { NO_TASKS } from './tasks.ts';
import { failIfRequiredCommandFailed } from './unpassed.ts';
import { lookupIn } from './variables.ts';
import { leaveStep } from './wires.ts';

/**
 * Does one task that moves the run along the workflow, and returns the queue's remaining tasks. `later` are the tasks
 * behind this one. If the run fails, the result includes the task with which a resumed run tries again.
 */
export function runPathTask(run: RunDraft, task: Exclude<Task, HookTask>, later: Task[]): readonly Task[] {
  if (!('nodeId' in task)) {
    // `finish` is queued last, after the hooks on the workflow's end.
    if (task.do === 'finish') return finishRun(run);
    // The run advances only when no other task is left.
    return later.length === 0 ? advance(run) : later;
  }

  const step = stepOf(run.plan, task.nodeId);
  if (!step) return later;
  switch (task.do) {
    case 'item':
      setCurrentItem(run, step, task.item);
      return later;
    case 'failCall':
      return failCall(run, step, task, later);
    case 'checkOnlyIf':
      return [...checkOnlyIf(run, step), ...later];
    case 'begin':
      return runBeginTask(run, step, later);
    case 'leave':
      return runLeaveTask(run, step, task.port, later);
  }
}

function finishRun(run: RunDraft): readonly Task[] {
  // A hook on the workflow's end may have changed files, and so may the user before a resume.
  const recheckTasks = recheckIfStale(run);
  if (recheckTasks) return recheckTasks;
  completeRun(run);
  return NO_TASKS;
}

/** Begins the step, unless it must first wait for stale checks to run again. */
function runBeginTask(run: RunDraft, step: RunStep, later: Task[]): readonly Task[] {
  if (!mustWaitForChecks(run, step)) return [...beginStep(run, step), ...later];
  run.progress.waitingActions = including(run.progress.waitingActions ?? [], step.id);
  return [...later, { do: 'advance' }];
}

/**
 * Follows the wires from a port. A loop that has reached its limit fails the called workflow that it is in, if that has
 * a failure path, and otherwise the run.
 */
function runLeaveTask(run: RunDraft, step: RunStep, port: string | undefined, later: Task[]): readonly Task[] {
  if (step.fails) return leaveFailingEnd(run, step, step.fails.message, later);
  const failWorkflow = failWorkflowCallAtLimit(run, step, port);
  // The call fails before the `later` tasks are done, so that those inside the called workflow are cancelled.
  if (failWorkflow) return [failWorkflow, ...later];

  const hasFailedRun = !leaveStep(run, step, port);
  // The present task stays first in the queue, so that a resumed run tries it again.
  if (hasFailedRun) return [{ do: 'leave', nodeId: step.id, port }, ...later];
  // An `advance` task is ignored unless it is the last in its queue.
  return [...later, { do: 'advance' }];
}

/** Fails the called workflow that the end is in, if that has a failure path, and otherwise the run. */
function leaveFailingEnd(run: RunDraft, end: RunStep, message: string, later: Task[]): readonly Task[] {
  const reason = reasonAtEnd(run, end, message);
  const workflowCall = catchingWorkflowCall(run.plan, end.id);
  // The call fails before the `later` tasks are done, so that those inside the called workflow are cancelled.
  if (workflowCall) return [failWorkflowCallTask(workflowCall, reason), ...later];
  // `failAtEnd` may return an `advance` task, which is ignored unless it is the last in its queue.
  return [...later, ...failAtEnd(run, end, reason)];
}

/** Starts the work that the kind of step calls for. Any step that the engine cannot do here waits for its outcome. */
function beginStep(run: RunDraft, step: RunStep): readonly Task[] {
  // An end has no work, so it needs no report.
  if (isEnd(step)) return completeStep(run, step);
  if (willSkipAction(run, step)) return skipAction(run, step);
  if (step.command) return orderCommand(run, step, step.command);
  if (step.call) return beginCall(run, step, step.call);
  if (step.returns) return endCall(run, step, step.returns);
  if (step.forEach) return beginForEach(run, step, step.forEach);
  if (isDecidedByRules(step)) return decideByRules(run, step);
  // The guard must let the agent end its turn, so that the user can answer.
  if (step.asksUser) run.progress.mayWait = true;
  return waitForReport(run, step);
}

/** Takes the first branch whose rule holds, or else the one that has none. */
function decideByRules(run: RunDraft, step: RunStep): readonly Task[] {
  const evaluate = ruleEvaluator(lookupIn(run), run.environment.redact);
  const reasons = new Set<string>();
  function holds({ rule }: RunExit): boolean {
    if (!rule) return false;
    const result = evaluate(rule);
    for (const sentence of result.found) reasons.add(sentence);
    return result.holds;
  }
  let exit: RunExit | undefined;
  try {
    exit = step.exits.find(holds) ?? step.exits.find(({ rule }) => !rule);
    if (!exit) reasons.add('No rule holds for that, and no branch is the default.');
  } catch (error) {
    reasons.add(messageOf(error));
  }
  const result = { by: 'runsheet', branch: exit?.label, reason: [...reasons].join(' ') } as const;
  return exit ? finishStep(run, step, exit, result) : failRunAt(run, step, result);
}

/**
 * Ends the groups and for-each items that the run has left, then begins the steps that are ready. If no step is active,
 * the run moves to its end. Actions that wait for stale checks hold up all of this, until those checks have run again.
 */
function advance(run: RunDraft): readonly Task[] {
  const { progress } = run;
  if (progress.waitingActions) return recheckBeforeActions(run, progress.waitingActions);
  const [finishedGroup] = finishedGroups(run);
  if (finishedGroup !== undefined) return [...closeGroup(run, finishedGroup), { do: 'advance' }];
  const active = activeStepIds(run);
  if (active.length === 0) return afterLastStep(run);
  const itemEndTasks = endIdleRound(run, active);
  if (itemEndTasks) return itemEndTasks;
  return beginReadySteps(run, active);
}

/** Closes a run that has no step left, unless a required command has failed or a check is stale. */
function afterLastStep(run: RunDraft): readonly Task[] {
  const retryTasks = failIfRequiredCommandFailed(run);
  if (retryTasks) return retryTasks;
  const recheckTasks = recheckIfStale(run);
  if (recheckTasks) return recheckTasks;
  return closingTasks(run);
}

/**
 * An action, such as a deploy, waits for earlier checks that are stale, because files have changed since they passed.
 * This orders the next such check to run again. With none left, the waiting actions begin.
 */
function recheckBeforeActions(run: RunDraft, actionIds: string[]): readonly Task[] {
  // A command that is due may change files. The run advances again when it ends.
  if (dueCommands(run).length > 0) return NO_TASKS;
  const changedGate = actionIds.map((id) => changedGateBefore(run, id)).find(Boolean);
  if (changedGate) return failAtChangedGate(run, changedGate);
  const stale = actionIds.map((id) => staleCheckBeforeAction(run, id)).find(Boolean);
  if (!stale) {
    run.progress.waitingActions = undefined;
    return [...actionIds.map((nodeId): Task => ({ do: 'begin', nodeId })), { do: 'advance' }];
  }
  // If the stale check's step is current, it is a Skill step that the agent is running again. Its report will bring
  // newer passes, so the run waits for that.
  if (run.record.current.includes(stale.step)) return NO_TASKS;
  const check = stepOf(run.plan, stale.step);
  return check ? orderRecheck(run, check, stale) : NO_TASKS;
}

/**
 * Orders the first stale check, if there is one. The run then waits for its outcome, or fails if it may not run it. It
 * also fails if a gate that cannot run again has changed.
 */
function recheckIfStale(run: RunDraft): readonly Task[] | undefined {
  const [changedGate] = run.progress.changedGates ?? [];
  if (changedGate) return failAtChangedGate(run, changedGate);
  const [stale] = staleChecks(run);
  if (!stale) return undefined;
  const check = stepOf(run.plan, stale.step);
  return check && orderRecheck(run, check, stale);
}

/** Fires the hooks on the workflow's end, once, and then finishes the run. */
function closingTasks(run: RunDraft): readonly Task[] {
  const hooks = run.progress.endHooksFired ? [] : hooksOn(run, 'workflowEnd');
  if (hooks.length > 0) {
    run.progress.endHooksFired = true;
    // The hooks may change files.
    resetRecheckCounts(run);
  }
  return [...hooks, { do: 'finish' }];
}

/** The steps that a path has arrived at and that need not wait for another path, in running order. */
function readySteps(run: RunDraft, active: string[]): RunStep[] {
  const { record, progress, plan } = run;
  const arrivedAt = [...new Set(progress.arrivals.map(({ to }) => to))];
  const openForEaches = openForEachIds(run);
  // An arrival at a running for-each only ends its current item.
  const ids = arrivedAt.filter((id) => !openForEaches.includes(id));
  ids.sort((a, b) => stepNumberOf(plan, a) - stepNumberOf(plan, b));
  const reached = stepsOf(plan, ids);
  const ready = reached.filter((step) => !mustWaitForPaths(run, step, active));
  // Joins that wait only for each other would wait for ever, so the earliest goes first.
  const isDeadlocked = ready.length === 0 && record.current.length === 0;
  return isDeadlocked ? reached.slice(0, 1) : ready;
}

/** Removes the arrivals at the steps that are ready, and enters those of them that are not current already. */
function beginReadySteps(run: RunDraft, active: string[]): readonly Task[] {
  const { record, progress } = run;
  const ready = readySteps(run, active);
  progress.arrivals = progress.arrivals.filter(({ to }) => !ready.some(({ id }) => id === to));
  return ready.filter(({ id }) => !record.current.includes(id)).flatMap((step) => enterStep(run, step));
}

/** Opens the step's group if it is not open yet, and returns the tasks that begin the step. */
function enterStep(run: RunDraft, step: RunStep): readonly Task[] {
  const isJoinThatRunsOnce = step.runsOnce === true;
  if (isJoinThatRunsOnce) markJoinBegun(run, step.id);
  const tasks: readonly Task[] = step.onlyIf ? [{ do: 'checkOnlyIf', nodeId: step.id }] : tasksToBegin(run, step);
  return [...openGroupOf(run, step), ...tasks];
}

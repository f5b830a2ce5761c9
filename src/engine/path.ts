import { messageOf } from '../workflow/errors.ts';
import { checkBeforeAction, mustWaitForChecks } from './actions.ts';
import { completeRun } from './called-skills.ts';
import { beginCall, callsAroundAny, endCall, failCall, failCallAtLimit } from './calls.ts';
import { dueCommands, failIfRequiredCommandFailed, orderCommand, orderRecheck } from './commands.ts';
import { failAtEnd, reasonAtEnd, recordDecision } from './ends.ts';
import { beginForEach, endIdleRound, setCurrentItem } from './for-each.ts';
import { incrementCount, limitAhead, limitReason, resetCounts, stepSkippedAtLimit, targetsOf } from './loops.ts';
import { checkOnlyIf, tasksToBegin } from './only-if.ts';
import { exitsOf, isDecidedByRules, loopKey, type RunExit, type RunStep } from './plan.ts';
import { resetRepeats, skipAction, staleChecks, willSkipAction } from './rechecks.ts';
import { ruleEvaluator } from './rules.ts';
import { callsAround, catchingCall, enclosingRound, endRunAt, type RunDraft, stepNumberOf, stepOf } from './run.ts';
import type { HookTask, Task } from './state.ts';
import { completeStep, failCallTask, failRunAt, finishStep, hooksOn, including, markStepCurrent } from './steps.ts';
import { lookupIn } from './variables.ts';

/** Rules and commands need no agent, so a loop of them with no limit could run for ever. */
export const MAX_UNATTENDED_ROUNDS = 1000;

/**
 * Does one task that moves the run along the workflow, and returns the queue's remaining tasks. `later` are the tasks
 * behind this one. If the run fails, the result includes the task with which a resumed run tries again.
 */
export function runPathTask(run: RunDraft, task: Exclude<Task, HookTask>, later: Task[]): Task[] {
  // A hook on the workflow's end may have changed files, and so may the user before a resume.
  if (task.do === 'finish') return recheckIfStale(run) ?? completeRun(run);
  if (task.do === 'advance') return later.length === 0 ? advance(run) : later;

  const step = 'nodeId' in task ? stepOf(run.plan, task.nodeId) : undefined;
  if (!step) return later;
  if (task.do === 'item') return [...setCurrentItem(run, step, task.item), ...later];
  if (task.do === 'failCall') return failCall(run, step, task.reason, task.output, later);
  if (task.do === 'checkOnlyIf') return [...checkOnlyIf(run, step), ...later];
  if (task.do === 'begin' && mustWaitForChecks(run, step)) {
    run.progress.waitingActions = including(run.progress.waitingActions ?? [], step.id);
    return [...later, { do: 'advance' }];
  }
  if (task.do !== 'leave') return [...beginStep(run, step), ...later];

  if (step.fails) {
    const reason = reasonAtEnd(run, step, step.fails.message);
    const call = catchingCall(run.plan, step.id);
    return call ? [failCallTask(call, reason), ...later] : [...later, ...failAtEnd(run, step, reason)];
  }
  const callFailure = failCallAtLimit(run, step, task.port);
  if (callFailure) return [callFailure, ...later];
  const hasLeft = leaveStep(run, step, task.port);
  return hasLeft ? [...later, { do: 'advance' }] : [task, ...later];
}

function beginStep(run: RunDraft, step: RunStep): Task[] {
  // An end has no work, so it needs no report.
  if (step.exits.length === 0) return completeStep(run, step);
  if (willSkipAction(run, step)) return skipAction(run, step);
  if (step.command) return orderCommand(run, step, step.command);
  if (step.call) return beginCall(run, step, step.call);
  if (step.returns) return endCall(run, step, step.returns);
  if (step.forEach) return beginForEach(run, step, step.forEach);
  if (isDecidedByRules(step)) return decideByRules(run, step);
  if (step.asksUser) run.progress.mayWait = true;
  return markStepCurrent(run, step);
}

/** Takes the first branch whose rule holds, or else the one that has none. */
function decideByRules(run: RunDraft, step: RunStep): Task[] {
  const evaluate = ruleEvaluator(lookupIn(run), run.environment.redact);
  const facts = new Set<string>();
  function holds({ rule }: RunExit): boolean {
    if (!rule) return false;
    const result = evaluate(rule);
    for (const fact of result.found) facts.add(fact);
    return result.holds;
  }
  let exit: RunExit | undefined;
  try {
    exit = step.exits.find(holds) ?? step.exits.find(({ rule }) => !rule);
    if (!exit) facts.add('No rule holds for that, and no branch is the default.');
  } catch (error) {
    facts.add(messageOf(error));
  }
  const result = { by: 'runsheet', branch: exit?.label, reason: [...facts].join(' ') } as const;
  return exit ? finishStep(run, step, exit, result) : failRunAt(run, step, result);
}

/** Follows a port's wires. Returns false if a loop's limit has failed the run. */
function leaveStep(run: RunDraft, step: RunStep, port: string | undefined): boolean {
  const { record, progress } = run;
  const exit = exitsOf(step).find((one) => one.port === port);
  if (!exit) return true;
  const limit = limitAhead(run, step, exit);
  if (limit) {
    progress.spent = loopKey(limit.target);
    endRunAt(run, step.id, limitReason(limit));
    return false;
  }
  const targets = targetsOf(run, exit);
  if (targets.some(({ loops, maxIterations }) => loops && maxIterations === undefined)) {
    progress.unattended = (progress.unattended ?? 0) + 1;
    if (progress.unattended > MAX_UNATTENDED_ROUNDS) {
      const rounds = `${MAX_UNATTENDED_ROUNDS} times without a step for the agent`;
      endRunAt(run, step.id, `The loop from "${step.title}" has repeated ${rounds}. Give it a limit or an exit.`);
      return false;
    }
  }
  recordDecision(run, step, exit);
  for (const target of targets) {
    resetCounts(run, target.resets ?? []);
    if (target.loops || target.maxIterations !== undefined) incrementCount(run, loopKey(target));
    record.wires = including(record.wires, target.wire);
    const skipped = stepSkippedAtLimit(run, target);
    if (skipped) {
      if (!leaveStep(run, skipped, skipped.exits[0]?.port)) return false;
      continue;
    }
    const hasRun = stepOf(run.plan, target.step)?.runsOnce && progress.loops[target.step] === 1;
    if (!hasRun) progress.arrivals = [...progress.arrivals, { from: step.id, to: target.step }];
  }
  return true;
}

/** Closes the groups and rounds that have been left, then begins the steps that are ready. With none left, the run finishes. */
function advance(run: RunDraft): Task[] {
  const { record, progress, plan } = run;
  if (progress.waitingActions) return recheckBeforeActions(run, progress.waitingActions);
  const openForEaches = progress.rounds?.map(({ step }) => step) ?? [];
  const active = [...record.current, ...progress.arrivals.map(({ to }) => to), ...openForEaches];
  const activeCalls = callsAroundAny(run, active).map(({ id }) => id);
  const activeGroups = new Set([...active, ...activeCalls].map((id) => stepOf(plan, id)?.group));
  const finishedGroup = progress.openGroups.find((group) => !activeGroups.has(group));
  if (finishedGroup !== undefined) {
    progress.openGroups = progress.openGroups.filter((group) => group !== finishedGroup);
    return [...hooksOn(run, 'afterStep', finishedGroup), { do: 'advance' }];
  }
  if (active.length === 0) return failIfRequiredCommandFailed(run) ?? recheckIfStale(run) ?? closingTasks(run);
  return endIdleRound(run, active) ?? beginReadySteps(run, active, openForEaches);
}

/** Orders the next stale check. With none left, the actions begin. */
function recheckBeforeActions(run: RunDraft, actions: string[]): Task[] {
  // A command that is due may change files. The run advances again when it ends.
  if (dueCommands(run).length > 0) return [];
  const stale = actions.map((id) => checkBeforeAction(run, id)).find(Boolean);
  // The agent is running that Skill step again, and its report brings newer passes.
  if (stale && run.record.current.includes(stale.step)) return [];
  if (stale) return orderRecheck(run, stale) ?? [];
  run.progress.waitingActions = undefined;
  return [...actions.map((nodeId): Task => ({ do: 'begin', nodeId })), { do: 'advance' }];
}

/** Orders the first stale check, if there is one. The run then waits for its outcome, or fails if it may not run it. */
function recheckIfStale(run: RunDraft): Task[] | undefined {
  const [stale] = staleChecks(run);
  return stale ? orderRecheck(run, stale) : undefined;
}

/** Fires the hooks on the workflow's end, once, and then finishes the run. */
function closingTasks(run: RunDraft): Task[] {
  const hooks = run.progress.endHooksFired ? [] : hooksOn(run, 'workflowEnd');
  if (hooks.length > 0) {
    run.progress.endHooksFired = true;
    resetRepeats(run);
  }
  return [...hooks, { do: 'finish' }];
}

function beginReadySteps(run: RunDraft, active: string[], openForEaches: string[]): Task[] {
  const { record, progress, plan } = run;
  const numbers = [...new Set(progress.arrivals.map(({ to }) => stepNumberOf(plan, to)))].sort((a, b) => a - b);
  const reached = numbers
    .map((number) => plan.steps[number])
    .filter((step): step is RunStep => step !== undefined && !openForEaches.includes(step.id));
  const unblocked = reached.filter((step) => !mustWait(run, step, active));
  // Joins that wait only for each other would wait for ever, so the earliest goes first.
  const ready = unblocked.length === 0 && record.current.length === 0 ? reached.slice(0, 1) : unblocked;
  progress.arrivals = progress.arrivals.filter(({ to }) => !ready.some(({ id }) => id === to));
  const tasks: Task[] = [];
  for (const step of ready) {
    const { id, group } = step;
    if (record.current.includes(id)) continue;
    if (step.runsOnce) progress.loops = { ...progress.loops, [id]: 1 };
    if (group !== undefined && !progress.openGroups.includes(group)) {
      progress.openGroups = [...progress.openGroups, group];
      tasks.push(...hooksOn(run, 'beforeStep', group));
    }
    if (step.onlyIf) tasks.push({ do: 'checkOnlyIf', nodeId: id });
    else tasks.push(...tasksToBegin(run, step));
  }
  return tasks;
}

/** A join waits for each parallel path that has not arrived and still can. In a for-each, only the current item counts. */
function mustWait(run: RunDraft, join: RunStep, active: string[]): boolean {
  const { plan, progress } = run;
  if (join.returns) return callsAroundAny(run, active).some(({ id }) => id === join.returns?.call);
  if (!join.waitsFor) return false;
  const arrivedFrom = new Set(progress.arrivals.filter(({ to }) => to === join.id).map(({ from }) => from));
  const awaitedSteps = join.waitsFor.filter((path) => !path.some((id) => arrivedFrom.has(id))).flat();
  if (awaitedSteps.length === 0) return false;

  const body = stepOf(plan, enclosingRound(run, join.id)?.step)?.forEach?.body;
  const isSearched = (id: string): boolean => id !== join.id && (!body || body.includes(id));
  // A call that is under way beside the join may yet take its failure path.
  const ownCalls = callsAround(plan, join.id);
  const otherCalls = callsAroundAny(run, active).filter((call) => !ownCalls.includes(call));
  const reachable = new Set([...active, ...otherCalls.map(({ id }) => id)].filter(isSearched));
  for (const id of reachable) {
    const step = stepOf(plan, id);
    if (!step) continue;
    for (const target of exitsOf(step).flatMap(({ to }) => to)) {
      if (isSearched(target.step)) reachable.add(target.step);
    }
  }
  return awaitedSteps.some((id) => reachable.has(id));
}

// An action, such as a deploy, must not rest on a stale pass. So it waits until the stale checks have run again.

import { groupBy } from '../workflow/values.ts';
import { callsSkillWithAction } from './called-skills.ts';
import { currentItem, isFirstItem, isWithinItem } from './for-each.ts';
import { changedGateBefore } from './gates-behind.ts';
import { allTargetsOf, exitsOf, isAction, type RunExit, type RunStep } from './plan.ts';
import type { Pass } from './progress.ts';
import { type CommandKey, itemWhenPassed, protectActions, staleChecks, willSkipAction } from './rechecks.ts';
import {
  catchingWorkflowCall,
  enclosingRound,
  enclosingRounds,
  type RunDraft,
  stepNumberOf,
  stepOf,
  takesAnyItem,
} from './run.ts';
import { hooksOn } from './steps.ts';

/**
 * Returns the first stale check that must run again before this action. A check that comes after the action is left
 * out, because it may depend on the action, as a smoke test in a loop depends on a deploy. In a for-each, only the
 * current item's checks count, because repeating those of all earlier items for each item would take quadratic time.
 */
export function staleCheckBeforeAction(run: RunDraft, actionId: string): Pass | undefined {
  const actionNumber = stepNumberOf(run.plan, actionId);
  // An action on a failure path, such as a rollback, must not wait for the check that failed.
  const stalePasses = staleChecks(run).filter(({ tookFailurePath }) => !tookFailurePath);
  for (const [checkId, passes] of groupBy(stalePasses, ({ step }) => step)) {
    const comesBeforeAction = stepNumberOf(run.plan, checkId) < actionNumber;
    if (!comesBeforeAction) continue;
    const item = currentItem(run, { id: checkId });
    // With no current item, the check is in no running for-each, so all its passes count and the first is next.
    const pass = item ? passes.find((one) => isWithinItem(one.item, item)) : passes[0];
    if (pass) return pass;
  }
}

/** Whether the step is the end of a called workflow that has hooks on its end. */
const firesEndHooks = (run: RunDraft, { id, returns }: RunStep): boolean =>
  returns !== undefined && hooksOn(run, 'afterStep', id).length > 0;

/** Whether the step is in a parallel for-each, and at any item but the first. */
function isAtLaterParallelItem(run: RunDraft, step: RunStep): boolean {
  const round = enclosingRound(run, step.id);
  return round !== undefined && takesAnyItem(round) && !isFirstItem(round);
}

/** Whether stale checks must run again before this step begins. */
function needsFreshChecks(run: RunDraft, step: RunStep): boolean {
  if (isAction(step) || firesEndHooks(run, step)) return true;
  // The agent starts all items of a parallel for-each at once, so a Skill step can wait only before the first item.
  const isTooLateToWait = isAtLaterParallelItem(run, step);
  return !isTooLateToWait && callsSkillWithAction(run, step);
}

/** Whether the step may not begin yet, because an earlier check is stale or a new export has changed an earlier gate. */
export function mustWaitForChecks(run: RunDraft, step: RunStep): boolean {
  const { passes = [], changedGates: gatesChangedByExport = [] } = run.progress;
  if (passes.length === 0 && gatesChangedByExport.length === 0) return false;
  if (!needsFreshChecks(run, step) || willSkipAction(run, step)) return false;
  return changedGateBefore(run, step.id) !== undefined || staleCheckBeforeAction(run, step.id) !== undefined;
}

/** The ids of the steps that these exits lead to, directly or not. `stopBefore` picks the steps that are not entered. */
function stepsAfter(
  { plan }: RunDraft,
  exits: RunExit[],
  { stopBefore }: { stopBefore: (step: RunStep) => boolean },
): Set<string> {
  const reached = new Set<string>();
  const targets = exits.flatMap(({ to }) => to);
  // The loop also visits the targets that it adds.
  for (const target of targets) {
    const step = stepOf(plan, target.step);
    if (!step || reached.has(step.id) || stopBefore(step)) continue;
    reached.add(step.id);
    targets.push(...allTargetsOf(step));
  }
  return reached;
}

/** Whether a path from the check is at one of the steps `ahead` of it, or waits between two steps. */
function hasPathUnderWay({ record, progress }: RunDraft, check: RunStep, ahead: Set<string>): boolean {
  const isAtStep = record.current.some((id) => id !== check.id && ahead.has(id));
  return isAtStep || progress.arrivals.some(({ from }) => from === check.id || ahead.has(from));
}

/** Whether the running for-each steps are exactly those that were around the check when it passed. */
function isInSameForEaches(run: RunDraft, check: RunStep, key: CommandKey): boolean {
  const { rounds: running = [] } = run.progress;
  const aroundCheck = enclosingRounds(run, check.id);
  if (!running.every((round) => aroundCheck.includes(round))) return false;
  // For-each steps nest, so fewer of them now means that an inner one has finished.
  const aroundCheckWhenPassed = itemWhenPassed(run, key)?.rounds ?? [];
  return aroundCheck.length === aroundCheckWhenPassed.length;
}

/** Whether the run can go back to a check whose recheck has failed, without losing or doubling any work. */
export function canGoBackToCheck(run: RunDraft, check: RunStep, key: CommandKey): boolean {
  const { waitingActions = [], rounds = [] } = run.progress;
  // While a for-each runs, the run can neither jump out of it nor reopen an inner one.
  if (rounds.length > 0 && !isInSameForEaches(run, check, key)) return false;
  // A join that runs only once would not let the run through a second time, so the search stops there.
  const onSuccessPath = stepsAfter(run, check.exits, { stopBefore: (step) => step.runsOnce === true });
  const reachesActionsAgain = waitingActions.every((id) => onSuccessPath.has(id));
  if (!reachesActionsAgain) return false;
  // A parallel path after the check would continue despite the failure, and start again once the check passes.
  return !hasPathUnderWay(run, check, onSuccessPath);
}

/**
 * Ends the wait of the actions, because the run goes back to a check that has failed. The actions that have already run
 * between that check and the waiting ones are marked, so that the run skips them when it comes forward again.
 */
export function cancelWaitingActions(run: RunDraft, check: RunStep): void {
  const { waitingActions = [] } = run.progress;
  const failureExitOfCall = catchingWorkflowCall(run.plan, check.id)?.failure;
  const exits = failureExitOfCall ? [...exitsOf(check), failureExitOfCall] : exitsOf(check);
  const stepsInBetween = stepsAfter(run, exits, { stopBefore: ({ id }) => waitingActions.includes(id) });
  protectActions(run, stepsInBetween);
  run.progress.waitingActions = undefined;
}

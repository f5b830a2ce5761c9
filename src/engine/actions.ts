// An action, such as a deploy, must not rest on a stale pass. So it waits until the stale checks have run again.

import { groupBy } from '../workflow/values.ts';
import { leadsToAction } from './called-skills.ts';
import { currentItem, isFirstItem, isWithinItem } from './for-each.ts';
import { allTargetsOf, exitsOf, isAction, type RunExit, type RunStep } from './plan.ts';
import type { Pass } from './progress.ts';
import { type CommandKey, contextOf, protectActions, staleChecks, willSkipAction } from './rechecks.ts';
import {
  catchingCall,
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

/**
 * Whether stale checks must run again before this step begins. That is so for an action, for the end hooks of a called
 * workflow, and for a Skill step whose workflow has an action.
 */
function needsFreshChecks(run: RunDraft, step: RunStep): boolean {
  if (isAction(step) || firesEndHooks(run, step)) return true;
  // Only the Skill step remains. The agent is given all items of a parallel for-each together, so the run can hold
  // that step back only before the first item.
  const round = enclosingRound(run, step.id);
  const isLaterParallelItem = round !== undefined && takesAnyItem(round) && !isFirstItem(round);
  return !isLaterParallelItem && leadsToAction(run, step);
}

export function mustWaitForChecks(run: RunDraft, step: RunStep): boolean {
  // Only a check that has passed can be stale.
  if (!run.progress.passes?.length) return false;
  if (!needsFreshChecks(run, step) || willSkipAction(run, step)) return false;
  return staleCheckBeforeAction(run, step.id) !== undefined;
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

/**
 * Whether the run can go back to the check and still keep its place in every running for-each. The check must be inside
 * all of them, and inside no other: an inner for-each that has finished since the check passed would not be reopened.
 */
function keepsPlaceInForEach(run: RunDraft, check: RunStep, key: CommandKey): boolean {
  const { rounds: runningForEaches = [] } = run.progress;
  // With none running, there is no place to lose.
  if (runningForEaches.length === 0) return true;
  const forEachesWhenPassed = contextOf(run, key).bookmark?.rounds ?? [];
  const isInEveryRunningForEach = enclosingRounds(run, check.id).length === runningForEaches.length;
  const passedAtSameDepth = forEachesWhenPassed.length === runningForEaches.length;
  return isInEveryRunningForEach && passedAtSameDepth;
}

/**
 * Whether the run may take the failure path of a check whose recheck has failed, and so leave the actions that waited
 * for it. Three things must hold. The run keeps its place in every running for-each. The check's success path leads to
 * all those actions again. No other path from the check is under way, because that path would continue in spite of the
 * failure, and then run a second time.
 */
export function canLeaveActions(run: RunDraft, check: RunStep, key: CommandKey): boolean {
  if (!keepsPlaceInForEach(run, check, key)) return false;
  const { waitingActions = [] } = run.progress;
  // A join that runs only once would not let the run through a second time, so the search stops there.
  const onSuccessPath = stepsAfter(run, check.exits, { stopBefore: (step) => step.runsOnce === true });
  const reachesActionsAgain = waitingActions.every((id) => onSuccessPath.has(id));
  return reachesActionsAgain && !hasPathUnderWay(run, check, onSuccessPath);
}

/**
 * Ends the wait of the actions, because the run goes back to a check that has failed. The actions that have already run
 * between that check and the waiting ones are marked, so that the run skips them when it comes forward again.
 */
export function leaveActions(run: RunDraft, check: RunStep): void {
  const { waitingActions = [] } = run.progress;
  const failureExitOfCall = catchingCall(run.plan, check.id)?.failure;
  const exits = failureExitOfCall ? [...exitsOf(check), failureExitOfCall] : exitsOf(check);
  const stepsInBetween = stepsAfter(run, exits, { stopBefore: ({ id }) => waitingActions.includes(id) });
  protectActions(run, stepsInBetween);
  run.progress.waitingActions = undefined;
}

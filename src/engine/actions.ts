// An action, such as a deploy, must not rest on a stale pass. So it waits until the stale checks have run again.

import { groupBy } from '../workflow/values.ts';
import { leadsToAction } from './called-skills.ts';
import { currentItem, isFirstItem, isWithinItem } from './for-each.ts';
import { allTargetsOf, exitsOf, isAction, type RunExit, type RunStep } from './plan.ts';
import type { Pass } from './progress.ts';
import { type CommandKey, contextOf, protectActions, staleChecks, willSkipAction } from './rechecks.ts';
import { catchingCall, enclosingRound, enclosingRounds, type RunDraft, stepNumberOf, stepOf } from './run.ts';
import { hooksOn } from './steps.ts';

/**
 * The first check to repeat before an action. A later step, such as a smoke test in a loop, may depend on the action,
 * and is left out. So are the earlier items of a for-each, since repeating them for each item would take quadratic time.
 */
export function checkBeforeAction(run: RunDraft, actionId: string): Pass | undefined {
  const actionNumber = stepNumberOf(run.plan, actionId);
  // An action on a failure path, such as a rollback, must not wait for the check that failed.
  const checks = staleChecks(run).filter(({ tookFailurePath }) => !tookFailurePath);
  for (const [id, passes] of groupBy(checks, ({ step }) => step)) {
    if (stepNumberOf(run.plan, id) >= actionNumber) continue;
    const item = currentItem(run, { id });
    const pass = item ? passes.find((one) => isWithinItem(one.item, item)) : passes[0];
    if (pass) return pass;
  }
}

/** A workflow's end hooks fire only once its checks have passed on the final files. That also holds when it is called. */
const firesEndHooks = (run: RunDraft, { id, returns }: RunStep): boolean =>
  returns !== undefined && hooksOn(run, 'afterStep', id).length > 0;

function needsFreshChecks(run: RunDraft, step: RunStep): boolean {
  if (isAction(step) || firesEndHooks(run, step)) return true;
  // The agent is given all items of a parallel for-each together, so only the first can still be held back.
  const round = enclosingRound(run, step.id);
  const isUnderWay = round?.isOpen === true && !isFirstItem(round);
  return !isUnderWay && leadsToAction(run, step);
}

export function mustWaitForChecks(run: RunDraft, step: RunStep): boolean {
  if (!run.progress.passes?.length) return false;
  if (!needsFreshChecks(run, step) || willSkipAction(run, step)) return false;
  return checkBeforeAction(run, step.id) !== undefined;
}

/** The ids of the steps that these exits lead to, directly or not. The search does not enter a step that `isBlocked`. */
function stepsAfter({ plan }: RunDraft, exits: RunExit[], isBlocked: (step: RunStep) => boolean): Set<string> {
  const reached = new Set<string>();
  const targets = exits.flatMap(({ to }) => to);
  for (const target of targets) {
    const step = stepOf(plan, target.step);
    if (!step || reached.has(step.id) || isBlocked(step)) continue;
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
 * Whether the run may leave the waiting actions, and take the failure path of a check. A pass of the check must lead
 * back to them, and the run must not lose its place in a for-each. Nor may another path from the check be under way,
 * because it would continue in spite of the failure, and then run a second time.
 */
export function canLeaveActions(run: RunDraft, check: RunStep, pass: CommandKey): boolean {
  const { waitingActions = [], rounds = [] } = run.progress;
  const roundsOfPass = contextOf(run, pass).bookmark?.rounds ?? [];
  const isInEveryOpenForEach = enclosingRounds(run, check.id).length === rounds.length;
  const passedAtSameDepth = roundsOfPass.length === rounds.length;
  const keepsPlaceInForEach = rounds.length === 0 || (isInEveryOpenForEach && passedAtSameDepth);
  if (!keepsPlaceInForEach) return false;
  const ahead = stepsAfter(run, check.exits, (step) => step.runsOnce === true);
  return waitingActions.every((id) => ahead.has(id)) && !hasPathUnderWay(run, check, ahead);
}

/** Returns the run to a check that has failed. On its way back to where it is now, it repeats no action. */
export function leaveActions(run: RunDraft, check: RunStep): void {
  const { waitingActions = [] } = run.progress;
  const callFailure = catchingCall(run.plan, check.id)?.failure;
  const exits = callFailure ? [...exitsOf(check), callFailure] : exitsOf(check);
  const onTheWayBack = stepsAfter(run, exits, ({ id }) => waitingActions.includes(id));
  protectActions(run, onTheWayBack);
  run.progress.waitingActions = undefined;
}

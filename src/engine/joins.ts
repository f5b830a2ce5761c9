// A join is a step at which parallel paths meet.

import { workflowCallsAroundAny } from './calls.ts';
import { allTargetsOf, type RunStep } from './plan.ts';
import { enclosingRound, type RunDraft, stepOf, workflowCallsAround } from './run.ts';

/** A join waits for each parallel path that has not arrived and still can. `active` has the ids of the active steps. */
export function mustWaitForPaths(run: RunDraft, join: RunStep, active: string[]): boolean {
  // The end of a called workflow waits for all of that workflow's steps.
  if (join.returns) return workflowCallsAroundAny(run, active).some(({ id }) => id === join.returns?.call);
  if (!join.waitsFor) return false;

  const arrivals = run.progress.arrivals.filter(({ to }) => to === join.id);
  const arrivedFrom = new Set(arrivals.map(({ from }) => from));
  const missingPaths = join.waitsFor.filter((path) => !path.some((id) => arrivedFrom.has(id)));
  if (missingPaths.length === 0) return false;

  const reachable = stepsReachableBefore(run, join, active);
  return missingPaths.flat().some((id) => reachable.has(id));
}

/** The ids of the steps that the run can still reach without passing the join. In a for-each, only the current item counts. */
function stepsReachableBefore(run: RunDraft, join: RunStep, active: string[]): Set<string> {
  const { plan } = run;
  const body = stepOf(plan, enclosingRound(run, join.id)?.step)?.forEach?.body;
  const isSearched = (id: string): boolean => id !== join.id && (!body || body.includes(id));
  // A called workflow that runs on another path may yet fail, so the search also starts at the step that called it.
  const callersOfJoin = workflowCallsAround(plan, join.id);
  const callersOnOtherPaths = workflowCallsAroundAny(run, active).filter((caller) => !callersOfJoin.includes(caller));
  const reachable = new Set([...active, ...callersOnOtherPaths.map(({ id }) => id)].filter(isSearched));
  // The loop also visits the ids that it adds.
  for (const id of reachable) {
    const step = stepOf(plan, id);
    if (!step) continue;
    for (const target of allTargetsOf(step)) {
      if (isSearched(target.step)) reachable.add(target.step);
    }
  }
  return reachable;
}

// A join is a step at which parallel paths meet.

import { callsAroundAny } from './calls.ts';
import { allTargetsOf, type RunStep } from './plan.ts';
import { callsAround, enclosingRound, type RunDraft, stepOf } from './run.ts';

/** A join waits for each parallel path that has not arrived and still can. `active` has the ids of the active steps. */
export function mustWaitForPaths(run: RunDraft, join: RunStep, active: string[]): boolean {
  // The end of a call waits for all steps in that call.
  if (join.returns) return callsAroundAny(run, active).some(({ id }) => id === join.returns?.call);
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
  // A call that is under way beside the join may yet take its failure path.
  const ownCalls = callsAround(plan, join.id);
  const otherCalls = callsAroundAny(run, active).filter((call) => !ownCalls.includes(call));
  const reachable = new Set([...active, ...otherCalls.map(({ id }) => id)].filter(isSearched));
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

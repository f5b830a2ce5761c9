import { allTargetsOf, loopKey, type RunPlan } from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import type { RunState } from '../engine/state.ts';
import { UserError } from '../workflow/errors.ts';
import type { Simulation } from './simulation.ts';

/** A scenario is stopped after this many moves. Nested loops with limits do end, but may take far too long. */
export const MAX_MOVES = 100_000;

interface CountedLoop {
  /** The key of its count in the run's progress. */
  key: string;
  hasLimit: boolean;
  description: string;
}

function loopsOf(plan: RunPlan): CountedLoop[] {
  return plan.steps.flatMap((from) => {
    const targets = allTargetsOf(from).filter((target) => target.loops);
    return targets.map((target) => ({
      key: loopKey(target),
      hasLimit: target.maxIterations !== undefined,
      description: `loop from "${from.name}" back to "${stepOf(plan, target.step)?.name}"`,
    }));
  });
}

function tooManyMoves(loops: CountedLoop[], { progress }: RunState): UserError {
  const loop = loops.findLast(({ key }) => progress.loops[key]);
  const where = loop ? `, in the ${loop.description}` : '';
  return new UserError('failed', `It was stopped after ${MAX_MOVES.toLocaleString('en')} answers${where}.`);
}

/** The same text for two states from which a run takes the same path. */
function stateKey({ record, progress, values }: RunState, unlimitedLoops: CountedLoop[]): string {
  // The count of a loop with no limit always grows, and has no effect on the path.
  const counts = { ...progress.loops };
  for (const { key } of unlimitedLoops) counts[key] = 0;
  return JSON.stringify([record.current, progress.arrivals, progress.rounds, counts, values]);
}

/**
 * Returns a check to call before each move. It throws when a loop with no limit brings the run back to a state that it
 * was in before, with no further entry of the scenario used.
 */
export function endlessLoopCheck(simulation: Simulation): (entriesUsed: number) => void {
  const seenStates = new Set<string>();
  let loops: CountedLoop[] | undefined;
  let earlierCounts = simulation.state.progress.loops;
  let moveCount = 0;

  return (entriesUsed) => {
    const { state } = simulation;
    const counts = state.progress.loops;
    moveCount++;
    // The engine replaces this object whenever a count changes.
    const areCountsUnchanged = counts === earlierCounts;
    if (areCountsUnchanged && moveCount <= MAX_MOVES) return;
    loops ??= loopsOf(simulation.prepared.plan);
    if (moveCount > MAX_MOVES) throw tooManyMoves(loops, state);

    const unlimited = loops.filter(({ hasLimit }) => !hasLimit);
    const repeated = unlimited.find(({ key }) => (counts[key] ?? 0) > (earlierCounts[key] ?? 0));
    earlierCounts = counts;
    if (!repeated) return;

    const key = `${entriesUsed} ${stateKey(state, unlimited)}`;
    if (seenStates.has(key)) {
      const remedy = 'Give the loop a limit, or end the scenario with an entry that leaves it.';
      throw new UserError('failed', `It never ends: the ${repeated.description} repeats forever. ${remedy}`);
    }
    seenStates.add(key);
  };
}

import { groupBy } from '../values.ts';
import { type Graph, isWhenExhausted, type Transition, transitionsByPort } from './graph.ts';
import type { RunningOrder } from './order.ts';

/** Transitions of which a run takes only one, such as the two branches of a decision where they meet again. */
type Alternatives = Transition[];

/** Where parallel paths meet. */
export interface Join {
  /** For each parallel path, the transitions by which it may arrive. */
  paths: Alternatives[];
}

/** A set of parallel paths. The paths are numbered, and path n is bit n, which keeps large flows fast. */
type PathSet = bigint;

const NO_PATHS: PathSet = 0n;
const pathsNumbered = (first: number, count: number): PathSet => ((1n << BigInt(count)) - 1n) << BigInt(first);
const inEither = (a: PathSet, b: PathSet): PathSet => a | b;
const inBoth = (a: PathSet, b: PathSet): PathSet => a & b;
const inOnlyOne = (a: PathSet, b: PathSet): PathSet => a ^ b;

/** If a port starts the parallel paths A and B, each transition along A has `started` {A, B} and `taken` {A}. */
interface PathsSoFar {
  /** The paths that have begun on the way to a transition. */
  started: PathSet;
  /** Those of them that lead to the transition. */
  taken: PathSet;
}

const NO_PATHS_SO_FAR: PathsSoFar = { started: NO_PATHS, taken: NO_PATHS };

const combine = (a: PathsSoFar, b: PathsSoFar): PathsSoFar => ({
  started: inEither(a.started, b.started),
  taken: inEither(a.taken, b.taken),
});

/**
 * Combines the paths of the transitions that arrive at one step. A path is among the `meetingPaths` if it started
 * before two arrivals, but only one of them took it. Those two arrivals are then parallel.
 */
function mergeArrivals(arrivals: PathsSoFar[]): { merged: PathsSoFar; meetingPaths: PathSet } {
  let merged = NO_PATHS_SO_FAR;
  let meetingPaths = NO_PATHS;
  for (const arrival of arrivals) {
    const startedBeforeBoth = inBoth(merged.started, arrival.started);
    const takenByOnlyOne = inOnlyOne(merged.taken, arrival.taken);
    meetingPaths = inEither(meetingPaths, inBoth(startedBeforeBoth, takenByOnlyOne));
    merged = combine(merged, arrival);
  }
  return { merged, meetingPaths };
}

/**
 * Finds the steps that must wait for parallel paths. A port with several wires starts such paths, and this follows
 * them in running order until they meet. A step where a decision's branches meet does not wait.
 */
export function findJoins(graph: Graph, order: RunningOrder): Map<string, Join> {
  const joins = new Map<string, Join>();
  const pathsByTransition = new Map<Transition, PathsSoFar>();
  const pathsOf = (transition: Transition): PathsSoFar => pathsByTransition.get(transition) ?? NO_PATHS_SO_FAR;
  let nextPathNumber = 0;

  /** Passes a step's paths on to the transitions of one of its ports, and adds any paths that the port starts. */
  function recordPort(pathsOfStep: PathsSoFar, transitions: Transition[]): void {
    const paths = splitPortIntoPaths(transitions.filter((transition) => !order.loops.has(transition)));
    if (paths.length <= 1) {
      for (const transition of paths.flat()) pathsByTransition.set(transition, pathsOfStep);
      return;
    }
    const started = pathsNumbered(nextPathNumber, paths.length);
    for (const transitionsOfPath of paths) {
      const withThisPath = combine(pathsOfStep, { started, taken: pathsNumbered(nextPathNumber, 1) });
      nextPathNumber++;
      for (const transition of transitionsOfPath) pathsByTransition.set(transition, withThisPath);
    }
  }

  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id) ?? [];
    const { merged, meetingPaths } = mergeArrivals(arrivals.map(pathsOf));
    if (meetingPaths !== NO_PATHS) joins.set(id, { paths: groupArrivalsByPath(arrivals, meetingPaths, pathsOf) });
    // A transition arrives at only one step, so the memory for its sets can be freed now.
    for (const arrival of arrivals) pathsByTransition.delete(arrival);
    for (const transitions of transitionsByPort(graph, id).values()) recordPort(merged, transitions);
  }
  return joins;
}

/** Groups the arrivals at a join by which of the paths that meet there they took. */
function groupArrivalsByPath(
  arrivals: Transition[],
  meetingPaths: PathSet,
  pathsOf: (arrival: Transition) => PathsSoFar,
): Alternatives[] {
  // An arrival before which none of those paths started is parallel to nothing, so the join does not wait for it.
  const parallel = arrivals.filter((arrival) => inBoth(pathsOf(arrival).started, meetingPaths) !== NO_PATHS);
  const byPathsTaken = groupBy(parallel, (arrival) => inBoth(pathsOf(arrival).taken, meetingPaths).toString(32));
  return [...byPathsTaken.values()];
}

/**
 * Each transition of a port starts a parallel path of its own, with one exception. The first that has an iteration
 * limit shares a path with the first that replaces it at the limit, because a run takes only one of the two.
 */
function splitPortIntoPaths(transitions: Transition[]): Alternatives[] {
  const beforeLimit = transitions.find(
    (transition) => transition.maxIterations !== undefined && !isWhenExhausted(transition),
  );
  const atLimit = transitions.find(isWhenExhausted);
  if (!beforeLimit || !atLimit) return transitions.map((transition) => [transition]);
  const paths = groupBy(transitions, (transition) => (transition === atLimit ? beforeLimit : transition));
  return [...paths.values()];
}

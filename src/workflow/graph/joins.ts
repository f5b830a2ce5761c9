import { groupBy } from '../values.ts';
import { type Graph, isWhenExhausted, type Transition, transitionsByPort } from './graph.ts';
import type { RunningOrder } from './order.ts';

/** Where parallel paths meet. */
export interface Join {
  /** One entry for each parallel path. If an entry has several transitions, the path arrives by one of them. */
  paths: Transition[][];
}

/**
 * The fan-outs that a run has passed on its way to a transition. A fan-out is a port whose wires run in parallel. Each
 * such wire has its own bit.
 */
interface PassedFanOuts {
  /** Those of their wires that lead here. */
  takenBits: bigint;
  /** All of their wires. */
  allBits: bigint;
}

const NO_FAN_OUTS: PassedFanOuts = { takenBits: 0n, allBits: 0n };

const unionOf = (a: PassedFanOuts, b: PassedFanOuts): PassedFanOuts => ({
  takenBits: a.takenBits | b.takenBits,
  allBits: a.allBits | b.allBits,
});

/**
 * Combines the fan-outs passed by the transitions that arrive at one step. `differingBits` are the wires that lead to
 * one arrival but not to another, in fan-outs that both have passed.
 */
function mergeArrivals(arrivals: PassedFanOuts[]): { merged: PassedFanOuts; differingBits: bigint } {
  let merged = NO_FAN_OUTS;
  let differingBits = 0n;
  for (const arrival of arrivals) {
    const inSharedFanOuts = merged.allBits & arrival.allBits;
    const takenByOnlyOne = merged.takenBits ^ arrival.takenBits;
    differingBits |= takenByOnlyOne & inSharedFanOuts;
    merged = unionOf(merged, arrival);
  }
  return { merged, differingBits };
}

/**
 * Finds the steps that must wait for parallel paths. Two incoming transitions are parallel if they come from different
 * wires of one fan-out, which is a port with several wires. A step where a decision's branches meet does not wait.
 */
export function findJoins(graph: Graph, order: RunningOrder): Map<string, Join> {
  const joins = new Map<string, Join>();
  const passedByTransition = new Map<Transition, PassedFanOuts>();
  const fanOutsBefore = (transition: Transition): PassedFanOuts => passedByTransition.get(transition) ?? NO_FAN_OUTS;
  let usedBitCount = 0;

  /** Records for a port's transitions the fan-outs before its step, and the port itself if it is one. */
  function recordPort(beforeStep: PassedFanOuts, transitions: Transition[]): void {
    const wires = parallelWiresOf(transitions.filter((transition) => !order.loops.has(transition)));
    const isFanOut = wires.length > 1;
    if (!isFanOut) {
      for (const transition of wires.flat()) passedByTransition.set(transition, beforeStep);
      return;
    }
    const allBits = bitRange(usedBitCount, wires.length);
    for (const alternatives of wires) {
      const passed = unionOf(beforeStep, { takenBits: bitRange(usedBitCount, 1), allBits });
      usedBitCount++;
      for (const transition of alternatives) passedByTransition.set(transition, passed);
    }
  }

  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id) ?? [];
    const { merged, differingBits } = mergeArrivals(arrivals.map(fanOutsBefore));
    if (differingBits !== 0n) joins.set(id, { paths: parallelPaths(arrivals, differingBits, fanOutsBefore) });
    // A transition arrives at only one step, so its bit sets can be freed now.
    for (const arrival of arrivals) passedByTransition.delete(arrival);
    for (const transitions of transitionsByPort(graph, id).values()) recordPort(merged, transitions);
  }
  return joins;
}

const bitRange = (first: number, count: number): bigint => ((1n << BigInt(count)) - 1n) << BigInt(first);

/** Groups the arrivals at a join into paths. Those from the same fan-out wires are alternatives in one path. */
function parallelPaths(
  arrivals: Transition[],
  differingBits: bigint,
  fanOutsBefore: (arrival: Transition) => PassedFanOuts,
): Transition[][] {
  const parallel = arrivals.filter((arrival) => (fanOutsBefore(arrival).allBits & differingBits) !== 0n);
  const byTakenWires = groupBy(parallel, (arrival) => (fanOutsBefore(arrival).takenBits & differingBits).toString(32));
  return [...byTakenWires.values()];
}

/**
 * Splits a port's transitions into groups that run in parallel. Each is alone in its group, except that a limited one
 * shares a group with its `whenExhausted` replacement, because a run takes only one of the two.
 */
function parallelWiresOf(transitions: Transition[]): Transition[][] {
  const limited = transitions.find(
    (transition) => transition.maxIterations !== undefined && !isWhenExhausted(transition),
  );
  const replacement = transitions.find(isWhenExhausted);
  if (!limited || !replacement) return transitions.map((transition) => [transition]);
  // Only the first of each kind are paired. A second one can be taken along with the first of its kind.
  const groups = groupBy(transitions, (transition) => (transition === replacement ? limited : transition));
  return [...groups.values()];
}

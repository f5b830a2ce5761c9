import { groupBy } from '../values.ts';
import { type Graph, isWhenExhausted, type Transition, transitionsByPort } from './graph.ts';
import type { RunningOrder } from './order.ts';

/** Where parallel paths meet. */
export interface Join {
  /** One entry for each parallel path. If an entry has several transitions, the path arrives by one of them. */
  paths: Transition[][];
}

/** A fan-out is a port with several wires. Each of its wires is an arm, and has its own bit in these sets. */
interface Lineage {
  /** The arms that lead here. */
  arms: bigint;
  /** All arms of every fan-out that leads here. */
  fanOutArms: bigint;
}

const NO_FAN_OUT: Lineage = { arms: 0n, fanOutArms: 0n };
const merge = (a: Lineage, b: Lineage): Lineage => ({ arms: a.arms | b.arms, fanOutArms: a.fanOutArms | b.fanOutArms });

/**
 * Combines the lineages of the transitions that arrive at one step. `differingArms` are the arms that lead to one
 * arrival but not to another, in fan-outs that lead to both.
 */
function mergeArrivals(arrivals: Lineage[]): { merged: Lineage; differingArms: bigint } {
  let merged = NO_FAN_OUT;
  let differingArms = 0n;
  for (const arrival of arrivals) {
    const armsOfSharedFanOuts = merged.fanOutArms & arrival.fanOutArms;
    const armsOfOnlyOne = merged.arms ^ arrival.arms;
    differingArms |= armsOfOnlyOne & armsOfSharedFanOuts;
    merged = merge(merged, arrival);
  }
  return { merged, differingArms };
}

/**
 * Finds the steps that must wait for parallel paths. Two incoming transitions are parallel if one fan-out leads to
 * both, by different arms. Branches of a decision come by the same arms, so a step where they meet does not wait.
 */
export function findJoins(graph: Graph, order: RunningOrder): Map<string, Join> {
  const joins = new Map<string, Join>();
  const lineages = new Map<Transition, Lineage>();
  const lineageOf = (transition: Transition): Lineage => lineages.get(transition) ?? NO_FAN_OUT;
  let nextBit = 0n;

  /** Gives each transition of a port the lineage of its step, plus its own arm if the port fans out. */
  function passOn(lineage: Lineage, transitions: Transition[]): void {
    const arms = armsOf(transitions.filter((transition) => !order.loops.has(transition)));
    const isFanOut = arms.length > 1;
    if (!isFanOut) {
      for (const transition of arms.flat()) lineages.set(transition, lineage);
      return;
    }
    // The arms take the next free bits, one each.
    const oneBitForEachArm = (1n << BigInt(arms.length)) - 1n;
    const fanOutArms = oneBitForEachArm << nextBit;
    for (const arm of arms) {
      const lineageOfArm = merge(lineage, { arms: 1n << nextBit, fanOutArms });
      nextBit++;
      for (const transition of arm) lineages.set(transition, lineageOfArm);
    }
  }

  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id) ?? [];
    const { merged, differingArms } = mergeArrivals(arrivals.map(lineageOf));
    if (differingArms !== 0n) joins.set(id, { paths: parallelPaths(arrivals, differingArms, lineageOf) });
    // A transition arrives at only one step, so its bit sets can be freed now.
    for (const arrival of arrivals) lineages.delete(arrival);
    for (const transitions of transitionsByPort(graph, id).values()) passOn(merged, transitions);
  }
  return joins;
}

/** Groups the arrivals at a join into paths. Arrivals that come by the same arms are alternatives within one path. */
function parallelPaths(
  arrivals: Transition[],
  differingArms: bigint,
  lineageOf: (arrival: Transition) => Lineage,
): Transition[][] {
  const parallel = arrivals.filter((arrival) => (lineageOf(arrival).fanOutArms & differingArms) !== 0n);
  // The bits of the arms, as text, are the key.
  const byArms = groupBy(parallel, (arrival) => (lineageOf(arrival).arms & differingArms).toString(32));
  return [...byArms.values()];
}

/** Splits the transitions of a port into arms. Most arms have one transition. */
function armsOf(transitions: Transition[]): Transition[][] {
  const limited = transitions.find(
    (transition) => transition.maxIterations !== undefined && !isWhenExhausted(transition),
  );
  const replacement = transitions.find(isWhenExhausted);
  if (!limited || !replacement) return transitions.map((transition) => [transition]);
  // A limited transition and its `whenExhausted` replacement are never both taken, so they share an arm. A further one
  // of either kind can be taken along with the first of its kind, so it keeps an arm of its own.
  const arms = groupBy(transitions, (transition) => (transition === replacement ? limited : transition));
  return [...arms.values()];
}

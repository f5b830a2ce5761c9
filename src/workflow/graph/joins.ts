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
  siblings: bigint;
}

const NO_FAN_OUT: Lineage = { arms: 0n, siblings: 0n };
const merge = (a: Lineage, b: Lineage): Lineage => ({ arms: a.arms | b.arms, siblings: a.siblings | b.siblings });

/**
 * Combines the lineages of the transitions that arrive at one step. `differingArms` are the arms that lead to one
 * arrival but not to another, in fan-outs that lead to both.
 */
function mergeArrivals(arrivals: Lineage[]): { merged: Lineage; differingArms: bigint } {
  let merged = NO_FAN_OUT;
  let differingArms = 0n;
  for (const arrival of arrivals) {
    const inSharedFanOuts = merged.siblings & arrival.siblings;
    differingArms |= (merged.arms ^ arrival.arms) & inSharedFanOuts;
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
    // The arms take the next free bits, one each.
    const oneBitForEachArm = (1n << BigInt(arms.length)) - 1n;
    const siblings = isFanOut ? oneBitForEachArm << nextBit : 0n;
    for (const arm of arms) {
      const ofArm = isFanOut ? merge(lineage, { arms: 1n << nextBit++, siblings }) : lineage;
      for (const transition of arm) lineages.set(transition, ofArm);
    }
  }

  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id) ?? [];
    const { merged, differingArms } = mergeArrivals(arrivals.map(lineageOf));
    if (differingArms !== 0n) {
      const parallel = arrivals.filter((arrival) => (lineageOf(arrival).siblings & differingArms) !== 0n);
      // Arrivals that come by the same arms are alternatives within one path. Their bits, as text, are the key.
      const byArms = groupBy(parallel, (arrival) => (lineageOf(arrival).arms & differingArms).toString(32));
      joins.set(id, { paths: [...byArms.values()] });
    }
    for (const arrival of arrivals) lineages.delete(arrival);
    for (const transitions of transitionsByPort(graph, id).values()) passOn(merged, transitions);
  }
  return joins;
}

/** A limited transition and its `whenExhausted` replacement are never both taken, so they count as one arm. */
function armsOf(transitions: Transition[]): Transition[][] {
  const replacement = transitions.find(isWhenExhausted);
  const isLimited = (transition: Transition): boolean =>
    transition.maxIterations !== undefined && !isWhenExhausted(transition);
  const limited = replacement && transitions.find(isLimited);
  const armOf = (transition: Transition): Transition => (limited && transition === replacement ? limited : transition);
  return [...groupBy(transitions, armOf).values()];
}

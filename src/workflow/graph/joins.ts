import { groupBy } from '../values.ts';
import { type Graph, isWhenExhausted, type Transition, transitionsByPort } from './graph.ts';
import type { RunningOrder } from './order.ts';

/** Where parallel paths meet. */
export interface Join {
  /** One entry for each parallel path; an entry with several transitions arrives by one of them. */
  paths: Transition[][];
}

/** Each wire of a fan-out is an arm, with a bit of its own. */
interface Lineage {
  /** The arms that lead here. */
  arms: bigint;
  /** All arms of every fan-out that leads here. */
  siblings: bigint;
}

const NO_FAN_OUT: Lineage = { arms: 0n, siblings: 0n };
const merge = (a: Lineage, b: Lineage): Lineage => ({ arms: a.arms | b.arms, siblings: a.siblings | b.siblings });

/**
 * The steps that must wait. Two arrivals are parallel when one fan-out leads to both, by different arms.
 * Branches of a decision that rejoin come by the same arms, and so do not wait.
 */
export function findJoins(graph: Graph, order: RunningOrder): Map<string, Join> {
  const joins = new Map<string, Join>();
  const lineages = new Map<Transition, Lineage>();
  const lineageOf = (transition: Transition): Lineage => lineages.get(transition) ?? NO_FAN_OUT;
  let nextBit = 0n;

  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id) ?? [];
    let here = NO_FAN_OUT;
    let contested = 0n;
    for (const lineage of arrivals.map(lineageOf)) {
      contested |= (here.arms ^ lineage.arms) & here.siblings & lineage.siblings;
      here = merge(here, lineage);
    }
    if (contested !== 0n) {
      const parallel = arrivals.filter((arrival) => (lineageOf(arrival).siblings & contested) !== 0n);
      joins.set(id, {
        paths: [...groupBy(parallel, (arrival) => (lineageOf(arrival).arms & contested).toString(32)).values()],
      });
    }
    for (const arrival of arrivals) lineages.delete(arrival);

    for (const transitions of transitionsByPort(graph, id).values()) {
      const arms = armsOf(transitions.filter((transition) => !order.loops.has(transition)));
      const siblings = arms.length > 1 ? ((1n << BigInt(arms.length)) - 1n) << nextBit : 0n;
      for (const arm of arms) {
        const lineage = siblings ? merge(here, { arms: 1n << nextBit++, siblings }) : here;
        for (const transition of arm) lineages.set(transition, lineage);
      }
    }
  }
  return joins;
}

/** A bounded transition and the one that takes its place are never both taken, so they make one arm. */
function armsOf(transitions: Transition[]): Transition[][] {
  const standIn = transitions.find(isWhenExhausted);
  const bounded = standIn && transitions.find((one) => one.maxIterations !== undefined && !isWhenExhausted(one));
  return [...groupBy(transitions, (one) => (bounded && one === standIn ? bounded : one)).values()];
}

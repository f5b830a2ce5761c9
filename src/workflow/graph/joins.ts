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
 * Finds the steps that must wait for parallel paths. Two incoming transitions are parallel if one fan-out leads to
 * both, by different arms. Branches of a decision come by the same arms, so a step where they meet does not wait.
 */
export function findJoins(graph: Graph, order: RunningOrder): Map<string, Join> {
  const joins = new Map<string, Join>();
  const lineages = new Map<Transition, Lineage>();
  const lineageOf = (transition: Transition): Lineage => lineages.get(transition) ?? NO_FAN_OUT;
  let nextBit = 0n;

  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id) ?? [];
    let here = NO_FAN_OUT;
    let differingArms = 0n;
    for (const lineage of arrivals.map(lineageOf)) {
      // This collects the arms that lead to only one of the two, in fan-outs that lead to both.
      differingArms |= (here.arms ^ lineage.arms) & here.siblings & lineage.siblings;
      here = merge(here, lineage);
    }
    if (differingArms !== 0n) {
      const parallel = arrivals.filter((arrival) => (lineageOf(arrival).siblings & differingArms) !== 0n);
      joins.set(id, {
        paths: [...groupBy(parallel, (arrival) => (lineageOf(arrival).arms & differingArms).toString(32)).values()],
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

/** A limited transition and its `whenExhausted` replacement are never both taken, so they count as one arm. */
function armsOf(transitions: Transition[]): Transition[][] {
  const replacement = transitions.find(isWhenExhausted);
  const limited = replacement && transitions.find((one) => one.maxIterations !== undefined && !isWhenExhausted(one));
  return [...groupBy(transitions, (one) => (limited && one === replacement ? limited : one)).values()];
}

import { pendingExitsByTarget } from '../graph/certainty.ts';
import { bodiesOf } from '../graph/for-each.ts';
import { canStopAt, type Transition, transitionsFrom } from '../graph/graph.ts';
import { runningOrder } from '../graph/order.ts';
import { titleOf } from '../node.ts';
import { finding, type Problem } from '../problem.ts';
import { excerpt, groupBy } from '../values.ts';
import { type FlowContext, onNode } from './context.ts';

/** Reports loops with no way out or no limit. A loop's head is the step that its back transition returns to. */
export function* checkLoops(context: FlowContext): Iterable<Problem> {
  const { graph, order } = context;
  if (order.loops.size === 0) return;
  const { stuckIds } = new StuckSteps(context);
  const loopsWithNoWayOut = stuckIds.size > 0 ? findLoopsWithNoWayOut(context) : [];
  // A stuck step is in or before a loop with no way out. That loop is reported, and not a missing limit.
  const unlimitedLoops = findUnlimitedLoops(context).filter(({ from }) => !stuckIds.has(from));
  for (const back of [...loopsWithNoWayOut, ...unlimitedLoops]) {
    const from = graph.steps.get(back.from);
    const head = graph.steps.get(back.to);
    const code = stuckIds.has(back.from) ? 'LOOP_NO_WAY_OUT' : 'LOOP_UNBOUNDED';
    if (from && head) yield onNode(from, finding(code, { head: excerpt(titleOf(head), 60) }));
  }
}

/** The steps from which no run can finish. All begin as stuck, and are cleared backwards from where a run can end. */
class StuckSteps {
  readonly stuckIds: Set<string>;
  /** For each step, the exits that lead to it. An exit's `pendingTargets` counts its targets that are still stuck. */
  private readonly exitsInto: ReturnType<typeof pendingExitsByTarget>;

  constructor({ graph, order }: FlowContext) {
    this.stuckIds = new Set(order.steps.map(({ id }) => id));
    this.exitsInto = pendingExitsByTarget(graph, order.steps);
    for (const node of order.steps) {
      if (canStopAt(graph, node)) this.markAsNotStuck(node.id);
    }
  }

  /** Also clears the steps before it: a step is no longer stuck once one of its exits has no stuck target left. */
  markAsNotStuck(first: string): void {
    if (!this.stuckIds.delete(first)) return;
    const cleared = [first];
    for (const id of cleared) {
      for (const exit of this.exitsInto.get(id) ?? []) {
        exit.pendingTargets--;
        if (exit.pendingTargets === 0 && this.stuckIds.delete(exit.from)) cleared.push(exit.from);
      }
    }
  }
}

/**
 * Finds the back transitions of the loops that no run can leave. If loop A leads only into such a loop B, the steps of
 * both are stuck, but only B is at fault. So the last loop is found first, and is then treated as if it were fixed.
 */
function findLoopsWithNoWayOut(context: FlowContext): Transition[] {
  const { order } = context;
  const steps = new StuckSteps(context);
  const loopsByHead = groupBy(order.loops, ({ to }) => to);
  const found: Transition[] = [];
  for (const { id } of order.steps.toReversed()) {
    if (!steps.stuckIds.has(id)) continue;
    const back = loopsByHead.get(id)?.find(({ from }) => steps.stuckIds.has(from));
    if (!back) continue;
    found.push(back);
    steps.markAsNotStuck(id);
  }
  return found;
}

/** Finds the back transitions of the cycles that have no limited wire and do not fetch a for-each's next item. */
function findUnlimitedLoops({ graph, order }: FlowContext): Transition[] {
  const bodies = bodiesOf(graph);
  function fetchesNextItem({ from, to }: Transition): boolean {
    const body = bodies.get(to);
    return body !== undefined && (from === to || body.has(from));
  }
  const isUnlimited = (transition: Transition): boolean =>
    transition.maxIterations === undefined && !fetchesNextItem(transition);
  return loopsMadeOnlyOf(isUnlimited, { graph, order });
}

/** The back transitions of the cycles that remain if the graph has only the transitions that `isKept` accepts. */
function loopsMadeOnlyOf(
  isKept: (transition: Transition) => boolean,
  { graph, order }: Pick<FlowContext, 'graph' | 'order'>,
): Transition[] {
  const { start } = graph;
  if (!start) return [];
  const outgoing = new Map(order.steps.map(({ id }) => [id, transitionsFrom(graph, id).filter(isKept)]));
  // Dropping a transition may cut a cycle off from the start, where `runningOrder` begins to search. So the start is
  // connected to every step. No wire leads into the start, so this adds no cycle.
  const allArrivals = order.steps.flatMap(({ id }) => order.incoming.get(id) ?? []);
  const fromStartToEveryStep = allArrivals.map((arrival) => ({ ...arrival, from: start.id }));
  outgoing.set(start.id, fromStartToEveryStep);
  return [...runningOrder({ ...graph, outgoing }).loops];
}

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
  const stuckIds = new StuckSteps(context).ids;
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

/** The steps from which no run can finish. */
class StuckSteps {
  readonly ids: Set<string>;
  private readonly exitsByTarget: ReturnType<typeof pendingExitsByTarget>;

  constructor({ graph, order }: FlowContext) {
    this.ids = new Set(order.steps.map(({ id }) => id));
    this.exitsByTarget = pendingExitsByTarget(graph, order.steps);
    for (const node of order.steps) {
      if (canStopAt(graph, node)) this.markAsAbleToFinish(node.id);
    }
  }

  /** Removes a step, and then each step that has an exit on all of whose parallel paths a run can now finish. */
  markAsAbleToFinish(first: string): void {
    if (!this.ids.delete(first)) return;
    const removed = [first];
    for (const id of removed) {
      for (const exit of this.exitsByTarget.get(id) ?? []) {
        exit.pendingTargets--;
        if (exit.pendingTargets === 0 && this.ids.delete(exit.from)) removed.push(exit.from);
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
  const stuck = new StuckSteps(context);
  const loopsByHead = groupBy(order.loops, ({ to }) => to);
  const found: Transition[] = [];
  for (const { id } of order.steps.toReversed()) {
    if (!stuck.ids.has(id)) continue;
    const back = loopsByHead.get(id)?.find(({ from }) => stuck.ids.has(from));
    if (!back) continue;
    found.push(back);
    stuck.markAsAbleToFinish(id);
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
  const outgoing = new Map(order.steps.map(({ id }) => [id, transitionsFrom(graph, id).filter(isUnlimited)]));
  const { start } = graph;
  if (!start) return [];
  // `runningOrder` finds only the loops that the start reaches, and one may lie behind a limited wire, which is left
  // out. So the start gets a shortcut to every step.
  const allArrivals = order.steps.flatMap(({ id }) => order.incoming.get(id) ?? []);
  const shortcuts = allArrivals.map((arrival) => ({ ...arrival, from: start.id }));
  outgoing.set(start.id, shortcuts);
  return [...runningOrder({ ...graph, outgoing }).loops];
}

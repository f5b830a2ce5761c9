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
  const { closedLoops, stuckIds } = findClosedLoops(context);
  // A step from which no run can finish is in or before a closed loop. That loop is reported, and not a missing limit.
  const unlimitedLoops = findUnlimitedLoops(context).filter(({ from }) => !stuckIds.has(from));
  for (const back of [...closedLoops, ...unlimitedLoops]) {
    const from = graph.steps.get(back.from);
    const head = graph.steps.get(back.to);
    const code = stuckIds.has(back.from) ? 'LOOP_NO_WAY_OUT' : 'LOOP_UNBOUNDED';
    if (from && head) yield onNode(from, finding(code, { head: excerpt(titleOf(head), 60) }));
  }
}

interface ClosedLoops {
  /** The back transitions of the loops that no run can leave. */
  closedLoops: Transition[];
  /** The steps from which no run can finish. */
  stuckIds: Set<string>;
}

function findClosedLoops({ graph, order }: FlowContext): ClosedLoops {
  const exitsByTarget = pendingExitsByTarget(graph, order.steps);
  const unfinishable = new Set(order.steps.map(({ id }) => id));

  /** Marks a step, and then each step that has an exit on all of whose parallel paths a run can now finish. */
  function markFinishable(first: string): void {
    if (!unfinishable.delete(first)) return;
    const marked = [first];
    for (const id of marked) {
      for (const exit of exitsByTarget.get(id) ?? []) {
        exit.pendingTargets--;
        if (exit.pendingTargets === 0 && unfinishable.delete(exit.from)) marked.push(exit.from);
      }
    }
  }

  for (const node of order.steps) {
    if (canStopAt(graph, node)) markFinishable(node.id);
  }
  // This is a copy, because the search below marks more steps.
  const stuckIds = new Set(unfinishable);
  const loopsByHead = groupBy(order.loops, ({ to }) => to);
  const closedLoops: Transition[] = [];
  // A loop that only leads into a closed loop is not closed itself. So the last loop is checked first, and each closed
  // loop is then treated as if it had a way out, which clears the loops before it.
  for (const { id } of order.steps.toReversed()) {
    if (!unfinishable.has(id)) continue;
    const back = loopsByHead.get(id)?.find(({ from }) => unfinishable.has(from));
    if (!back) continue;
    closedLoops.push(back);
    markFinishable(id);
  }
  return { closedLoops, stuckIds };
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
  // Any loop that is left in a graph of only these transitions is unlimited. It may come after a limited wire, which is
  // gone now. To reach it anyway, the start gets every step's incoming transitions, of which the walk reads only `to`.
  const toEveryStep = order.steps.flatMap(({ id }) => order.incoming.get(id) ?? []);
  if (graph.start) outgoing.set(graph.start.id, toEveryStep);
  return [...runningOrder({ ...graph, outgoing }).loops];
}

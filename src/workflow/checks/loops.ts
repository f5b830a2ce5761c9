import { bodiesOf } from '../graph/for-each.ts';
import { canStopAt, exitsFrom, type Transition, transitionsFrom } from '../graph/graph.ts';
import { runningOrder } from '../graph/order.ts';
import { titleOf } from '../node.ts';
import { finding, type Problem } from '../problem.ts';
import { excerpt, groupBy } from '../values.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkLoops(context: FlowContext): Iterable<Problem> {
  const { graph, order } = context;
  if (order.loops.size === 0) return;
  const { traps, trapped } = findTraps(context);
  const unlimited = findUnlimitedLoops(context).filter(({ from }) => !trapped.has(from));
  for (const back of [...traps, ...unlimited]) {
    const from = graph.steps.get(back.from);
    const head = graph.steps.get(back.to);
    const code = trapped.has(back.from) ? 'LOOP_NO_WAY_OUT' : 'LOOP_UNBOUNDED';
    if (from && head) yield onNode(from, finding(code, { head: excerpt(titleOf(head), 60) }));
  }
}

/**
 * Finds the back transitions of loops that no run can leave (traps), and the steps from which no run can finish.
 */
function findTraps({ graph, order }: FlowContext): { traps: Transition[]; trapped: Set<string> } {
  // A run can finish by an exit once it can finish on all of the exit's parallel paths.
  const dependencies = order.steps.flatMap(({ id }) =>
    exitsFrom(graph, id).flatMap((transitions) => {
      const exit = { from: id, remaining: transitions.length };
      return transitions.map(({ to }) => ({ to, exit }));
    }),
  );
  const waitingFor = groupBy(dependencies, ({ to }) => to);
  const unfinishable = new Set(order.steps.map(({ id }) => id));
  function markFinishable(first: string): void {
    const marked = unfinishable.delete(first) ? [first] : [];
    for (const id of marked) {
      for (const { exit } of waitingFor.get(id) ?? []) {
        exit.remaining--;
        if (exit.remaining === 0 && unfinishable.delete(exit.from)) marked.push(exit.from);
      }
    }
  }
  for (const node of order.steps) if (canStopAt(graph, node)) markFinishable(node.id);
  const trapped = new Set(unfinishable);
  const backTo = groupBy(order.loops, ({ to }) => to);
  // The last loop is checked first, because a loop that only leads into a trap is not a trap itself.
  const traps = order.steps.toReversed().flatMap(({ id }) => {
    const back = unfinishable.has(id) && backTo.get(id)?.find(({ from }) => unfinishable.has(from));
    if (back) markFinishable(id);
    return back || [];
  });
  return { traps, trapped };
}

/** Finds the back transitions of the cycles that have no limited wire and do not fetch a for-each's next item. */
function findUnlimitedLoops({ graph, order }: FlowContext): Transition[] {
  const bodies = bodiesOf(graph);
  const isUnlimited = ({ from, to, maxIterations }: Transition): boolean =>
    maxIterations === undefined && !(bodies.has(to) && (from === to || bodies.get(to)?.has(from)));
  const outgoing = new Map(order.steps.map(({ id }) => [id, transitionsFrom(graph, id).filter(isUnlimited)]));
  // A cycle may come after a limited wire, so the start gets a transition to every step.
  const toEveryStep = order.steps.flatMap(({ id }) => order.incoming.get(id) ?? []);
  if (graph.start) outgoing.set(graph.start.id, toEveryStep);
  return [...runningOrder({ ...graph, outgoing }).loops];
}

import { bodiesOf } from '../graph/for-each.ts';
import { canStopAt, type Transition, transitionsFrom, waysOn } from '../graph/graph.ts';
import { runningOrder } from '../graph/order.ts';
import { titleOf } from '../node.ts';
import { finding, type Problem } from '../problem.ts';
import { excerpt, groupBy } from '../values.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkLoops(context: FlowContext): Iterable<Problem> {
  const { graph, order } = context;
  if (order.loops.size === 0) return;
  const { traps, trapped } = findTraps(context);
  const unbounded = findUnbounded(context).filter(({ from }) => !trapped.has(from));
  for (const back of [...traps, ...unbounded]) {
    const [from, head] = [graph.steps.get(back.from), graph.steps.get(back.to)];
    const code = trapped.has(back.from) ? 'LOOP_NO_WAY_OUT' : 'LOOP_UNBOUNDED';
    if (from && head) yield onNode(from, finding(code, { head: excerpt(titleOf(head), 60) }));
  }
}

/** The ways back of the loops that no run can leave, and the steps from which no run can finish. */
function findTraps({ graph, order }: FlowContext): { traps: Transition[]; trapped: Set<string> } {
  // A way on is open once all its parallel paths can finish.
  const waits = order.steps.flatMap(({ id }) =>
    waysOn(graph, id).flatMap((transitions) => {
      const way = { from: id, closed: transitions.length };
      return transitions.map(({ to }) => ({ to, way }));
    }),
  );
  const waitingFor = groupBy(waits, ({ to }) => to);
  const left = new Set(order.steps.map(({ id }) => id));
  function open(first: string): void {
    const opened = left.delete(first) ? [first] : [];
    for (const id of opened) {
      for (const { way } of waitingFor.get(id) ?? [])
        if (--way.closed === 0 && left.delete(way.from)) opened.push(way.from);
    }
  }
  for (const node of order.steps) if (canStopAt(graph, node)) open(node.id);
  const trapped = new Set(left);
  const backTo = groupBy(order.loops, ({ to }) => to);
  // The latest first: a loop that only leads into a trap is not one itself.
  const traps = order.steps.toReversed().flatMap(({ id }) => {
    const back = left.has(id) && backTo.get(id)?.find(({ from }) => left.has(from));
    if (back) open(id);
    return back || [];
  });
  return { traps, trapped };
}

/** The ways back of the circles that are left without bounded wires, and without those that fetch a next item. */
function findUnbounded({ graph, order }: FlowContext): Transition[] {
  const bodies = bodiesOf(graph);
  const isFree = ({ from, to, maxIterations }: Transition): boolean =>
    maxIterations === undefined && !(bodies.has(to) && (from === to || bodies.get(to)?.has(from)));
  const outgoing = new Map(order.steps.map(({ id }) => [id, transitionsFrom(graph, id).filter(isFree)]));
  // A circle may lie past a bounded wire, so the start is given a way to every step.
  if (graph.start)
    outgoing.set(
      graph.start.id,
      order.steps.flatMap(({ id }) => order.incoming.get(id) ?? []),
    );
  return [...runningOrder({ ...graph, outgoing }).loops];
}

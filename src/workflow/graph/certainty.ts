import { portsOf } from '../node.ts';
import { type Graph, type Transition, transitionsByPort } from './graph.ts';
import { findJoins } from './joins.ts';
import type { RunningOrder } from './order.ts';

/** Answers "has `earlier` run on every path to `step`?", for the `earlier` steps in `watched`. */
export function alwaysRunsBefore(
  graph: Graph,
  order: RunningOrder,
  watched: ReadonlySet<string>,
): (earlier: string, step: string) => boolean {
  const bits = new Map([...watched].map((id, index) => [id, BigInt(index)]));
  const bitOf = (id: string): bigint => {
    const index = bits.get(id);
    return index === undefined ? 0n : 1n << index;
  };
  const joins = findJoins(graph, order);
  const before = new Map<string, bigint>();
  const onAll = (arrivals: Transition[]): bigint =>
    arrivals.reduce((done, { from }) => done & ((before.get(from) ?? 0n) | bitOf(from)), -1n);

  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id);
    const paths = joins.get(id)?.paths ?? [];
    const parallel = new Set(paths.flat());
    const afterWaiting = paths.length > 0 ? paths.reduce((done, path) => done | onAll(path), 0n) : -1n;
    before.set(id, arrivals ? afterWaiting & onAll(arrivals.filter((arrival) => !parallel.has(arrival))) : 0n);
  }
  return (earlier, step) => ((before.get(step) ?? 0n) & bitOf(earlier)) !== 0n;
}

/** Whether some run finishes without any of the `avoided` steps. A port leads to all of its targets at once. */
export function canFinishWithout(graph: Graph, avoided: ReadonlySet<string>): boolean {
  const portsWaitingOn = new Map<string, { from: string; left: number }[]>();
  const canFinish = new Set<string>();
  for (const node of graph.steps.values()) {
    if (avoided.has(node.id)) continue;
    const wired = transitionsByPort(graph, node.id);
    if (wired.size === 0 || wired.size < portsOf(node).length) canFinish.add(node.id);
    for (const transitions of wired.values()) {
      const port = { from: node.id, left: transitions.length };
      for (const { to } of transitions) {
        if (!portsWaitingOn.has(to)) portsWaitingOn.set(to, []);
        portsWaitingOn.get(to)?.push(port);
      }
    }
  }
  for (const id of canFinish) {
    for (const port of portsWaitingOn.get(id) ?? []) if (--port.left === 0) canFinish.add(port.from);
  }
  return graph.start !== undefined && canFinish.has(graph.start.id);
}

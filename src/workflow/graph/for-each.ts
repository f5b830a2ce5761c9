import { EACH_PORT } from '../kinds/kind.ts';
import { loopOf } from '../node.ts';
import { type Graph, transitionsFrom } from './graph.ts';

/**
 * By for-each, the steps that run for each item: those that can be reached only through its port `each`, nested bodies
 * included. One walk finds them all.
 */
export function bodiesOf(graph: Graph): ReadonlyMap<string, ReadonlySet<string>> {
  const bodies = new Map([...graph.steps.values()].filter(loopOf).map(({ id }) => [id, new Set<string>()]));
  if (bodies.size === 0) return bodies;
  const settled = new Set<string>();
  // A for-each that is not yet wired to the start has a body all the same.
  for (const first of [...(graph.start ? [graph.start.id] : []), ...bodies.keys()]) {
    if (settled.has(first)) continue;
    for (const [id, loops] of loopsOnEveryWay(graph, first, settled)) {
      settled.add(id);
      for (const loop of loops) bodies.get(loop)?.add(id);
    }
  }
  return bodies;
}

/** By step, the for-each steps whose port `each` is on every way to it from `first`. */
function loopsOnEveryWay(graph: Graph, first: string, avoided: ReadonlySet<string>): Map<string, Set<string>> {
  const around = new Map([[first, new Set<string>()]]);
  const changed = new Set([first]);
  for (const id of changed) {
    changed.delete(id);
    const here = around.get(id) ?? new Set();
    const node = graph.steps.get(id);
    for (const { port, to } of transitionsFrom(graph, id)) {
      if (avoided.has(to)) continue;
      const onThisWay = port === EACH_PORT && node && loopOf(node) ? new Set([...here, id]) : here;
      const known = around.get(to);
      const common = known ? new Set([...known].filter((loop) => onThisWay.has(loop))) : onThisWay;
      if (common.size === known?.size) continue;
      around.set(to, common);
      changed.add(to);
    }
  }
  return around;
}

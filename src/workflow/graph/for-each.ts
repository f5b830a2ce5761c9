import { EACH_PORT } from '../kinds/kind.ts';
import { loopOf } from '../node.ts';
import { type Graph, transitionsFrom } from './graph.ts';

/**
 * Maps each for-each to its body: the steps that can be reached only through its port `each`, including nested bodies.
 */
export function bodiesOf(graph: Graph): ReadonlyMap<string, ReadonlySet<string>> {
  const bodies = new Map([...graph.steps.values()].filter(loopOf).map(({ id }) => [id, new Set<string>()]));
  if (bodies.size === 0) return bodies;
  const visited = new Set<string>();
  // A for-each that is not yet wired to the start still has a body.
  const roots = graph.start ? [graph.start.id, ...bodies.keys()] : [...bodies.keys()];
  for (const first of roots) {
    if (visited.has(first)) continue;
    // Visited steps are avoided, so an unwired for-each cannot claim steps that the start reaches.
    for (const [id, loops] of enclosingForEaches(graph, first, visited)) {
      visited.add(id);
      for (const loop of loops) bodies.get(loop)?.add(id);
    }
  }
  return bodies;
}

/**
 * Maps each step to the for-each steps whose port `each` is on every path to it from `first`. The search does not enter
 * the steps in `avoided`.
 */
function enclosingForEaches(graph: Graph, first: string, avoided: ReadonlySet<string>): Map<string, Set<string>> {
  const enclosing = new Map([[first, new Set<string>()]]);
  const toVisit = new Set([first]);

  /** Keeps only the for-each steps that also enclose this path. If that changes the step, it is visited again. */
  function arriveAt(id: string, onThisPath: Set<string>): void {
    const known = enclosing.get(id);
    const common = known ? new Set([...known].filter((loop) => onThisPath.has(loop))) : onThisPath;
    if (common.size === known?.size) return;
    enclosing.set(id, common);
    toVisit.add(id);
  }

  // The set is a queue. A step is removed when it is visited, so that it can be added again.
  for (const id of toVisit) {
    toVisit.delete(id);
    const aroundStep = enclosing.get(id) ?? new Set();
    const node = graph.steps.get(id);
    const aroundBody = node && loopOf(node) ? new Set([...aroundStep, id]) : aroundStep;
    for (const { port, to } of transitionsFrom(graph, id)) {
      if (!avoided.has(to)) arriveAt(to, port === EACH_PORT ? aroundBody : aroundStep);
    }
  }
  return enclosing;
}

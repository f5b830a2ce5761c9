import { EACH_PORT } from '../kinds/kind.ts';
import { type Graph, transitionsFrom } from './graph.ts';

/** The steps that run for each item: those that can be reached only through the port `each`, nested bodies included. */
export function bodyOf(graph: Graph, forEachId: string): Set<string> {
  function reachedFrom(firsts: string[], outside?: Set<string>): Set<string> {
    const isOpen = (id: string): boolean => id !== forEachId && !outside?.has(id);
    const reached = new Set(firsts.filter(isOpen));
    for (const id of reached) for (const { to } of transitionsFrom(graph, id)) if (isOpen(to)) reached.add(to);
    return reached;
  }
  const targets = (ofBody: boolean): string[] =>
    transitionsFrom(graph, forEachId).flatMap(({ port, to }) => ((port === EACH_PORT) === ofBody ? to : []));
  return reachedFrom(targets(true), reachedFrom([graph.start?.id ?? forEachId, ...targets(false)]));
}

import { groupBy } from '../values.ts';

/** `later` comes after `earlier`. */
export interface Precedence {
  earlier: string;
  later: string;
}

/**
 * For each name, returns the length of the longest chain that must come before it. If the pairs form a cycle, also
 * returns that, with its first name repeated at the end.
 */
export function depthsOf(pairs: Precedence[]): { depths: Map<string, number>; cycle?: string[] } {
  const pairsByEarlier = groupBy(pairs, ({ earlier }) => earlier);
  const pairsByLater = groupBy(pairs, ({ later }) => later);
  const unvisitedPredecessors = new Map([...pairsByLater].map(([name, list]) => [name, list.length]));
  const firstNames = [...pairsByEarlier.keys()].filter((name) => !pairsByLater.has(name));
  const depths = new Map(firstNames.map((name) => [name, 0]));
  // Names are added in order of depth, so a name's last predecessor to be visited is its deepest.
  for (const [name, depth] of depths) {
    for (const { later } of pairsByEarlier.get(name) ?? []) {
      const unvisited = (unvisitedPredecessors.get(later) ?? 0) - 1;
      unvisitedPredecessors.set(later, unvisited);
      if (unvisited === 0) depths.set(later, depth + 1);
    }
  }
  const cycle = findCycle(pairsByLater, depths);
  return cycle ? { depths, cycle } : { depths };
}

/**
 * Returns one cycle, such as `[a, b, a]`, if there is any. A name with no depth is in a cycle or after one, so walking
 * backwards from it must repeat a name.
 */
function findCycle(pairsByLater: Map<string, Precedence[]>, depths: Map<string, number>): string[] | undefined {
  const walked = new Set<string>();
  let name = [...pairsByLater.keys()].find((other) => !depths.has(other));
  while (name !== undefined && !walked.has(name)) {
    walked.add(name);
    name = pairsByLater.get(name)?.find(({ earlier }) => !depths.has(earlier))?.earlier;
  }
  if (name === undefined) return undefined;
  const path = [...walked];
  // `name` is the one that repeated. The names walked before it only led to the cycle.
  const cycleBackwards = [...path.slice(path.indexOf(name)), name];
  return cycleBackwards.reverse();
}

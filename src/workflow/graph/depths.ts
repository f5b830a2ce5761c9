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
  const onward = groupBy(pairs, ({ earlier }) => earlier);
  const before = groupBy(pairs, ({ later }) => later);
  const waiting = new Map([...before].map(([name, list]) => [name, list.length]));
  const depths = new Map([...onward.keys()].filter((name) => !before.has(name)).map((name) => [name, 0]));
  // Names are added in order of depth, so a name's last predecessor to be visited is its deepest.
  for (const [name, depth] of depths) {
    for (const { later } of onward.get(name) ?? []) {
      waiting.set(later, (waiting.get(later) ?? 0) - 1);
      if (waiting.get(later) === 0) depths.set(later, depth + 1);
    }
  }
  // A name with no depth is in a cycle or after one. Walking backwards from it must repeat a name.
  const walked = new Set<string>();
  let name = [...before.keys()].find((other) => !depths.has(other));
  while (name !== undefined && !walked.has(name)) {
    walked.add(name);
    name = before.get(name)?.find(({ earlier }) => !depths.has(earlier))?.earlier;
  }
  if (name === undefined) return { depths };
  const path = [...walked];
  return { depths, cycle: [...path.slice(path.indexOf(name)), name].reverse() };
}

import { isFailurePort } from '../node.ts';
import { type Graph, type Transition, transitionsFrom } from './graph.ts';

export function isFailurePath(graph: Graph, { from, port }: Transition): boolean {
  const node = graph.steps.get(from);
  return node !== undefined && isFailurePort(node, port);
}

/**
 * Returns a test of whether a run can reach `step` after the last visit to `earlier` failed. `earlier` must be in
 * `watched`.
 */
export function mayHaveFailedBefore(
  graph: Graph,
  watched: ReadonlySet<string>,
): (earlier: string, step: string) => boolean {
  // A set of watched steps is a bit set, so that one pass over the graph serves them all.
  const bits = new Map([...watched].map((id, index) => [id, 1n << BigInt(index)]));
  const failedAt = new Map<string, bigint>();
  const toVisit = new Set(watched);
  // A step is visited again whenever it gains a failure, until nothing changes.
  for (const id of toVisit) {
    toVisit.delete(id);
    const ownBit = bits.get(id) ?? 0n;
    // Running a step again replaces its own earlier failure.
    const otherFailures = (failedAt.get(id) ?? 0n) & ~ownBit;
    for (const transition of transitionsFrom(graph, id)) {
      const addsOwnFailure = ownBit !== 0n && isFailurePath(graph, transition);
      const failed = addsOwnFailure ? otherFailures | ownBit : otherFailures;
      const known = failedAt.get(transition.to) ?? 0n;
      const addsNothing = (known | failed) === known;
      if (addsNothing) continue;
      failedAt.set(transition.to, known | failed);
      toVisit.add(transition.to);
    }
  }
  return (earlier, step) => {
    const failures = failedAt.get(step) ?? 0n;
    const earlierBit = bits.get(earlier) ?? 0n;
    return (failures & earlierBit) !== 0n;
  };
}

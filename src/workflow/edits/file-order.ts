// New nodes and wires go beside their neighbours in the file. At the end of a list, any two additions conflict
// in git.
import type { Connection } from '../document.ts';
import { rectOf } from '../geometry.ts';
import type { WorkflowNode } from '../node.ts';
import { groupBy } from '../values.ts';

/**
 * Inserts new nodes together. They follow the node that is nearest to the first of them on the canvas, and not to its
 * right. If there is no such node, they go last.
 */
export function amongNodes(nodes: WorkflowNode[], added: WorkflowNode[]): WorkflowNode[] {
  const [firstAdded] = added;
  if (!firstAdded) return nodes;
  // `rectOf` looks for a node's group in this flow, and the group may be one of the new nodes.
  const flow = { nodes: [...nodes, ...added] };
  const place = rectOf(flow, firstAdded);
  let insertAt = nodes.length;
  let shortestDistance = Infinity;
  for (const [index, node] of nodes.entries()) {
    const { x, y } = rectOf(flow, node);
    const distance = Math.hypot(place.x - x, place.y - y);
    if (x <= place.x && distance < shortestDistance) {
      insertAt = index + 1;
      shortestDistance = distance;
    }
  }
  return [...nodes.slice(0, insertAt), ...added, ...nodes.slice(insertAt)];
}

/**
 * Inserts each new wire after the last wire that leaves the same step, so that parallel paths keep their order. If
 * there is none, it goes after a wire that leads to that step, or else after one that leaves its target, or else last.
 */
export function insertWires(wires: Connection[], added: Connection[]): Connection[] {
  const leaving = new Map(wires.map((wire) => [wire.from, wire]));
  const entering = new Map(wires.map((wire) => [wire.to, wire]));
  const neighbourOf = ({ from, to }: Connection): Connection | undefined =>
    leaving.get(from) ?? entering.get(from) ?? leaving.get(to);
  const addedAfter = groupBy(added, neighbourOf);
  const merged = wires.flatMap((wire) => [wire, ...(addedAfter.get(wire) ?? [])]);
  const withoutNeighbour = addedAfter.get(undefined) ?? [];
  return [...merged, ...withoutNeighbour];
}

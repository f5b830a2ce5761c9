// What is new goes beside its neighbours in the file. At the end of the list, any two additions would conflict in git.
import type { Connection } from '../document.ts';
import { rectOf } from '../geometry.ts';
import type { WorkflowNode } from '../node.ts';
import { groupBy } from '../values.ts';

/** New nodes go together, after the node to their left that is nearest on the canvas. */
export function amongNodes(nodes: WorkflowNode[], added: WorkflowNode[]): WorkflowNode[] {
  const all = { nodes: [...nodes, ...added] };
  const place = added[0] && rectOf(all, added[0]);
  let [index, nearest] = [nodes.length, Infinity];
  for (const [at, node] of nodes.entries()) {
    const { x, y } = rectOf(all, node);
    const distance = place && x <= place.x ? Math.hypot(place.x - x, place.y - y) : Infinity;
    if (distance < nearest) [index, nearest] = [at + 1, distance];
  }
  return [...nodes.slice(0, index), ...added, ...nodes.slice(index)];
}

/** A new wire goes after the last that leaves the same step, so that parallel paths keep their order; else after one that leads there. */
export function amongWires(wires: Connection[], added: Connection[]): Connection[] {
  const [leaving, entering] = [
    new Map(wires.map((wire) => [wire.from, wire])),
    new Map(wires.map((wire) => [wire.to, wire])),
  ];
  const after = groupBy(added, ({ from, to }) => leaving.get(from) ?? entering.get(from) ?? leaving.get(to));
  return [...wires.flatMap((wire) => [wire, ...(after.get(wire) ?? [])]), ...(after.get(undefined) ?? [])];
}

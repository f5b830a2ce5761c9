import type { Flow } from '../../workflow/document.ts';
import { nodesById } from '../../workflow/flows.ts';
import type { WorkflowNode } from '../../workflow/node.ts';
import { idsOf } from '../../workflow/values.ts';

/** All of a node but its place and size. */
const contentOf = ({ position, style, ...content }: WorkflowNode): string => JSON.stringify(content);

export function addedNodeIds(before: Flow, after: Flow): string[] {
  const old = nodesById(before);
  return idsOf(after.nodes).filter((id) => !old.has(id));
}

/**
 * The steps to highlight after a change from outside: the added or edited ones, otherwise the rewired ones, otherwise
 * the moved ones. Moves come last because a new step pushes its neighbours aside. They are returned as `touched`, and
 * `added` has the new steps alone.
 */
export function changedSteps(before: Flow, after: Flow): { added: string[]; touched: string[] } {
  const old = nodesById(before);
  // A node or wire that has not changed is the same object in both flows, even if the change came from outside.
  const different = after.nodes.filter((node) => node !== old.get(node.id));
  const edited = different.filter((node) => {
    const earlier = old.get(node.id);
    return !earlier || contentOf(earlier) !== contentOf(node);
  });
  const oldWires = new Set(before.connections);
  const rewired = after.connections.filter((wire) => !oldWires.has(wire)).flatMap(({ from, to }) => [from, to]);
  const added = addedNodeIds(before, after);
  if (edited.length > 0) return { added, touched: idsOf(edited) };
  if (rewired.length > 0) return { added, touched: rewired };
  return { added, touched: idsOf(different) };
}

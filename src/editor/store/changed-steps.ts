import type { Flow } from '../../workflow/document.ts';
import { nodesById } from '../../workflow/flows.ts';
import type { WorkflowNode } from '../../workflow/node.ts';

const contentOf = ({ position, style, ...content }: WorkflowNode): string => JSON.stringify(content);

/**
 * The steps to highlight after a change from outside: the added or edited ones, otherwise the rewired ones, otherwise
 * the moved ones. Moves come last because a new step pushes its neighbours aside.
 */
export function changedSteps(before: Flow, after: Flow): { added: string[]; touched: string[] } {
  const old = nodesById(before);
  const different = after.nodes.filter((node) => node !== old.get(node.id));
  const edited = different.filter((node) => {
    const earlier = old.get(node.id);
    return !earlier || contentOf(earlier) !== contentOf(node);
  });
  const oldWires = new Set(before.connections);
  const rewired = after.connections.filter((wire) => !oldWires.has(wire)).flatMap(({ from, to }) => [from, to]);
  const idsOf = (nodes: WorkflowNode[]): string[] => nodes.map(({ id }) => id);
  return {
    added: idsOf(different).filter((id) => !old.has(id)),
    touched: [idsOf(edited), rewired].find((ids) => ids.length > 0) ?? idsOf(different),
  };
}

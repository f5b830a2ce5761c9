import type { Flow, Workflow } from '../../workflow/document.ts';
import { isSameJson } from '../../workflow/values.ts';

/** `after`, with each item that has not changed replaced by its object from `before`. */
function share<Item extends { id: string }>(before: Item[], after: Item[]): Item[] {
  const old = new Map(before.map((item) => [item.id, item]));
  return after.map((item) => {
    const match = old.get(item.id);
    return match && isSameJson(match, item) ? match : item;
  });
}

function shareFlow<Next extends Flow>(before: Flow | undefined, after: Next): Next {
  if (!before) return after;
  return {
    ...after,
    nodes: share(before.nodes, after.nodes),
    connections: share(before.connections, after.connections),
  };
}

/** `after`, with each node and wire that equals one in `before` replaced by that very object. */
export function shareUnchanged(before: Workflow, after: Workflow): Workflow {
  const shared = shareFlow(before, after);
  if (!after.subAgentFlows) return shared;
  const subAgentFlows = after.subAgentFlows.map((flow) => {
    const earlier = before.subAgentFlows?.find(({ id }) => id === flow.id);
    return shareFlow(earlier, flow);
  });
  return { ...shared, subAgentFlows };
}

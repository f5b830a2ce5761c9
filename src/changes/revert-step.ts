import type { Connection, Flow, FlowId, Workflow } from '../workflow/document.ts';
import { placedIn } from '../workflow/edits/arrange.ts';
import { amongWires } from '../workflow/edits/file-order.ts';
import { editFlow } from '../workflow/edits/flow.ts';
import { addNodes } from '../workflow/edits/nodes.ts';
import { renameNode, renameNodes } from '../workflow/edits/rename.ts';
import { removeAndHeal } from '../workflow/edits/wires.ts';
import { allFlows, findFlow, flowOf, groupOf, nodeOf, nodesById } from '../workflow/flows.ts';
import { rectOf } from '../workflow/geometry.ts';
import { portsOf, subFlowIdOf } from '../workflow/node.ts';

/** Makes one step what it was in `earlier`, with the wires that leave it. A removed one comes back with all its wires and hooks. */
export function revertStep(workflow: Workflow, earlier: Workflow, nodeId: string, flowId?: FlowId): Workflow {
  const then = withCurrentNames(earlier, workflow, nodeId);
  const was = findFlow(then, flowId);
  const old = was && nodesById(was).get(nodeId);
  if (!was || !old) return removeAndHeal(workflow, [nodeId], flowId);

  const isRemoved = !nodesById(flowOf(workflow, flowId)).has(nodeId);
  const present = isRemoved ? addNodes(workflow, [old], flowId) : renameNode(workflow, nodeId, old.name, flowId);
  const restored = editFlow(present, flowId, (flow) => {
    const node = nodeOf(flow, nodeId);
    const placed = placedIn(
      { ...old, name: node.name },
      isRemoved ? rectOf(was, old) : rectOf(flow, node),
      groupOf(flow, old),
    );
    const nodes = flow.nodes.with(flow.nodes.indexOf(node), placed);
    return { nodes, connections: wiresRestored({ ...flow, nodes }, was, nodeId, isRemoved) };
  });

  const lacking = <Item extends { id: string }>(items: Item[] = [], others: Item[] = []): Item[] =>
    items.filter(({ id }) => !others.some((other) => other.id === id));
  const hooks =
    isRemoved && flowId === undefined
      ? lacking(then.mcpHooks, workflow.mcpHooks).filter(({ when }) => when.nodeId === nodeId)
      : [];
  const subFlows = lacking(then.subAgentFlows, workflow.subAgentFlows).filter(({ id }) => id === subFlowIdOf(old));
  return {
    ...restored,
    ...(hooks.length > 0 && { mcpHooks: [...(restored.mcpHooks ?? []), ...hooks] }),
    ...(subFlows.length > 0 && { subAgentFlows: [...(restored.subAgentFlows ?? []), ...subFlows] }),
  };
}

/** The wires of `flow`, but those that leave one step are as in `was`. So are those that enter it, if it `wasRemoved`. */
function wiresRestored(flow: Flow, was: Flow, nodeId: string, wasRemoved: boolean): Connection[] {
  const nodes = nodesById(flow);
  const isOwn = ({ from, to }: Connection): boolean => from === nodeId || (wasRemoved && to === nodeId);
  const fits = ({ from, fromPort, to }: Connection): boolean => {
    const source = nodes.get(from);
    return source !== undefined && nodes.has(to) && portsOf(source).some(({ id }) => id === fromPort);
  };
  const back = was.connections.filter((wire) => isOwn(wire) && fits(wire));
  const oldIds = new Set(was.connections.map(({ id }) => id));
  // Its removal joined its neighbours.
  const isBridge = (wire: Connection): boolean =>
    wasRemoved &&
    !oldIds.has(wire.id) &&
    back.some(({ from, fromPort }) => from === wire.from && fromPort === wire.fromPort) &&
    back.some(({ from, to }) => from === nodeId && to === wire.to);
  const returning = new Map(back.map((wire) => [wire.id, wire]));
  const kept = flow.connections.flatMap(
    (wire) => returning.get(wire.id) ?? (isOwn(wire) || isBridge(wire) ? [] : wire),
  );
  const keptIds = new Set(kept.map(({ id }) => id));
  return amongWires(
    kept,
    back.filter(({ id }) => !keptIds.has(id)),
  );
}

/** The old text refers to other steps by the names that they had then. */
function withCurrentNames(earlier: Workflow, workflow: Workflow, exceptId: string): Workflow {
  return allFlows(workflow).reduce((result, { flowId, flow }) => {
    const others = flow.nodes.filter(({ id }) => id !== exceptId);
    return renameNodes(result, new Map(others.map(({ id, name }) => [id, name])), flowId);
  }, earlier);
}

import type { Connection, Flow, FlowId, Workflow } from '../workflow/document.ts';
import { placedIn } from '../workflow/edits/arrange.ts';
import { withAutoLayout, withManualLayout } from '../workflow/edits/auto-layout.ts';
import { amongWires } from '../workflow/edits/file-order.ts';
import { editFlow } from '../workflow/edits/flow.ts';
import { addNodes } from '../workflow/edits/nodes.ts';
import { renameNode, renameNodes } from '../workflow/edits/rename.ts';
import { removeAndHeal } from '../workflow/edits/wires.ts';
import { allFlows, findFlow, flowOf, groupOf, nodeOf, nodesById } from '../workflow/flows.ts';
import { rectOf } from '../workflow/geometry.ts';
import { portsOf, subFlowIdOf } from '../workflow/node.ts';

/** The `items` whose ids are not among the `present` ones. */
function missing<Item extends { id: string }>(items: Item[] = [], present: Item[] = []): Item[] {
  return items.filter(({ id }) => !present.some((other) => other.id === id));
}

/** Makes one step what it was in `earlier`, with the wires that leave it. A removed one comes back with all its wires and hooks. */
export function revertStep(workflow: Workflow, earlier: Workflow, nodeId: string, flowId?: FlowId): Workflow {
  const earlierInSameLayout = workflow.autoLayout ? withAutoLayout(earlier) : withManualLayout(earlier);
  const oldWorkflow = withCurrentNames(earlierInSameLayout, workflow, nodeId);
  const oldFlow = findFlow(oldWorkflow, flowId);
  const oldNode = oldFlow && nodesById(oldFlow).get(nodeId);
  if (!oldFlow || !oldNode) return removeAndHeal(workflow, [nodeId], flowId);

  const isRemoved = !nodesById(flowOf(workflow, flowId)).has(nodeId);
  const previousInFile = oldFlow.nodes[oldFlow.nodes.indexOf(oldNode) - 1];
  const withStep = isRemoved
    ? addNodes(workflow, [oldNode], flowId, previousInFile)
    : renameNode(workflow, nodeId, oldNode.name, flowId);
  let result = editFlow(withStep, flowId, (flow) => {
    const node = nodeOf(flow, nodeId);
    // A step that still exists stays where it is on the canvas. A removed one returns to its old place.
    const rect = isRemoved ? rectOf(oldFlow, oldNode) : rectOf(flow, node);
    const placed = placedIn({ ...oldNode, name: node.name }, rect, groupOf(flow, oldNode));
    const nodes = flow.nodes.with(flow.nodes.indexOf(node), placed);
    return { nodes, connections: wiresRestored({ ...flow, nodes }, oldFlow, nodeId, isRemoved) };
  });

  const hooks = missing(oldWorkflow.mcpHooks, workflow.mcpHooks).filter(({ when }) => when.nodeId === nodeId);
  if (isRemoved && flowId === undefined && hooks.length > 0) {
    result = { ...result, mcpHooks: [...(result.mcpHooks ?? []), ...hooks] };
  }
  const missingSubFlows = missing(oldWorkflow.subAgentFlows, workflow.subAgentFlows);
  const subFlow = missingSubFlows.find(({ id }) => id === subFlowIdOf(oldNode));
  if (subFlow) result = { ...result, subAgentFlows: [...(result.subAgentFlows ?? []), subFlow] };
  return result;
}

/** Whether the flow has the wire's two steps, and the port that it leaves from. */
function hasBothEnds(flow: Flow, { from, fromPort, to }: Connection): boolean {
  const nodes = nodesById(flow);
  const source = nodes.get(from);
  return source !== undefined && nodes.has(to) && portsOf(source).some(({ id }) => id === fromPort);
}

/** Whether the wire goes straight from a port that led into the step to a step that came after it. */
function bypassesStep(wire: Connection, nodeId: string, wiresOfStep: Connection[]): boolean {
  const startsBefore = wiresOfStep.some(({ from, fromPort }) => from === wire.from && fromPort === wire.fromPort);
  const endsAfter = wiresOfStep.some(({ from, to }) => from === nodeId && to === wire.to);
  return startsBefore && endsAfter;
}

/** Restores the wires that leave a step, and also those that enter it if it `wasRemoved`. Returns all of the flow's wires. */
function wiresRestored(flow: Flow, oldFlow: Flow, nodeId: string, wasRemoved: boolean): Connection[] {
  const belongsToStep = ({ from, to }: Connection): boolean => from === nodeId || (wasRemoved && to === nodeId);
  const restored = oldFlow.connections.filter((wire) => belongsToStep(wire) && hasBothEnds(flow, wire));
  const restoredById = new Map(restored.map((wire) => [wire.id, wire]));
  const oldIds = new Set(oldFlow.connections.map(({ id }) => id));

  const kept = flow.connections.flatMap((wire) => {
    const oldVersion = restoredById.get(wire.id);
    if (oldVersion) return [oldVersion];
    // Removing the step joined its neighbours with a new wire, which now has to go.
    const isBridge = wasRemoved && !oldIds.has(wire.id) && bypassesStep(wire, nodeId, restored);
    return belongsToStep(wire) || isBridge ? [] : [wire];
  });
  return amongWires(kept, missing(restored, kept));
}

/**
 * Gives the steps of `earlier`, except `exceptId`, the names that they have in `workflow`. A restored text then refers
 * to other steps by their current names.
 */
function withCurrentNames(earlier: Workflow, workflow: Workflow, exceptId: string): Workflow {
  let renamed = earlier;
  for (const { flowId, flow } of allFlows(workflow)) {
    const others = flow.nodes.filter(({ id }) => id !== exceptId);
    const currentNames = new Map(others.map(({ id, name }) => [id, name]));
    renamed = renameNodes(renamed, currentNames, flowId);
  }
  return renamed;
}

import type { Connection, Flow, FlowId, Workflow } from '../workflow/document.ts';
import { placedIn } from '../workflow/edits/arrange.ts';
import { withAutoLayout, withManualLayout } from '../workflow/edits/auto-layout.ts';
import { insertWires } from '../workflow/edits/file-order.ts';
import { editFlow } from '../workflow/edits/flow.ts';
import { addNodes } from '../workflow/edits/nodes.ts';
import { renameNode, renameNodes } from '../workflow/edits/rename.ts';
import { removeAndHeal } from '../workflow/edits/wires.ts';
import { allFlows, findFlow, flowOf, groupOf, hasBothEnds, nodeOf, nodesById } from '../workflow/flows.ts';
import { rectOf } from '../workflow/geometry.ts';
import { subFlowIdOf, type WorkflowNode } from '../workflow/node.ts';

/** The `items` whose ids are not among the `present` ones. */
function missing<Item extends { id: string }>(items: Item[] = [], present: Item[] = []): Item[] {
  return items.filter(({ id }) => !present.some((other) => other.id === id));
}

/**
 * Makes one step what it was in `earlier`, with the wires that leave it. A removed one comes back with all its wires
 * and hooks, and one that `earlier` lacks is removed.
 */
export function revertStep(workflow: Workflow, earlier: Workflow, nodeId: string, flowId?: FlowId): Workflow {
  // The old step must fit today's workflow: it has a position only if the layout is manual, and its texts refer to
  // other steps by their current names.
  const earlierInSameLayout = workflow.autoLayout ? withAutoLayout(earlier) : withManualLayout(earlier);
  const oldWorkflow = withCurrentNames(earlierInSameLayout, workflow, nodeId);
  const oldFlow = findFlow(oldWorkflow, flowId);
  const oldNode = oldFlow && nodesById(oldFlow).get(nodeId);
  if (!oldFlow || !oldNode) return removeAndHeal(workflow, [nodeId], flowId);

  const wasRemoved = !nodesById(flowOf(workflow, flowId)).has(nodeId);
  const previousInFile = oldFlow.nodes[oldFlow.nodes.indexOf(oldNode) - 1];
  // A step that still exists gets its old name by a rename, so that the variables that refer to it follow.
  const withStep = wasRemoved
    ? addNodes(workflow, [oldNode], flowId, previousInFile)
    : renameNode(workflow, nodeId, oldNode.name, flowId);
  let result = editFlow(withStep, flowId, (flow) => {
    const nodes = nodesRestored(flow, oldFlow, oldNode, { wasRemoved });
    return { nodes, connections: wiresRestored({ ...flow, nodes }, oldFlow, nodeId, { wasRemoved }) };
  });

  // Only the steps of the main flow have hooks.
  if (wasRemoved && flowId === undefined) result = withHooksRestored(result, oldWorkflow, nodeId);
  return withSubFlowRestored(result, oldWorkflow, oldNode);
}

interface StepHistory {
  /** The step was missing from the workflow, and has just been added again. */
  wasRemoved: boolean;
}

/** Puts the old version of a step in the place of the one that the flow has. Returns all of the flow's nodes. */
function nodesRestored(flow: Flow, oldFlow: Flow, oldNode: WorkflowNode, { wasRemoved }: StepHistory): WorkflowNode[] {
  const node = nodeOf(flow, oldNode.id);
  // A step that still exists stays where it is on the canvas. A removed one returns to its old place.
  const rect = wasRemoved ? rectOf(oldFlow, oldNode) : rectOf(flow, node);
  // If another step has taken the name of a removed one, `addNodes` has added a number to it.
  const withUniqueName = { ...oldNode, name: node.name };
  const oldGroupIfPresent = groupOf(flow, oldNode);
  return flow.nodes.with(flow.nodes.indexOf(node), placedIn(withUniqueName, rect, oldGroupIfPresent));
}

function withHooksRestored(workflow: Workflow, oldWorkflow: Workflow, nodeId: string): Workflow {
  const hooks = missing(oldWorkflow.mcpHooks, workflow.mcpHooks).filter(({ when }) => when.nodeId === nodeId);
  if (hooks.length === 0) return workflow;
  return { ...workflow, mcpHooks: [...(workflow.mcpHooks ?? []), ...hooks] };
}

/** Brings back the sub-flow that the step ran, if it has been removed. */
function withSubFlowRestored(workflow: Workflow, oldWorkflow: Workflow, oldNode: WorkflowNode): Workflow {
  const removedSubFlows = missing(oldWorkflow.subAgentFlows, workflow.subAgentFlows);
  const subFlow = removedSubFlows.find(({ id }) => id === subFlowIdOf(oldNode));
  if (!subFlow) return workflow;
  return { ...workflow, subAgentFlows: [...(workflow.subAgentFlows ?? []), subFlow] };
}

/** Whether the wire goes straight from a port that led into the step to a step that came after it. */
function bypassesStep(wire: Connection, nodeId: string, wiresOfStep: Connection[]): boolean {
  const entering = wiresOfStep.filter(({ to }) => to === nodeId);
  const startsBefore = entering.some(({ from, fromPort }) => from === wire.from && fromPort === wire.fromPort);
  const endsAfter = wiresOfStep.some(({ from, to }) => from === nodeId && to === wire.to);
  return startsBefore && endsAfter;
}

/** Restores the wires that leave a step, and also those that enter it if it `wasRemoved`. Returns all of the flow's wires. */
function wiresRestored(flow: Flow, oldFlow: Flow, nodeId: string, { wasRemoved }: StepHistory): Connection[] {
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
  const stillMissing = missing(restored, kept);
  return insertWires(kept, stillMissing);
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

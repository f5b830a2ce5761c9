// With `autoLayout`, no node has a position and no group has a size, in the file and in memory. Without it, all have.
import type { Flow, FlowId, Workflow } from '../document.ts';
import { laidOut, placed } from '../layout.ts';
import type { WorkflowNode } from '../node.ts';
import { withoutPosition } from '../placement.ts';
import { mapKeeping, patched } from '../values.ts';
import { editFlow } from './flow.ts';

function mapFlowNodes(workflow: Workflow, nodesOf: (flow: Flow) => WorkflowNode[]): Workflow {
  const subAgentFlows = workflow.subAgentFlows?.map((flow) => ({ ...flow, nodes: nodesOf(flow) }));
  return patched(workflow, { nodes: nodesOf(workflow), subAgentFlows });
}

/** Switches automatic layout on, and drops the positions in every flow. */
export function withAutoLayout(workflow: Workflow): Workflow {
  return mapFlowNodes({ ...workflow, autoLayout: true }, ({ nodes }) => mapKeeping(nodes, withoutPosition));
}

/** Switches automatic layout off. Every card stays where it is drawn. */
export function withManualLayout(workflow: Workflow): Workflow {
  if (!workflow.autoLayout) return workflow;
  return mapFlowNodes(patched(workflow, { autoLayout: undefined }), (flow) => placed(flow).nodes);
}

/** Lays a flow that is arranged by hand out once. */
export function tidy(workflow: Workflow, flowId?: FlowId): Workflow {
  return workflow.autoLayout ? workflow : editFlow(workflow, flowId, laidOut);
}

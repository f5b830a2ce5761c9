import { findFlow } from '../flows.ts';
import { isValidName } from '../names.ts';
import { kindOf, subFlowIdOf, type WorkflowNode } from '../node.ts';
import { type Finding, finding, type Problem } from '../problem.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkNodes(context: FlowContext): Iterable<Problem> {
  const ids = new Set<string>();
  const names = new Set<string>();
  for (const node of context.flow.nodes) {
    if (ids.has(node.id)) yield onNode(node, finding('NODE_ID_DUPLICATE', { id: node.id }));
    if (!isValidName(node.name)) yield onNode(node, finding('NODE_NAME_INVALID'));
    else if (names.has(node.name)) yield onNode(node, finding('NODE_NAME_DUPLICATE', { name: node.name }));
    ids.add(node.id);
    names.add(node.name);
    // A disabled step is not exported, so what it lacks blocks nothing.
    if (!context.graph.steps.has(node.id)) continue;
    for (const found of checkContent(node, context)) yield onNode(node, found);
  }
}

function* checkContent(node: WorkflowNode, { workflow, flowId }: FlowContext): Iterable<Finding> {
  const kind = kindOf(node);
  yield* kind.check?.(node.data) ?? [];
  const subFlowId = subFlowIdOf(node);
  if (subFlowId !== undefined && !findFlow(workflow, subFlowId)) yield finding('SUB_FLOW_MISSING');
  if (flowId !== undefined && kind.mainFlowOnly) yield finding('KIND_IN_SUB_FLOW');
}

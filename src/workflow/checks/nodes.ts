import { findFlow } from '../flows.ts';
import { isValidName } from '../names.ts';
import { kindOf, type WorkflowNode } from '../node.ts';
import { error, type Finding, type Problem, warning } from '../problem.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkNodes(context: FlowContext): Iterable<Problem> {
  const ids = new Set<string>();
  const names = new Set<string>();
  for (const node of context.flow.nodes) {
    if (ids.has(node.id))
      yield onNode(
        node,
        error('NODE_ID_DUPLICATE', `Two steps have the id "${node.id}". Run runsheet migrate to repair it.`),
      );
    if (!isValidName(node.name))
      yield onNode(
        node,
        error('NODE_NAME_INVALID', 'The name may hold only letters, digits, _ and -. Rename the step.'),
      );
    else if (names.has(node.name))
      yield onNode(node, error('NODE_NAME_DUPLICATE', `Another step is also named "${node.name}". Rename one.`));
    ids.add(node.id);
    names.add(node.name);
    // A disabled step is not exported, so what it lacks blocks nothing.
    if (!context.graph.steps.has(node.id)) continue;
    for (const finding of checkContent(node, context)) yield onNode(node, finding);
  }
}

function* checkContent(node: WorkflowNode, { workflow, flowId }: FlowContext): Iterable<Finding> {
  const kind = kindOf(node);
  yield* kind.check?.(node.data) ?? [];
  if (node.type === 'subAgentFlow' && !findFlow(workflow, node.data.subAgentFlowId)) {
    yield error('SUB_FLOW_MISSING', 'It names no existing sub-flow. Choose one or create one.');
  }
  if (flowId !== undefined && kind.mainFlowOnly) {
    yield warning(
      'KIND_IN_SUB_FLOW',
      'A sub-flow runs inside a sub-agent, which cannot ask the user and may not be able to start another agent. Move this step to the main flow.',
    );
  }
}

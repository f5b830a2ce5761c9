import { findFlow } from '../flows.ts';
import { checkValues } from '../mcp/arguments/problems.ts';
import { isValidName } from '../names.ts';
import { actionOf, canFail, commandOf, doesWork, kindOf, outputsOf, subFlowIdOf, type WorkflowNode } from '../node.ts';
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
    // The graph leaves out disabled steps, groups and notes. They do not run, so their content is not checked.
    if (!context.graph.steps.has(node.id)) continue;
    for (const found of checkContent(node, context)) yield onNode(node, found);
  }
}

function* checkContent(node: WorkflowNode, { workflow, flowId, checkArguments }: FlowContext): Iterable<Finding> {
  const kind = kindOf(node);
  yield* kind.check?.(node.data) ?? [];
  yield* checkValues(actionOf(node), checkArguments);
  const subFlowId = subFlowIdOf(node);
  if (subFlowId !== undefined && !findFlow(workflow, subFlowId)) yield finding('SUB_FLOW_MISSING');
  if (flowId !== undefined) yield* checkFitsSubFlow(node);
  yield* checkIgnoredFields(node);
  yield* checkOutputs(node);
}

function* checkFitsSubFlow(node: WorkflowNode): Iterable<Finding> {
  const { mainFlowOnly, runsWorkflow } = kindOf(node);
  if (mainFlowOnly) yield finding(runsWorkflow ? 'CALL_IN_SUB_FLOW' : 'KIND_IN_SUB_FLOW');
  if (commandOf(node)?.required) yield finding('COMMAND_NOT_ENFORCED');
}

/** Reports the fields that any node may store, but that have no effect on this kind. */
function* checkIgnoredFields(node: WorkflowNode): Iterable<Finding> {
  if (node.onFailure && !canFail(node)) yield finding('FIELD_IGNORED', { field: 'onFailure' });
  if (node.outputs?.length && !doesWork(node)) yield finding('FIELD_IGNORED', { field: 'outputs' });
  if (node.outputs?.length && kindOf(node).runsWorkflow) yield finding('FIELD_IGNORED.call');
  if (node.onlyIf && !doesWork(node)) yield finding('FIELD_IGNORED', { field: 'onlyIf' });
}

function* checkOutputs(node: WorkflowNode): Iterable<Finding> {
  // An output cannot have the name of a field that the kind already gives, such as a command's `exitCode`.
  const taken = new Set(kindOf(node).resultFields?.map(({ name }) => name));
  for (const { name, type, choices = [] } of outputsOf(node)) {
    if (!isValidName(name)) yield finding('OUTPUT_NAME_INVALID', { name });
    else if (taken.has(name)) yield finding('OUTPUT_NAME_INVALID.duplicate', { name });
    taken.add(name);
    if (choices.length > 0 && type !== 'string' && type !== 'list') yield finding('OUTPUT_CHOICES', { name, type });
  }
}

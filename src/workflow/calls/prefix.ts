// Prepares a called workflow for one call: its names and ids get that call's prefix, and its inputs get their values.
import { destinationOf, sourceOf } from '../attachments.ts';
import type { Attachment, Connection, Flow, Workflow } from '../document.ts';
import type { McpHook } from '../hooks.ts';
import type { ResolvedCall } from '../kinds/workflow-call.ts';
import { inCall } from '../names.ts';
import { holdsAction, isWorkflowCall, type NodeOf, subFlowIdOf, type WorkflowNode } from '../node.ts';
import { mapVariables, withForeignAsText } from '../references.ts';
import { patched } from '../values.ts';
import { asPlainText, stepPath, withPath } from '../variables.ts';
import { type InputTexts, inputTextsOf, textForInput, withFixedArguments } from './inputs.ts';

type Call = NodeOf<'workflow'>;

/** Returns the called workflow as this call runs it. `attached` are the caller's files. */
export function prefixedFor(call: Call, original: Workflow, attached: Attachment[]): Workflow {
  const callee = withForeignAsText(original);
  const inputs = inputTextsOf(call.data, callee);
  const { attachments, fileNames } = prefixedAttachments(call, callee, attached);
  const filled = mapVariables(withArgumentsFilled(callee, inputs), (variable, _references, hook) => {
    const { scope, name, field, path, raw } = variable;
    if (scope === 'inputs') return textForInput(variable, inputs);
    if (scope === 'steps') return withPath(variable, stepPath(inCall(call.name, name), field));
    if (scope === 'files' && fileNames.has(name)) return `{{files.${fileNames.get(name)}}}`;
    // In the caller, a hook's `{{workflow.name}}` would give the caller's name.
    if (hook && path === 'workflow.name') return asPlainText(callee.name);
    return raw;
  });
  return {
    ...filled,
    ...prefixedFlow(call, filled),
    attachments,
    mcpHooks: filled.mcpHooks?.map((hook) => prefixedHook(call, hook)),
    subAgentFlows: filled.subAgentFlows?.map((flow) => ({
      ...flow,
      ...prefixedFlow(call, flow),
      id: inCall(call.id, flow.id),
      name: inCall(call.name, flow.name),
    })),
  };
}

/** Returns the files that the caller does not have yet, and the name in the caller of each of the callee's files. */
function prefixedAttachments(
  call: Call,
  callee: Workflow,
  attached: Attachment[],
): { attachments: Attachment[]; fileNames: Map<string, string> } {
  const fileNames = new Map<string, string>();
  const attachments: Attachment[] = [];
  for (const file of callee.attachments ?? []) {
    const same = attached.find((other) => isSameFile(other, file));
    const name = same?.name ?? inCall(call.name, file.name);
    fileNames.set(file.name, name);
    if (!same) attachments.push({ ...file, name });
  }
  return { attachments, fileNames };
}

const isSameFile = (one: Attachment, other: Attachment): boolean =>
  sourceOf(one) === sourceOf(other) && destinationOf(one) === destinationOf(other);

function withArgumentsFilled(callee: Workflow, inputs: InputTexts): Workflow {
  const fill = (node: WorkflowNode): WorkflowNode =>
    holdsAction(node) ? { ...node, data: withFixedArguments(node.data, inputs) } : node;
  return {
    ...callee,
    nodes: callee.nodes.map(fill),
    subAgentFlows: callee.subAgentFlows?.map((flow) => ({ ...flow, nodes: flow.nodes.map(fill) })),
    mcpHooks: callee.mcpHooks?.map((hook) => ({ ...hook, action: withFixedArguments(hook.action, inputs) })),
  };
}

function prefixedFlow(call: Call, { nodes, connections }: Flow): Flow {
  const prefixedWire = (wire: Connection): Connection => ({
    ...wire,
    id: inCall(call.id, wire.id),
    from: inCall(call.id, wire.from),
    to: inCall(call.id, wire.to),
  });
  return { nodes: nodes.map((node) => prefixedNode(call, node)), connections: connections.map(prefixedWire) };
}

function prefixedNode(call: Call, node: WorkflowNode): WorkflowNode {
  const data: Record<string, unknown> = { ...node.data };
  const subFlowId = subFlowIdOf(node);
  if (subFlowId !== undefined) data.subAgentFlowId = inCall(call.id, subFlowId);
  if (isWorkflowCall(node) && node.data.resolved) data.resolved = prefixedInnerCall(call, node.data.resolved);
  return patched({ ...node, data } as WorkflowNode, {
    id: inCall(call.id, node.id),
    name: inCall(call.name, node.name),
    parentId: node.parentId && inCall(call.id, node.parentId),
    // The layout of an opened skill holds only in its own export.
    verbatim: undefined,
  });
}

/** For a call inside the called workflow: gives the ids of its steps and hooks the prefix of the outer `call`. */
function prefixedInnerCall(call: Call, resolved: ResolvedCall): ResolvedCall {
  const { body, hookIds, returns } = resolved;
  const prefixed = (id: string): string => inCall(call.id, id);
  return {
    ...resolved,
    body: body?.map(prefixed),
    hookIds: hookIds?.map(prefixed),
    returns: returns && { ...returns, callId: prefixed(returns.callId) },
  };
}

function prefixedHook(call: Call, hook: McpHook): McpHook {
  const { nodeId } = hook.when;
  const when = patched(hook.when, { nodeId: nodeId && inCall(call.id, nodeId) });
  return { ...hook, id: inCall(call.id, hook.id), name: inCall(call.name, hook.name), when };
}

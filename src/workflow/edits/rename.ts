import type { FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { allFlows, flowOf, nodeOf } from '../flows.ts';
import { type McpAction, mapActionText } from '../mcp/action.ts';
import { isValidName, nameClaimer, toName } from '../names.ts';
import { holdsAction, kindOf, mapNodeText, type WorkflowNode } from '../node.ts';
import { type MapText, mapKeeping } from '../values.ts';
import { renameVariable } from '../variables.ts';
import { editFlow } from './flow.ts';

/** Why a step or an input cannot take this name, if it cannot. */
export function nameRefusal(name: string, others: readonly { name: string }[]): string | undefined {
  if (!isValidName(name)) return 'A name holds letters, digits, _ and -, and no spaces.';
  return others.some((other) => other.name === name) ? `The name "${name}" is taken. Choose another.` : undefined;
}

function assertName(name: string, others: readonly { name: string }[]): void {
  const refusal = nameRefusal(name, others);
  if (refusal) throw new UserError('invalid', refusal);
}

/** Hooks see the main flow's variables, so they change with it. */
function mapFlowText(workflow: Workflow, flowId: FlowId, change: MapText): Workflow {
  const result = editFlow(workflow, flowId, ({ nodes }) => ({
    nodes: mapKeeping(nodes, (node) => mapNodeText(node, change, true)),
  }));
  if (flowId !== undefined || !result.mcpHooks) return result;
  const mcpHooks = mapKeeping(result.mcpHooks, (hook) => {
    const action = mapActionText(hook.action, change, true);
    return action === hook.action ? hook : { ...hook, action };
  });
  return { ...result, mcpHooks };
}

/** Renames a step, and every `{{steps.NAME}}` that refers to it. */
export function renameNode(workflow: Workflow, nodeId: string, name: string, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const node = nodeOf(flow, nodeId);
  if (node.name === name) return workflow;
  assertName(name, flow.nodes);
  const renamed = editFlow(workflow, flowId, ({ nodes }) => ({
    nodes: nodes.with(nodes.indexOf(node), { ...node, name }),
  }));
  return mapFlowText(renamed, flowId, (text) => renameVariable(text, `steps.${node.name}`, `steps.${name}`));
}

/** What an MCP step is called until it has a title. */
export function nameAfterAction({ mode, serverId, toolName }: McpAction): string {
  return toName(mode === 'fullNaturalLanguage' ? serverId && `${serverId}-task` : (toolName ?? ''), '');
}

/** Gives a step a free name like `wanted`, unless somebody has chosen the one that it has. */
export function nameIfUnnamed(workflow: Workflow, node: WorkflowNode, wanted: string, flowId?: FlowId): Workflow {
  const given = [toName(kindOf(node).title.toLowerCase(), node.type), holdsAction(node) && nameAfterAction(node.data)];
  const stem = node.name.replace(/-\d+$/, '');
  if (!wanted || wanted === stem || !given.includes(stem)) return workflow;
  const others = flowOf(workflow, flowId).nodes.filter(({ id }) => id !== node.id);
  return renameNode(workflow, node.id, nameClaimer(others.map(({ name }) => name))(wanted), flowId);
}

/** Renames an input, and every `{{inputs.NAME}}` that refers to it. */
export function renameInput(workflow: Workflow, from: string, name: string): Workflow {
  if (from === name) return workflow;
  const inputs = workflow.inputs ?? [];
  assertName(name, inputs);
  const renamed: Workflow = {
    ...workflow,
    inputs: inputs.map((input) => (input.name === from ? { ...input, name } : input)),
  };
  const follow: MapText = (text) => renameVariable(text, `inputs.${from}`, `inputs.${name}`);
  return allFlows(renamed).reduce((result, { flowId }) => mapFlowText(result, flowId, follow), renamed);
}

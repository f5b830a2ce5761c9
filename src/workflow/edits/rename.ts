import type { FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { findFlow, flowOf, nodeOf } from '../flows.ts';
import type { McpAction } from '../mcp/action.ts';
import { isValidName, nameClaimer, toName } from '../names.ts';
import { type Envelope, holdsAction, kindOf, resultFieldsOf, type WorkflowNode } from '../node.ts';
import { mapVariables, type References } from '../references.ts';
import { mapKeeping } from '../values.ts';
import { stepPath, type Variable, withPath } from '../variables.ts';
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

/** Renames what `isMeant` variables refer to. Another tool's `${{…}}` that only looks like one of them stays. */
function following(
  workflow: Workflow,
  isMeant: (variable: Variable, references: References) => boolean,
  pathOf: (variable: Variable, references: References) => string,
): Workflow {
  return mapVariables(workflow, (variable, references) =>
    isMeant(variable, references) && (!variable.afterDollar || references.isOurs(variable))
      ? withPath(variable, pathOf(variable, references))
      : variable.raw,
  );
}

function withNode(workflow: Workflow, nodeId: string, patch: Partial<Envelope>, flowId: FlowId): Workflow {
  return editFlow(workflow, flowId, ({ nodes }) => ({
    nodes: mapKeeping(nodes, (node) => (node.id === nodeId ? { ...node, ...patch } : node)),
  }));
}

/** Renames a step, and every `{{steps.NAME}}` that refers to it. */
export function renameNode(workflow: Workflow, nodeId: string, name: string, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const node = nodeOf(flow, nodeId);
  if (node.name === name) return workflow;
  assertName(name, flow.nodes);
  return renameNodes(workflow, new Map([[nodeId, name]]), flowId);
}

/** Gives steps the `names` by id, all at once, so that two can swap. A step whose new name stays taken keeps its own. */
export function renameNodes(workflow: Workflow, names: Map<string, string>, flowId?: FlowId): Workflow {
  const nodes = findFlow(workflow, flowId)?.nodes ?? [];
  const holders = new Map(nodes.map((node) => [node.name, node]));
  const renames = new Map<WorkflowNode | undefined, string>();
  for (const node of nodes) {
    const name = names.get(node.id) ?? node.name;
    if (name !== node.name && isValidName(name)) renames.set(node, name);
  }
  for (let size = 0; size !== renames.size; ) {
    size = renames.size;
    for (const [node, name] of renames) if (holders.has(name) && !renames.has(holders.get(name))) renames.delete(node);
  }
  if (renames.size === 0) return workflow;
  // A reference to a name that two steps share stays with the step that keeps the name.
  const keptNames = new Set(nodes.filter((node) => !renames.has(node)).map(({ name }) => name));
  const followed = following(
    workflow,
    (variable, { stepOf }) => renames.has(stepOf(variable)) && !keptNames.has(variable.name),
    (variable, { stepOf }) => stepPath(renames.get(stepOf(variable)) ?? '', variable.field),
  );
  return editFlow(followed, flowId, (flow) => ({
    nodes: flow.nodes.map((node, index) => {
      const name = renames.get(nodes[index]);
      return name ? { ...node, name } : node;
    }),
  }));
}

/** Renames a field of a step's result, and every `{{steps.NAME.FIELD}}` that refers to it. */
export function renameOutput(
  workflow: Workflow,
  nodeId: string,
  from: string,
  name: string,
  flowId?: FlowId,
): Workflow {
  if (from === name) return workflow;
  const node = nodeOf(flowOf(workflow, flowId), nodeId);
  assertName(name, resultFieldsOf(node));
  const followed = following(
    workflow,
    (variable, { stepOf }) => stepOf(variable) === node && variable.field === from,
    () => stepPath(node.name, name),
  );
  return withNode(followed, nodeId, { outputs: renamed(node.outputs, from, name) }, flowId);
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

function renamed<Item extends { name: string }>(items: Item[] = [], from: string, name: string): Item[] {
  return items.map((item) => (item.name === from ? { ...item, name } : item));
}

function followingPath(workflow: Workflow, scope: 'inputs' | 'files', from: string, name: string): Workflow {
  return following(
    workflow,
    ({ path }) => path === `${scope}.${from}`,
    () => `${scope}.${name}`,
  );
}

/** Renames an input, and every `{{inputs.NAME}}` that refers to it. */
export function renameInput(workflow: Workflow, from: string, name: string): Workflow {
  if (from === name) return workflow;
  assertName(name, workflow.inputs ?? []);
  return { ...followingPath(workflow, 'inputs', from, name), inputs: renamed(workflow.inputs, from, name) };
}

/** Renames an attached file, and every `{{files.NAME}}` that refers to it. */
export function renameAttachment(workflow: Workflow, from: string, name: string): Workflow {
  if (from === name) return workflow;
  assertName(name, workflow.attachments ?? []);
  return { ...followingPath(workflow, 'files', from, name), attachments: renamed(workflow.attachments, from, name) };
}

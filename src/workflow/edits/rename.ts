import type { FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { findFlow, flowOf, nodeOf } from '../flows.ts';
import { withName, withResultRenamed } from '../identity.ts';
import type { McpAction } from '../mcp/action.ts';
import { isValidName, nameClaimer, toName } from '../names.ts';
import { holdsAction, kindOf, resultFieldsOf, type WorkflowNode } from '../node.ts';
import { isForeign, mapVariables, type References } from '../references.ts';
import { stepPath, type Variable, withPath } from '../variables.ts';
import { editFlow } from './flow.ts';

/** Returns the reason why a step or an input cannot have this name, or undefined if it can. */
export function nameRefusal(name: string, others: readonly { name: string }[]): string | undefined {
  if (!isValidName(name)) return 'A name can contain only letters, digits, _ and -, and no spaces.';
  return others.some((other) => other.name === name) ? `The name "${name}" is taken. Choose another.` : undefined;
}

function assertName(name: string, others: readonly { name: string }[]): void {
  const refusal = nameRefusal(name, others);
  if (refusal) throw new UserError('invalid', refusal);
}

/** Gives each variable the path that `newPathOf` returns, if it returns one. Another tool's `${{…}}` is kept. */
function withVariablesRenamed(
  workflow: Workflow,
  newPathOf: (variable: Variable, references: References) => string | undefined,
): Workflow {
  return mapVariables(workflow, (variable, references) => {
    const newPath = newPathOf(variable, references);
    if (newPath === undefined || isForeign(variable, references)) return variable.raw;
    return withPath(variable, newPath);
  });
}

/** Renames a step, and every `{{steps.NAME}}` that refers to it. */
export function renameNode(workflow: Workflow, nodeId: string, name: string, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const node = nodeOf(flow, nodeId);
  if (node.name === name) return workflow;
  assertName(name, flow.nodes);
  return renameNodes(workflow, new Map([[nodeId, name]]), flowId);
}

/** Renames several steps at once, so that two can swap names. A step whose new name stays taken is not renamed. */
export function renameNodes(workflow: Workflow, namesById: Map<string, string>, flowId?: FlowId): Workflow {
  const nodes = findFlow(workflow, flowId)?.nodes ?? [];
  const renames = possibleRenames(nodes, namesById);
  if (renames.size === 0) return workflow;
  // A reference to a name that two steps share stays with the step that keeps the name.
  const keptNames = new Set(nodes.filter((node) => !renames.has(node)).map(({ name }) => name));
  const updated = withVariablesRenamed(workflow, (variable, { stepOf }) => {
    const step = stepOf(variable);
    const newName = step && renames.get(step);
    return newName && !keptNames.has(variable.name) ? stepPath(newName, variable.field) : undefined;
  });
  // A node whose variables were renamed is a new object, so its new name is found by its index.
  const newNames = nodes.map((node) => renames.get(node));
  return editFlow(updated, flowId, (flow) => ({
    nodes: flow.nodes.map((node, index) => {
      const newName = newNames[index];
      return newName ? { ...node, name: newName } : node;
    }),
  }));
}

/** The new name of each node whose wanted name is valid, and is free once the other nodes are renamed. */
function possibleRenames(nodes: WorkflowNode[], namesById: Map<string, string>): Map<WorkflowNode, string> {
  const renames = new Map<WorkflowNode, string>();
  for (const node of nodes) {
    const name = namesById.get(node.id) ?? node.name;
    if (name !== node.name && isValidName(name)) renames.set(node, name);
  }
  // Dropping one rename keeps its old name taken, which can block another, so this repeats until nothing changes.
  const nodesByName = new Map(nodes.map((node) => [node.name, node]));
  let previousSize = 0;
  while (renames.size !== previousSize) {
    previousSize = renames.size;
    for (const [node, name] of renames) {
      const owner = nodesByName.get(name);
      if (owner && !renames.has(owner)) renames.delete(node);
    }
  }
  return renames;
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
  const updated = withVariablesRenamed(workflow, (variable, { stepOf }) => {
    const namesField = stepOf(variable) === node && variable.field === from;
    return namesField ? stepPath(node.name, name) : undefined;
  });
  const outputs = withItemRenamed(node.outputs, from, name);
  return editFlow(updated, flowId, ({ nodes }) => ({
    nodes: nodes.map((other) => (other.id === nodeId ? { ...other, outputs } : other)),
  }));
}

/** The default name of an MCP step. It is empty until a server or tool is chosen. */
export function nameAfterAction({ mode, serverId, toolName = '' }: McpAction): string {
  if (mode !== 'fullNaturalLanguage') return toName(toolName, '');
  return serverId ? toName(`${serverId}-task`, '') : '';
}

/**
 * Renames a step to `wanted`, with a number if that is taken, but only if it still has a default name: one made from
 * its kind or its MCP action, such as `prompt` or `prompt-2`.
 */
export function nameIfUnnamed(workflow: Workflow, node: WorkflowNode, wanted: string, flowId?: FlowId): Workflow {
  const defaultNames = [toName(kindOf(node).title.toLowerCase(), node.type)];
  if (holdsAction(node)) defaultNames.push(nameAfterAction(node.data));
  const withoutNumber = node.name.replace(/-\d+$/, '');
  const hasDefaultName = defaultNames.includes(withoutNumber);
  const hasWantedName = wanted === withoutNumber;
  if (!wanted || hasWantedName || !hasDefaultName) return workflow;
  const others = flowOf(workflow, flowId).nodes.filter(({ id }) => id !== node.id);
  const claim = nameClaimer(others.map(({ name }) => name));
  return renameNode(workflow, node.id, claim(wanted), flowId);
}

function withItemRenamed<Item extends { name: string }>(items: Item[] = [], from: string, name: string): Item[] {
  return items.map((item) => (item.name === from ? withName(item, name) : item));
}

function withPathRenamed(workflow: Workflow, scope: 'inputs' | 'files', from: string, name: string): Workflow {
  return withVariablesRenamed(workflow, ({ path }) => (path === `${scope}.${from}` ? `${scope}.${name}` : undefined));
}

/** Renames an input, and every `{{inputs.NAME}}` that refers to it. */
export function renameInput(workflow: Workflow, from: string, name: string): Workflow {
  if (from === name) return workflow;
  assertName(name, workflow.inputs ?? []);
  return { ...withPathRenamed(workflow, 'inputs', from, name), inputs: withItemRenamed(workflow.inputs, from, name) };
}

/** Renames one of the workflow's results. Its callers follow when it is saved. */
export function renameResult(workflow: Workflow, from: string, name: string): Workflow {
  if (from === name) return workflow;
  const results = workflow.results ?? {};
  const existing = Object.keys(results).map((result) => ({ name: result }));
  assertName(name, existing);
  return { ...workflow, results: withResultRenamed(results, from, name) };
}

/** Renames an attached file, and every `{{files.NAME}}` that refers to it. */
export function renameAttachment(workflow: Workflow, from: string, name: string): Workflow {
  if (from === name) return workflow;
  assertName(name, workflow.attachments ?? []);
  return {
    ...withPathRenamed(workflow, 'files', from, name),
    attachments: withItemRenamed(workflow.attachments, from, name),
  };
}

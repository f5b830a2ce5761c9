import type { FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { countNodes, flowOf, nodeOf } from '../flows.ts';
import type { Point } from '../geometry.ts';
import { type DataOf, KINDS, type KindName } from '../kinds/index.ts';
import { MAX_NODES } from '../limits.ts';
import { nameClaimer, newId, toName } from '../names.ts';
import { type Envelope, isStart, type NodeOf, portsOf, subFlowIdOf, type WorkflowNode } from '../node.ts';
import { patched } from '../values.ts';
import { addSubFlow, editFlow } from './flow.ts';

export function createNode<Name extends KindName>(
  type: Name,
  position: Point,
  data: Partial<DataOf<Name>> = {},
): NodeOf<Name> {
  const kind = KINDS[type];
  const name = toName(kind.title.toLowerCase(), type);
  return { id: newId(type), type, name, position, data: { ...kind.defaults(), ...data } } as NodeOf<Name>;
}

/** Adds nodes as they are, except that a name already in use gets a number. */
export function addNodes(workflow: Workflow, added: WorkflowNode[], flowId?: FlowId): Workflow {
  if (countNodes(workflow) + added.length > MAX_NODES) {
    throw new UserError('invalid', 'A workflow holds at most 10,000 nodes. Move part of it to another workflow.');
  }
  return editFlow(workflow, flowId, ({ nodes }) => {
    if (added.some(isStart) && [...nodes, ...added].filter(isStart).length > 1) {
      throw new UserError('invalid', 'This flow already has a start. Connect steps to that one.');
    }
    const claim = nameClaimer(nodes.map(({ name }) => name));
    return { nodes: [...nodes, ...added.map((node) => ({ ...node, name: claim(node.name) }))] };
  });
}

/** Changes the envelope; `undefined` removes a key. Names change through `renameNode`. */
export function updateNode(
  workflow: Workflow,
  nodeId: string,
  patch: Partial<Omit<Envelope, 'id' | 'name'>>,
  flowId?: FlowId,
): Workflow {
  return editFlow(workflow, flowId, (flow) => {
    const node = nodeOf(flow, nodeId);
    return { nodes: flow.nodes.with(flow.nodes.indexOf(node), patched<WorkflowNode>(node, patch)) };
  });
}

/** Changes the data; `undefined` removes a key. A wire stays with its option or branch, and goes when that goes. */
export function updateNodeData(
  workflow: Workflow,
  nodeId: string,
  patch: Record<string, unknown>,
  flowId?: FlowId,
): Workflow {
  return editFlow(workflow, flowId, (flow) => {
    const before = nodeOf(flow, nodeId);
    const after = { ...before, data: patched<Record<string, unknown>>(before.data, patch) } as WorkflowNode;
    const [oldPorts, newPorts] = [portsOf(before), portsOf(after)];
    if (oldPorts.length !== newPorts.length) Object.assign(after.data, { outputPorts: newPorts.length });
    const gone = new Set(oldPorts.map(({ id }) => id).filter((id) => !newPorts.some((port) => port.id === id)));
    return {
      nodes: flow.nodes.with(flow.nodes.indexOf(before), after),
      connections: gone.size
        ? flow.connections.filter(({ from, fromPort }) => from !== nodeId || !gone.has(fromPort))
        : flow.connections,
    };
  });
}

/** Gives a step that runs a sub-flow, and names none yet, a blank one. Any other step is left as it is. */
export function ensureSubFlow(workflow: Workflow, nodeId: string, flowId: FlowId, name = 'sub-flow'): Workflow {
  if (subFlowIdOf(nodeOf(flowOf(workflow, flowId), nodeId)) !== '') return workflow;
  const subAgentFlowId = newId('flow');
  return updateNodeData(addSubFlow(workflow, subAgentFlowId, name), nodeId, { subAgentFlowId }, flowId);
}

/** Removes nodes with their wires and hooks. The members of a removed group stay where they are. */
export function removeNodes(workflow: Workflow, nodeIds: Iterable<string>, flowId?: FlowId): Workflow {
  const removed = new Map([...nodeIds].map((id) => [id, nodeOf(flowOf(workflow, flowId), id)]));
  if (removed.size === 0) return workflow;
  const release = (node: WorkflowNode): WorkflowNode => {
    const origin = node.parentId === undefined ? undefined : removed.get(node.parentId)?.position;
    if (!origin) return node;
    return patched(node, {
      parentId: undefined,
      position: { x: node.position.x + origin.x, y: node.position.y + origin.y },
    });
  };
  const result = editFlow(workflow, flowId, ({ nodes, connections }) => ({
    nodes: nodes.filter(({ id }) => !removed.has(id)).map(release),
    connections: connections.filter(({ from, to }) => !removed.has(from) && !removed.has(to)),
  }));
  if (flowId !== undefined || !result.mcpHooks) return result;
  return { ...result, mcpHooks: result.mcpHooks.filter(({ when }) => !when.nodeId || !removed.has(when.nodeId)) };
}

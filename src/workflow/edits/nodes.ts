import type { Connection, Flow, FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { callersBySubFlow, countNodes, flowOf, groupOf, nodeOf } from '../flows.ts';
import { type Point, rectOf } from '../geometry.ts';
import { type DataOf, KINDS, type KindName } from '../kinds/index.ts';
import type { Port } from '../kinds/kind.ts';
import { MAX_NODES } from '../limits.ts';
import { nameClaimer, newId, toName } from '../names.ts';
import {
  type Envelope,
  isDecision,
  isFailure,
  isStart,
  isStep,
  type NodeOf,
  portsOf,
  subFlowIdOf,
  type WorkflowNode,
} from '../node.ts';
import { patched } from '../values.ts';
import { followLabels } from './choice-rules.ts';
import { amongNodes } from './file-order.ts';
import { addSubFlow, editFlow, withoutSubFlows } from './flow.ts';
import { detachHooks } from './hooks.ts';

export function createNode<Name extends KindName>(
  type: Name,
  position: Point,
  data: Partial<DataOf<Name>> = {},
): NodeOf<Name> {
  const kind = KINDS[type];
  const name = toName(kind.title.toLowerCase(), type);
  return { id: newId(type), type, name, position, data: { ...kind.defaults(), ...data } } as NodeOf<Name>;
}

/**
 * Adds nodes as they are, except that a name already in use gets a number. In the file they follow `previous`, or
 * else their neighbour on the canvas.
 */
export function addNodes(
  workflow: Workflow,
  added: WorkflowNode[],
  flowId?: FlowId,
  previous?: WorkflowNode,
): Workflow {
  if (countNodes(workflow) + added.length > MAX_NODES) {
    throw new UserError('invalid', 'A workflow can have at most 10,000 nodes. Move part of it to another workflow.');
  }
  return editFlow(workflow, flowId, ({ nodes }) => {
    if (added.some(isStart) && [...nodes, ...added].filter(isStart).length > 1) {
      throw new UserError('invalid', 'This flow already has a start. Connect steps to that one.');
    }
    const claim = nameClaimer(nodes.map(({ name }) => name));
    const named = added.map((node) => ({ ...node, name: claim(node.name) }));
    const index = nodes.findIndex(({ id }) => id === previous?.id);
    if (index >= 0) return { nodes: nodes.toSpliced(index + 1, 0, ...named) };
    return { nodes: workflow.autoLayout ? [...nodes, ...named] : amongNodes(nodes, named) };
  });
}

/** Changes the fields that all nodes share. `undefined` removes a key. Use `renameNode` to change a name. */
export function updateNode(
  workflow: Workflow,
  nodeId: string,
  patch: Partial<Omit<Envelope, 'id' | 'name'>>,
  flowId?: FlowId,
): Workflow {
  return editFlow(workflow, flowId, (flow) => {
    const node = nodeOf(flow, nodeId);
    return replaceNode(flow, node, patched<WorkflowNode>(node, patch));
  });
}

/** Changes the data; `undefined` removes a key. Rules follow a choice whose label changes. */
export function updateNodeData(
  workflow: Workflow,
  nodeId: string,
  patch: Record<string, unknown>,
  flowId?: FlowId,
): Workflow {
  const before = nodeOf(flowOf(workflow, flowId), nodeId);
  const after = { ...before, data: patched<Record<string, unknown>>(before.data, patch) } as WorkflowNode;
  const changed = editFlow(workflow, flowId, (flow) => replaceNode(flow, before, after));
  return followLabels(changed, before, after, flowId);
}

/**
 * Replaces a node, and removes the wires of ports that no longer exist. If the step becomes a decision, each choice
 * gets a copy of its wires. If it stops being one, it keeps only the wires of its first wired choice, because the
 * others would run in parallel.
 */
export function replaceNode(flow: Flow, before: WorkflowNode, after: WorkflowNode): Partial<Flow> {
  const nodes = flow.nodes.with(flow.nodes.indexOf(before), after);
  const ports = portsOf(after);
  const removedPorts = portsOf(before).filter(({ id }) => !ports.some((port) => port.id === id));
  if (removedPorts.length === 0) return { nodes };

  // One removed port passes its wires on to the new ports. A choice that a decision loses takes its wires with it.
  const staysDecision = isDecision(before) && isDecision(after);
  const givingPort = staysDecision ? undefined : firstWiredPort(flow, before, removedPorts);
  const receivingPorts = ports.filter(({ role }) => role === 'next' || role === 'choice');

  const connections = flow.connections.flatMap((wire) => {
    if (givingPort && leavesBy(wire, before, givingPort)) return copiesOnPorts(wire, receivingPorts);
    const lostItsPort = removedPorts.some((port) => leavesBy(wire, before, port));
    return lostItsPort ? [] : [wire];
  });
  return { nodes, connections };
}

const leavesBy = (wire: Connection, node: WorkflowNode, port: Port): boolean =>
  wire.from === node.id && wire.fromPort === port.id;

/** The first of a node's `ports` that has a wire. The failure port does not count. */
function firstWiredPort(flow: Flow, node: WorkflowNode, ports: Port[]): Port | undefined {
  return ports.find((port) => !isFailure(port) && flow.connections.some((wire) => leavesBy(wire, node, port)));
}

/** The first copy keeps the wire's id. */
function copiesOnPorts(wire: Connection, ports: Port[]): Connection[] {
  return ports.map((port, index) => ({ ...wire, id: index === 0 ? wire.id : newId('wire'), fromPort: port.id }));
}

/** Creates a blank sub-flow for a sub-flow step that has none yet. Any other step is left as it is. */
export function ensureSubFlow(workflow: Workflow, nodeId: string, flowId: FlowId, name = 'sub-flow'): Workflow {
  const node = nodeOf(flowOf(workflow, flowId), nodeId);
  // A new sub-flow step has an empty sub-flow id. For every other kind, the id is undefined.
  const lacksSubFlow = subFlowIdOf(node) === '';
  if (!lacksSubFlow) return workflow;
  const subAgentFlowId = newId('flow');
  return updateNodeData(addSubFlow(workflow, subAgentFlowId, name), nodeId, { subAgentFlowId }, flowId);
}

/** Copies the phase and the disabled state that a member inherits from its group onto the member itself. */
export function withInherited(flow: Flow, node: WorkflowNode): WorkflowNode {
  const group = groupOf(flow, node);
  if (!group || !isStep(node)) return node;
  if (!group.phase && !group.disabled) return node;
  return patched(node, { phase: node.phase || group.phase, disabled: node.disabled || group.disabled });
}

/** Takes a node out of its group. It keeps its place on the canvas, its phase and its disabled state. */
export function outOfGroup(flow: Flow, node: WorkflowNode): WorkflowNode {
  if (node.parentId === undefined) return node;
  const { x, y } = rectOf(flow, node);
  return patched(withInherited(flow, node), { parentId: undefined, position: { x, y } });
}

/** Removes nodes with their wires, their hooks, and the sub-flows that only they run. A removed group's members stay. */
export function removeNodes(workflow: Workflow, nodeIds: Iterable<string>, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  // `nodeOf` throws on an unknown id.
  const removed = new Set([...nodeIds].map((id) => nodeOf(flow, id).id));
  if (removed.size === 0) return workflow;
  const nodes = flow.nodes
    .filter(({ id }) => !removed.has(id))
    .map((node) => (removed.has(node.parentId ?? '') ? outOfGroup(flow, node) : node));
  const connections = flow.connections.filter(({ from, to }) => !removed.has(from) && !removed.has(to));
  // Only the steps of the main flow, which has no `flowId`, can have hooks.
  const unhooked = flowId === undefined ? detachHooks(workflow, removed) : workflow;
  const result = editFlow(unhooked, flowId, () => ({ nodes, connections }));
  const removedNodes = flow.nodes.filter(({ id }) => removed.has(id));
  return withoutUnusedSubFlows(result, removedNodes);
}

/** Removes the sub-flows that only `formerCallers` ran, and then those that only these sub-flows ran. */
function withoutUnusedSubFlows(workflow: Workflow, formerCallers: WorkflowNode[]): Workflow {
  const called = new Set(formerCallers.map(subFlowIdOf));
  const callers = callersBySubFlow(workflow);
  const uncalled = workflow.subAgentFlows?.filter(({ id }) => called.has(id) && !callers.has(id)) ?? [];
  if (uncalled.length === 0) return workflow;
  const remaining = withoutSubFlows(workflow, new Set(uncalled.map(({ id }) => id)));
  const removedNodes = uncalled.flatMap(({ nodes }) => nodes);
  return withoutUnusedSubFlows(remaining, removedNodes);
}

import type { Connection, Flow, FlowId, Workflow } from './document.ts';
import { UserError } from './errors.ts';
import type { Port } from './kinds/kind.ts';
import { findPort, isGroup, subFlowIdOf, type WorkflowNode } from './node.ts';
import { groupBy } from './values.ts';

export function findFlow(workflow: Workflow, flowId: FlowId): Flow | undefined {
  return flowId === undefined ? workflow : workflow.subAgentFlows?.find(({ id }) => id === flowId);
}

export function flowOf(workflow: Workflow, flowId: FlowId): Flow {
  const flow = findFlow(workflow, flowId);
  if (!flow) throw new UserError('notFound', `There is no sub-flow with the id "${flowId}".`);
  return flow;
}

export function allFlows(workflow: Workflow): { flowId: FlowId; flow: Flow }[] {
  const subFlows = (workflow.subAgentFlows ?? []).map((flow) => ({ flowId: flow.id, flow }));
  return [{ flowId: undefined, flow: workflow }, ...subFlows];
}

export function countNodes(workflow: Workflow): number {
  return allFlows(workflow).reduce((count, { flow }) => count + flow.nodes.length, 0);
}

const indexes = new WeakMap<WorkflowNode[], Map<string, WorkflowNode>>();

/** Cached for each list of nodes, which is safe because an edit never changes that list in place. */
export function nodesById({ nodes }: Pick<Flow, 'nodes'>): ReadonlyMap<string, WorkflowNode> {
  let index = indexes.get(nodes);
  if (!index) {
    index = new Map();
    for (const node of nodes) index.set(node.id, node);
    indexes.set(nodes, index);
  }
  return index;
}

export function nodeOf(flow: Flow, nodeId: string): WorkflowNode {
  const node = nodesById(flow).get(nodeId);
  if (!node) throw new UserError('notFound', `There is no step with the id "${nodeId}".`);
  return node;
}

/** The group that a node is in. Groups do not nest. */
export function groupOf(flow: Pick<Flow, 'nodes'>, node: WorkflowNode): WorkflowNode | undefined {
  if (node.parentId === undefined || isGroup(node)) return undefined;
  const parent = nodesById(flow).get(node.parentId);
  return isGroup(parent) ? parent : undefined;
}

/** The id of a node's group, or its own id if it is in none. */
export function outermostId(flow: Flow, id: string): string {
  const node = nodesById(flow).get(id);
  const group = node && groupOf(flow, node);
  return group?.id ?? id;
}

/** Normalises a phase's name. Phases are typed by hand in steps, manifests and policies, so case is ignored. */
export const phaseName = (typed: string): string => typed.normalize('NFKC').toLowerCase();

export function phaseOf(flow: Flow, node: WorkflowNode): string | undefined {
  const typed = node.phase || groupOf(flow, node)?.phase;
  return typed && phaseName(typed);
}

export function isDisabled(flow: Pick<Flow, 'nodes'>, node: WorkflowNode): boolean {
  return Boolean(node.disabled || groupOf(flow, node)?.disabled);
}

/** The ids that a hook's `nodeId` covers: a group's members, or the step itself. */
export function coveredNodeIds(flow: Flow, nodeId: string): string[] {
  if (!isGroup(nodesById(flow).get(nodeId))) return [nodeId];
  return flow.nodes.filter(({ parentId }) => parentId === nodeId).map(({ id }) => id);
}

/** By sub-flow: the steps that run it. */
export function callersBySubFlow(workflow: Workflow): Map<string | undefined, WorkflowNode[]> {
  const callers = allFlows(workflow).flatMap(({ flow }) => flow.nodes.filter((node) => subFlowIdOf(node)));
  return groupBy(callers, subFlowIdOf);
}

/** The main flow, and the sub-flows that an enabled step runs, directly or through another. */
export function flowsInUse(workflow: Workflow): Set<Flow> {
  const used = new Set<Flow>([workflow]);
  if (!workflow.subAgentFlows?.length) return used;
  const subFlowsById = new Map(workflow.subAgentFlows.map((flow) => [flow.id, flow]));
  // The loop also visits the flows that it adds.
  for (const flow of used) {
    for (const node of flow.nodes) {
      const subFlowId = subFlowIdOf(node);
      if (subFlowId === undefined) continue;
      const called = subFlowsById.get(subFlowId);
      if (called && !isDisabled(flow, node)) used.add(called);
    }
  }
  return used;
}

/** The nodes that are not disabled, in every flow that is in use. */
export const enabledNodes = (workflow: Workflow): WorkflowNode[] =>
  [...flowsInUse(workflow)].flatMap((flow) => flow.nodes.filter((node) => !isDisabled(flow, node)));

/** The port that a wire leaves from. Undefined if its step or that port is missing. */
export function portOfWire(flow: Flow, { from, fromPort }: Connection): Port | undefined {
  const source = nodesById(flow).get(from);
  return source && findPort(source, fromPort);
}

/** Whether the flow has the wire's two steps, and the port that it leaves from. */
export const hasBothEnds = (flow: Flow, wire: Connection): boolean =>
  nodesById(flow).has(wire.to) && portOfWire(flow, wire) !== undefined;

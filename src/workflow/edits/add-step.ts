import type { Connection, Flow, FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { flowOf, groupOf, nodeOf } from '../flows.ts';
import { boundsOf, centreOf, overlaps, type Point, type Rect, rectOf, sizeOf } from '../geometry.ts';
import { isEnd, isGroup, kindOf, portsOf, takesInput, type WorkflowNode } from '../node.ts';
import { freeSpot, STEP_GAP, spotAfter } from '../placement.ts';
import { frameAround, groupAt, moveNodesTo, openGap, placedIn, resizeNode } from './arrange.ts';
import { addNodes } from './nodes.ts';
import { connect, insertOnWire, updateWire, type WireEnds, wireOf } from './wires.ts';

export type Placement =
  /** Unconnected, at or below a point. */
  | { at: Point }
  /** Connected to a port; beside it, unless `at` says where. */
  | { from: string; fromPort: string; at?: Point }
  /** In the middle of a wire, pushing later steps aside to make room. */
  | { wireId: string };

/** Adds one node so that it covers no other. */
export function addStep(workflow: Workflow, node: WorkflowNode, placement: Placement, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  if ('wireId' in placement) return addOnWire(workflow, node, placement.wireId, flowId);
  if (!('from' in placement)) return addAt(workflow, node, placement.at, flowId);
  const { from, fromPort, at = spotAfter(flow, nodeOf(flow, from), fromPort) } = placement;
  const roomy =
    placement.at || !fitsOnWire(node) ? workflow : keepEndAhead(workflow, { ...at, ...sizeOf(node) }, flowId);
  return connect(addAt(roomy, node, at, flowId), { from, fromPort, to: node.id }, flowId);
}

/** A new branch mostly leads to the flow's only end, so an end in its column moves on, and that wire runs forward. */
function keepEndAhead(workflow: Workflow, added: Rect, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const [end, another] = flow.nodes.filter(isEnd);
  if (!end || another || groupOf(flow, end)) return workflow;
  const rect = rectOf(flow, end);
  if (!overlaps({ ...rect, y: added.y }, added)) return workflow;
  const spot = freeSpot(flow, { ...rect, x: added.x + added.width + STEP_GAP.x }, true);
  return moveNodesTo(workflow, new Map([[end.id, spot]]), flowId);
}

function addAt(workflow: Workflow, node: WorkflowNode, wanted: Point, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const rect = { ...sizeOf(node), ...freeSpot(flow, { ...sizeOf(node), x: wanted.x, y: wanted.y }, isGroup(node)) };
  const group = isGroup(node) ? undefined : groupAt(flow, centreOf(rect));
  const added = addNodes(workflow, [placedIn(node, rect, group)], flowId);
  return group ? resizeNode(added, group.id, boundsOf([rectOf(flow, group), frameAround(rect)]), flowId) : added;
}

function addOnWire(workflow: Workflow, node: WorkflowNode, wireId: string, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const wire = wireOf(flow, wireId);
  const [from, to] = [nodeOf(flow, wire.from), nodeOf(flow, wire.to)];
  const spot = spotAfter(flow, from, wire.fromPort);
  const leavesGroup = groupOf(flow, to) !== groupOf(flow, from);
  const nextX = rectOf(flow, (leavesGroup && groupOf(flow, to)) || to).x;
  const isAhead = nextX >= spot.x - STEP_GAP.x;
  const roomy = isAhead ? openGap(workflow, nextX, spot.x + sizeOf(node).width + STEP_GAP.x - nextX, flowId) : workflow;
  return insertOnWire(addAt(roomy, node, spot, flowId), wireId, node.id, flowId);
}

export const fitsOnWire = (node: WorkflowNode): boolean => takesInput(node) && portsOf(node).length > 0;

/** What "after this step" means: on its first free port, else between it and the one step that follows. */
export function placementAfter(flow: Flow, previous: WorkflowNode, node: WorkflowNode): Placement | undefined {
  const ports = portsOf(previous);
  const wires = flow.connections.filter(({ from }) => from === previous.id);
  const free = ports.find(({ id }) => !wires.some(({ fromPort }) => fromPort === id));
  if (!takesInput(node)) return undefined;
  if (free) return { from: previous.id, fromPort: free.id };
  const first = wires.find(({ fromPort }) => fromPort === ports[0]?.id);
  return first && fitsOnWire(node) ? { wireId: first.id } : undefined;
}

function addOnFirst(workflow: Workflow, node: WorkflowNode, wire: Connection, flowId: FlowId): Workflow {
  if (fitsOnWire(node)) return addStep(workflow, node, { wireId: wire.id }, flowId);
  throw new UserError(
    'invalid',
    `A step of the kind "${kindOf(node).title}" cannot stand between two others. Disconnect them first.`,
  );
}

/** Adds a step after a port. Whatever followed the port now follows the new step. */
export function addAfter(
  workflow: Workflow,
  node: WorkflowNode,
  { from, fromPort }: Omit<WireEnds, 'to'>,
  flowId?: FlowId,
): Workflow {
  const { connections } = flowOf(workflow, flowId);
  const [first, ...others] = connections.filter((wire) => wire.from === from && wire.fromPort === fromPort);
  if (!first) return addStep(workflow, node, { from, fromPort }, flowId);
  const onward = { from: node.id, fromPort: portsOf(node)[0]?.id };
  return others.reduce(
    (result, { id }) => updateWire(result, id, onward, flowId),
    addOnFirst(workflow, node, first, flowId),
  );
}

/** Adds a step before another. Whatever led there now leads to the new step. */
export function addBefore(workflow: Workflow, node: WorkflowNode, to: WorkflowNode, flowId?: FlowId): Workflow {
  const [first, ...others] = flowOf(workflow, flowId).connections.filter((wire) => wire.to === to.id);
  if (!first) throw new UserError('invalid', `Nothing leads to "${to.name}". Add the step after another one instead.`);
  return others.reduce(
    (result, { id }) => updateWire(result, id, { to: node.id }, flowId),
    addOnFirst(workflow, node, first, flowId),
  );
}

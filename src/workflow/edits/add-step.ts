import type { Flow, FlowId, Workflow } from '../document.ts';
import { flowOf, groupOf, nodeOf } from '../flows.ts';
import { boundsOf, centreOf, overlaps, type Point, type Rect, rectOf, sizeOf } from '../geometry.ts';
import { portsOf, takesInput, type WorkflowNode } from '../node.ts';
import { freeSpot, STEP_GAP, spotAfter } from '../placement.ts';
import { frameAround, groupAt, moveNodesTo, openGap, placedIn, resizeNode } from './arrange.ts';
import { addNodes } from './nodes.ts';
import { connect, insertOnWire, wireOf } from './wires.ts';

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
  const [end, another] = flow.nodes.filter(({ type }) => type === 'end');
  if (!end || another || groupOf(flow, end)) return workflow;
  const rect = rectOf(flow, end);
  if (!overlaps({ ...rect, y: added.y }, added)) return workflow;
  const spot = freeSpot(flow, { ...rect, x: added.x + added.width + STEP_GAP.x }, true);
  return moveNodesTo(workflow, new Map([[end.id, spot]]), flowId);
}

function addAt(workflow: Workflow, node: WorkflowNode, wanted: Point, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const isGroup = node.type === 'group';
  const rect = { ...sizeOf(node), ...freeSpot(flow, { ...sizeOf(node), x: wanted.x, y: wanted.y }, isGroup) };
  const group = isGroup ? undefined : groupAt(flow, centreOf(rect));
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

import type { Connection, Flow, FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { flowOf, groupOf, nodeOf } from '../flows.ts';
import { boundsOf, centreOf, frameAround, overlaps, type Point, type Rect, rectOf, sizeOf } from '../geometry.ts';
import { buildGraph } from '../graph/graph.ts';
import { runningOrder } from '../graph/order.ts';
import { isEnd, isFailure, isGroup, kindOf, loopOf, portsOf, takesInput, type WorkflowNode } from '../node.ts';
import { freeSpot, STEP_GAP, spotAfter } from '../placement.ts';
import { patched } from '../values.ts';
import { groupAt, moveNodesTo, moveOthersOutOfGroup, placedIn, resizeNode } from './arrange.ts';
import { editFlow } from './flow.ts';
import { pushRight } from './make-room.ts';
import { addNodes } from './nodes.ts';
import { connect, continuationPort, insertOnWire, type WireEnds, wireOf } from './wires.ts';

export type Placement =
  /** Not connected, at or below a point. */
  | { at: Point }
  /** Connected to a port, and placed beside it unless `at` is given. */
  | { from: string; fromPort: string; at?: Point }
  /** In the middle of a wire: the steps after it make room. */
  | { wireId: string };

/** Adds one node, placed so that it covers no other. */
export function addStep(workflow: Workflow, node: WorkflowNode, placement: Placement, flowId?: FlowId): Workflow {
  if ('wireId' in placement) {
    const wire = wireOf(flowOf(workflow, flowId), placement.wireId);
    return insertOnWire(placeOnWire(workflow, node, wire, flowId), wire.id, node.id, flowId);
  }
  if ('from' in placement) {
    const { from, fromPort } = placement;
    return connect(placeAfterPort(workflow, node, placement, flowId), { from, fromPort, to: node.id }, flowId);
  }
  return workflow.autoLayout ? addNodes(workflow, [node], flowId) : addAt(workflow, node, placement.at, flowId);
}

/** Adds a node that follows a port, and leaves the wiring to the caller. */
function placeAfterPort(
  workflow: Workflow,
  node: WorkflowNode,
  { from, fromPort, at }: Extract<Placement, { from: string }>,
  flowId: FlowId,
): Workflow {
  const flow = flowOf(workflow, flowId);
  const previous = nodeOf(flow, from);
  const canBeFollowed = fitsOnWire(node);
  if (workflow.autoLayout) {
    // A step joins the group of the step before it, but an end stays outside.
    const group = canBeFollowed ? groupOf(flow, previous) : undefined;
    return addNodes(workflow, [patched(node, { parentId: group?.id })], flowId, previous);
  }
  if (at) return addAt(workflow, node, at, flowId);
  const spot = spotAfter(flow, previous, fromPort);
  const withRoom = canBeFollowed ? keepEndAhead(workflow, { ...spot, ...sizeOf(node) }, flowId) : workflow;
  return addAt(withRoom, node, spot, flowId);
}

/**
 * Moves the flow's only end to the right of a new node in its column. A new branch usually leads to that end, so
 * its wire then points forward. An end in a group stays, because the move could take it out of the group.
 */
function keepEndAhead(workflow: Workflow, added: Rect, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const [end, another] = flow.nodes.filter(isEnd);
  if (!end || another || groupOf(flow, end)) return workflow;
  const rect = rectOf(flow, end);
  const isInSameColumn = overlaps({ ...rect, y: added.y }, added);
  if (!isInSameColumn) return workflow;
  const spot = freeSpot(flow, { ...rect, x: added.x + added.width + STEP_GAP.x }, { avoidGroups: true });
  return moveNodesTo(workflow, new Map([[end.id, spot]]), flowId);
}

/**
 * Adds a node at the nearest free spot, and lists it after `previous` in the flow's nodes. Unless it is a group itself,
 * it joins `inGroup`, or else the group at that spot, which grows to hold it.
 */
function addAt(
  workflow: Workflow,
  node: WorkflowNode,
  wanted: Point,
  flowId: FlowId,
  { inGroup, previous }: { inGroup?: WorkflowNode; previous?: WorkflowNode } = {},
): Workflow {
  const flow = flowOf(workflow, flowId);
  const size = sizeOf(node);
  const avoidGroups = isGroup(node);
  const spot = freeSpot(flow, { ...size, x: wanted.x, y: wanted.y }, { avoidGroups });
  const rect = { ...size, ...spot };
  const group = isGroup(node) ? undefined : (inGroup ?? groupAt(flow, centreOf(rect)));
  const added = addNodes(workflow, [placedIn(node, rect, group)], flowId, previous);
  if (!group) return added;
  const frame = boundsOf([rectOf(flow, group), frameAround(rect)]);
  const resized = resizeNode(added, group.id, frame, flowId);
  return moveOthersOutOfGroup(resized, group.id, flowId);
}

/** Adds a node between a wire's ends, and leaves the wiring to the caller. The steps after it make room. */
export function placeOnWire(workflow: Workflow, node: WorkflowNode, wire: Connection, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const from = nodeOf(flow, wire.from);
  const to = nodeOf(flow, wire.to);
  const sharedGroup = groupOf(flow, from) === groupOf(flow, to) ? groupOf(flow, from) : undefined;
  if (workflow.autoLayout) return addNodes(workflow, [patched(node, { parentId: sharedGroup?.id })], flowId, from);

  // If the wire leaves or enters a group, the whole group is the neighbour, so the new step lands outside its frame.
  const neighbourAt = (end: WorkflowNode): WorkflowNode => (sharedGroup ? end : (groupOf(flow, end) ?? end));
  const previous = rectOf(flow, neighbourAt(from));
  const next = rectOf(flow, neighbourAt(to));
  const spot = { x: previous.x + previous.width + STEP_GAP.x, y: spotAfter(flow, from, wire.fromPort).y };
  const distance = distanceToPush(previous, next, spot.x + sizeOf(node).width);
  if (distance === 0) return addAt(workflow, node, spot, flowId, { inGroup: sharedGroup, previous: from });

  // Where branches meet, the new step stays level with its own branch.
  const isJoin = flow.connections.some((other) => other.to === to.id && other.from !== from.id);
  const y = isJoin ? spot.y : rectOf(flow, to).y;
  const withRoom = pushRight(workflow, neighbourAt(to), distance, flowId);
  const widenedGroup = sharedGroup && nodeOf(flowOf(withRoom, flowId), sharedGroup.id);
  return addAt(withRoom, node, { x: spot.x, y }, flowId, { inGroup: widenedGroup, previous: from });
}

/**
 * How far `next` must move to make room for a new step that ends at `rightEdge`. It moves only if it lies ahead of
 * `previous`, and less than half of the usual gap would be left before it.
 */
function distanceToPush(previous: Rect, next: Rect, rightEdge: number): number {
  const liesAhead = next.x > centreOf(previous).x;
  const missingWidth = rightEdge + STEP_GAP.x - next.x;
  return liesAhead && missingWidth > STEP_GAP.x / 2 ? missingWidth : 0;
}

export const fitsOnWire = (node: WorkflowNode): boolean => takesInput(node) && portsOf(node).length > 0;

/**
 * Chooses where "add after this step" puts a node: on the first free port, or else on the first port's wire. Returns
 * undefined if the node fits in neither place. The node belongs on the usual path, so the failure port is never chosen,
 * and nor is a wire that is taken only when a loop reaches its limit.
 */
export function placementAfter(flow: Flow, previous: WorkflowNode, node: WorkflowNode): Placement | undefined {
  if (!takesInput(node)) return undefined;
  const ports = portsOf(previous).filter((port) => !isFailure(port));
  const wires = flow.connections.filter(({ from }) => from === previous.id);
  const freePort = ports.find(({ id }) => !wires.some(({ fromPort }) => fromPort === id));
  if (freePort) return { from: previous.id, fromPort: freePort.id };
  const firstWire = wires.find(({ fromPort, whenExhausted }) => fromPort === ports[0]?.id && !whenExhausted);
  return firstWire && fitsOnWire(node) ? { wireId: firstWire.id } : undefined;
}

/** The port by which a node that goes between two steps leads on. Throws if it cannot go there. */
function onwardPortBetweenSteps(node: WorkflowNode): string {
  const port = continuationPort(node);
  if (port && takesInput(node)) return port;
  throw new UserError(
    'invalid',
    `A step of the kind "${kindOf(node).title}" cannot go between two others. Disconnect them first.`,
  );
}

/** Places a node on the first of the wires, and gives each of them `newEnd`. They keep their limits. */
function placeAndRewire(
  workflow: Workflow,
  node: WorkflowNode,
  wires: [Connection, ...Connection[]],
  newEnd: Pick<Connection, 'from' | 'fromPort'> | Pick<Connection, 'to'>,
  flowId: FlowId,
): Workflow {
  const movedWires = new Set(wires);
  const withNode = placeOnWire(workflow, node, wires[0], flowId);
  return editFlow(withNode, flowId, ({ connections }) => ({
    connections: connections.map((wire) => (movedWires.has(wire) ? { ...wire, ...newEnd } : wire)),
  }));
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
  const fromNode = { from: node.id, fromPort: onwardPortBetweenSteps(node) };
  const rewired = placeAndRewire(workflow, node, [first, ...others], fromNode, flowId);
  return connect(rewired, { from, fromPort, to: node.id }, flowId);
}

/** Adds a step before another. Whatever led there now leads to the new step, except the body of a for-each. */
export function addBefore(workflow: Workflow, node: WorkflowNode, to: WorkflowNode, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  // The wires by which a body returns for the next item must keep leading to the for-each itself.
  const loops = loopOf(to) ? [...runningOrder(buildGraph(flow)).loops] : [];
  const fromBody = new Set(loops.map(({ connection }) => connection));
  const [first, ...others] = flow.connections.filter((wire) => wire.to === to.id && !fromBody.has(wire));
  if (!first) throw new UserError('invalid', `Nothing leads to "${to.name}". Add the step after another one instead.`);
  const fromPort = onwardPortBetweenSteps(node);
  const rewired = placeAndRewire(workflow, node, [first, ...others], { to: node.id }, flowId);
  return connect(rewired, { from: node.id, fromPort, to: to.id }, flowId);
}

import type { Connection, Flow, FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { flowOf, groupOf, nodeOf } from '../flows.ts';
import { boundsOf, centreOf, overlaps, type Point, type Rect, rectOf, sizeOf } from '../geometry.ts';
import { buildGraph } from '../graph/graph.ts';
import { runningOrder } from '../graph/order.ts';
import { isEnd, isFailure, isGroup, kindOf, loopOf, portsOf, takesInput, type WorkflowNode } from '../node.ts';
import { freeSpot, STEP_GAP, spotAfter } from '../placement.ts';
import { frameAround, groupAt, moveNodesTo, moveOthersOutOfGroup, placedIn, resizeNode } from './arrange.ts';
import { editFlow } from './flow.ts';
import { addNodes } from './nodes.ts';
import { connect, continuationPort, insertOnWire, type WireEnds, wireOf } from './wires.ts';

export type Placement =
  /** Not connected, at or below a point. */
  | { at: Point }
  /** Connected to a port, and placed beside it unless `at` is given. */
  | { from: string; fromPort: string; at?: Point }
  /** In the middle of a wire: in line if there is room, and otherwise below it. */
  | { wireId: string };

/** Adds one node, placed so that it covers no other. */
export function addStep(workflow: Workflow, node: WorkflowNode, placement: Placement, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  if ('wireId' in placement) {
    const placed = placeOnWire(workflow, node, wireOf(flow, placement.wireId), flowId);
    return insertOnWire(placed, placement.wireId, node.id, flowId);
  }
  if (!('from' in placement)) return addAt(workflow, node, placement.at, flowId);
  const { from, fromPort, at = spotAfter(flow, nodeOf(flow, from), fromPort) } = placement;
  const withRoom =
    placement.at || !fitsOnWire(node) ? workflow : keepEndAhead(workflow, { ...at, ...sizeOf(node) }, flowId);
  return connect(addAt(withRoom, node, at, flowId), { from, fromPort, to: node.id }, flowId);
}

/**
 * Moves the flow's only end to the right of a new node in its column. A new branch usually leads to that end, so
 * its wire then points forward.
 */
function keepEndAhead(workflow: Workflow, added: Rect, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const [end, another] = flow.nodes.filter(isEnd);
  if (!end || another || groupOf(flow, end)) return workflow;
  const rect = rectOf(flow, end);
  if (!overlaps({ ...rect, y: added.y }, added)) return workflow;
  const spot = freeSpot(flow, { ...rect, x: added.x + added.width + STEP_GAP.x }, true);
  return moveNodesTo(workflow, new Map([[end.id, spot]]), flowId);
}

function addAt(
  workflow: Workflow,
  node: WorkflowNode,
  wanted: Point,
  flowId: FlowId,
  inGroup?: WorkflowNode,
): Workflow {
  const flow = flowOf(workflow, flowId);
  const rect = { ...sizeOf(node), ...freeSpot(flow, { ...sizeOf(node), x: wanted.x, y: wanted.y }, isGroup(node)) };
  const group = isGroup(node) ? undefined : (inGroup ?? groupAt(flow, centreOf(rect)));
  const added = addNodes(workflow, [placedIn(node, rect, group)], flowId);
  if (!group) return added;
  const frame = boundsOf([rectOf(flow, group), frameAround(rect)]);
  const resized = resizeNode(added, group.id, frame, flowId);
  return moveOthersOutOfGroup(resized, group.id, flowId);
}

/**
 * Adds a node between a wire's ends, and leaves the wiring to the caller. Only an end node is moved to make room,
 * because every moved step changes the file and can cause a merge conflict.
 */
export function placeOnWire(workflow: Workflow, node: WorkflowNode, wire: Connection, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const from = nodeOf(flow, wire.from);
  const to = nodeOf(flow, wire.to);
  const spot = spotAfter(flow, from, wire.fromPort);
  const previous = rectOf(flow, from);
  const next = rectOf(flow, to);
  const clearX = spot.x + sizeOf(node).width + STEP_GAP.x;
  const isInTheWay = next.x > previous.x && next.x < clearX - STEP_GAP.x / 2;
  const group = groupOf(flow, from) === groupOf(flow, to) ? groupOf(flow, from) : undefined;
  if (!isInTheWay) return addAt(workflow, node, spot, flowId, group);
  if (!isEnd(to) || groupOf(flow, to)) {
    const below = { x: (previous.x + next.x) / 2, y: Math.max(previous.y + previous.height, spot.y) + 2 * STEP_GAP.y };
    return addAt(workflow, node, below, flowId, group);
  }
  const others = { ...flow, nodes: flow.nodes.filter((other) => other !== to) };
  const withRoom = moveNodesTo(workflow, new Map([[to.id, freeSpot(others, { ...next, x: clearX }, true)]]), flowId);
  return addAt(withRoom, node, spot, flowId);
}

export const fitsOnWire = (node: WorkflowNode): boolean => takesInput(node) && portsOf(node).length > 0;

/** Chooses where "add after this step" puts a node: on the first free port, or else on the first port's wire. */
export function placementAfter(flow: Flow, previous: WorkflowNode, node: WorkflowNode): Placement | undefined {
  const ports = portsOf(previous).filter((port) => !isFailure(port));
  const wires = flow.connections.filter(({ from }) => from === previous.id);
  const free = ports.find(({ id }) => !wires.some(({ fromPort }) => fromPort === id));
  if (!takesInput(node)) return undefined;
  if (free) return { from: previous.id, fromPort: free.id };
  const first = wires.find(({ fromPort, whenExhausted }) => fromPort === ports[0]?.id && !whenExhausted);
  return first && fitsOnWire(node) ? { wireId: first.id } : undefined;
}

/** Places a node on the first wire, and moves the given end of every wire to it. The wires keep their limits. */
function spliceInto(
  workflow: Workflow,
  node: WorkflowNode,
  wires: [Connection, ...Connection[]],
  end: 'from' | 'to',
  flowId: FlowId,
): Workflow {
  const fromPort = continuationPort(node);
  if (!fromPort || !takesInput(node)) {
    throw new UserError(
      'invalid',
      `A step of the kind "${kindOf(node).title}" cannot go between two others. Disconnect them first.`,
    );
  }
  const leaving = { from: node.id, fromPort };
  const arriving = { to: node.id };
  const moved = end === 'from' ? leaving : arriving;
  const added = end === 'from' ? arriving : leaving;
  const movedWires = new Set(wires);
  const rewired = editFlow(placeOnWire(workflow, node, wires[0], flowId), flowId, ({ connections }) => ({
    connections: connections.map((wire) => (movedWires.has(wire) ? { ...wire, ...moved } : wire)),
  }));
  return connect(rewired, { ...wires[0], ...added }, flowId);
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
  return spliceInto(workflow, node, [first, ...others], 'from', flowId);
}

/** Adds a step before another. Whatever led there now leads to the new step, except the body of a for-each. */
export function addBefore(workflow: Workflow, node: WorkflowNode, to: WorkflowNode, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const loops = loopOf(to) ? [...runningOrder(buildGraph(flow)).loops] : [];
  const fromBody = new Set(loops.map(({ connection }) => connection));
  const [first, ...others] = flow.connections.filter((wire) => wire.to === to.id && !fromBody.has(wire));
  if (!first) throw new UserError('invalid', `Nothing leads to "${to.name}". Add the step after another one instead.`);
  return spliceInto(workflow, node, [first, ...others], 'to', flowId);
}

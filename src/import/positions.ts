// Gives positions to the nodes that have none. The nodes that have one do not move.
import type { Connection, Flow } from '../workflow/document.ts';
import { groupOf, nodeOf, nodesById } from '../workflow/flows.ts';
import { boundsOf, GROUP_PADDING, type Point, positionOf, type Rect, rectOf, sizeOf } from '../workflow/geometry.ts';
import { nodesInOrder } from '../workflow/graph/order.ts';
import { laidOut, layOutFlow } from '../workflow/layout.ts';
import type { WorkflowNode } from '../workflow/node.ts';
import { freeSpot, STEP_GAP, spotAfter } from '../workflow/placement.ts';
import { groupBy } from '../workflow/values.ts';

// Finding a free spot takes a pass over the flow, so more nodes than this are laid out together instead.
const MAX_PLACED_SINGLY = 20;

/** Positions the `unplaced` nodes without covering any other node. This changes the flow and those nodes. */
export function placeNodes(flow: Flow, unplaced: WorkflowNode[]): void {
  if (unplaced.length === flow.nodes.length) {
    flow.nodes = laidOut(flow).nodes;
    return;
  }
  const waiting = new Set(unplaced);
  const wiresBySource = groupBy(flow.connections, ({ from }) => from);
  const byGroup = groupBy(flow.nodes, (node) => groupOf(flow, node));
  // Groups come first, because their sizes decide where other nodes fit.
  for (const [group, members] of byGroup) {
    if (!group || !members.some((member) => waiting.has(member))) continue;
    layOutBelowPlaced(members, waiting, wiresBySource, { x: GROUP_PADDING.side, y: GROUP_PADDING.top });
    growToHold(group, members);
  }
  if (waiting.size <= MAX_PLACED_SINGLY) {
    for (const node of nodesInOrder(flow)) {
      if (waiting.has(node)) placeBesideNeighbour(flow, node, waiting);
    }
  }
  // Nodes still wait if there were too many to place singly, or if none of their neighbours had a place.
  const ungrouped = byGroup.get(undefined) ?? [];
  layOutBelowPlaced(ungrouped, waiting, wiresBySource, { x: 0, y: 0 });
}

/** A node's rectangle within its group, or on the canvas if it is in none. */
const localRect = (node: WorkflowNode): Rect => ({ ...positionOf(node), ...sizeOf(node) });

/** Lays out the `siblings` that are waiting: below the other siblings, or from `corner` if there are no others. */
function layOutBelowPlaced(
  siblings: WorkflowNode[],
  waiting: Set<WorkflowNode>,
  wiresBySource: Map<string, Connection[]>,
  corner: Point,
): void {
  const placed = siblings.filter((node) => !waiting.has(node));
  const bounds = boundsOf(placed.map(localRect));
  const origin = placed.length > 0 ? { x: bounds.x, y: bounds.y + bounds.height + STEP_GAP.y } : corner;

  const nodes = siblings.filter((node) => waiting.has(node));
  const connections = nodes.flatMap(({ id }) => wiresBySource.get(id) ?? []);
  const rects = layOutFlow({ nodes, connections });
  for (const node of nodes) {
    // Every node has a rectangle. The defaults only satisfy the type checker.
    const { x = 0, y = 0 } = rects.get(node.id) ?? {};
    node.position = { x: origin.x + x, y: origin.y + y };
    waiting.delete(node);
  }
}

function growToHold(group: WorkflowNode, members: WorkflowNode[]): void {
  const { x, y, width, height } = boundsOf(members.map(localRect));
  group.style = {
    ...group.style,
    width: Math.max(group.style?.width ?? 0, x + width + GROUP_PADDING.side),
    height: Math.max(group.style?.height ?? 0, y + height + GROUP_PADDING.side),
  };
}

/** Places a node beside one that it is wired to. If none of those has a place yet, the node keeps waiting. */
function placeBesideNeighbour(flow: Flow, node: WorkflowNode, waiting: Set<WorkflowNode>): void {
  // A member has no place on the canvas until its group has one.
  const nodes = flow.nodes.filter((other) => !waiting.has(groupOf(flow, other) ?? other));
  const placedPart = { nodes, connections: flow.connections };
  const spot = spotBesideNeighbour(placedPart, node);
  if (!spot) return;
  node.position = freeSpot(placedPart, { ...spot, ...sizeOf(node) }, { avoidGroups: true });
  waiting.delete(node);
}

/**
 * The spot after a node of `flow` that leads to `node`, or else before one that `node` leads to. If there are several,
 * the order of the wires decides: after the last node that leads to it, or before the first that it leads to.
 */
function spotBesideNeighbour(flow: Flow, node: WorkflowNode): Point | undefined {
  const nodes = nodesById(flow);
  const wireIn = flow.connections.findLast(({ from, to }) => to === node.id && nodes.has(from));
  if (wireIn) return spotAfter(flow, nodeOf(flow, wireIn.from), wireIn.fromPort);
  const wireOut = flow.connections.find(({ from, to }) => from === node.id && nodes.has(to));
  if (!wireOut) return undefined;
  const next = rectOf(flow, nodeOf(flow, wireOut.to));
  return { x: next.x - sizeOf(node).width - STEP_GAP.x, y: next.y };
}

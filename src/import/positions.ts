import type { Flow } from '../workflow/document.ts';
import { groupOf, nodesById } from '../workflow/flows.ts';
import { boundsOf, GROUP_PADDING, type Point, positionOf, type Rect, rectOf, sizeOf } from '../workflow/geometry.ts';
import { buildGraph } from '../workflow/graph/graph.ts';
import { runningOrder } from '../workflow/graph/order.ts';
import { isGroup, type WorkflowNode } from '../workflow/node.ts';
import { freeSpot, STEP_GAP, spotAfter } from '../workflow/placement.ts';
import { groupBy } from '../workflow/values.ts';

// Finding a free spot takes a pass over the flow, so more nodes than this are laid out together instead.
const MAX_PLACED_SINGLY = 20;
const MIN_COLUMNS_IN_A_BAND = { chain: 5, branching: 10 };
const UNWIRED_IN_A_COLUMN = 4;
const BAND_GAP = 96;

/** Positions the `unplaced` nodes from left to right in running order, without covering any other node. */
export function placeNodes(flow: Flow, unplaced: WorkflowNode[]): void {
  const columns = columnsOf(flow);
  const waiting = new Set(unplaced);
  const byGroup = groupBy(flow.nodes, (node) => groupOf(flow, node));
  for (const [group, members] of byGroup) {
    if (!group) continue;
    columns.set(
      group.id,
      members.reduce((first, { id }) => Math.min(first, columns.get(id) ?? 0), Infinity),
    );
    if (!members.some((member) => waiting.has(member))) continue;
    arrangeBelowPlaced(members, waiting, columns, { x: GROUP_PADDING.side, y: GROUP_PADDING.top });
    growToHold(group, members);
  }
  const topLevel = byGroup.get(undefined) ?? [];
  if (waiting.size <= MAX_PLACED_SINGLY) {
    for (const node of inColumnOrder([...waiting], columns)) placeBesideNeighbour(flow, node, waiting);
  }
  arrangeBelowPlaced(topLevel, waiting, columns, { x: 0, y: 0 });
}

/** A step goes one column after the last step that leads to it. Unreachable nodes come at the end. */
function columnsOf(flow: Flow): Map<string, number> {
  const { steps, incoming } = runningOrder(buildGraph(flow));
  const columns = new Map<string, number>();
  let last = -1;
  for (const { id } of steps) {
    const column = (incoming.get(id) ?? []).reduce((most, { from }) => Math.max(most, (columns.get(from) ?? 0) + 1), 0);
    columns.set(id, column);
    last = Math.max(last, column);
  }
  for (const [index, { id }] of flow.nodes.filter((node) => !columns.has(node.id)).entries()) {
    columns.set(id, last + 1 + Math.floor(index / UNWIRED_IN_A_COLUMN));
  }
  return columns;
}

function inColumnOrder(nodes: WorkflowNode[], columns: Map<string, number>): WorkflowNode[] {
  return nodes.toSorted((a, b) => (columns.get(a.id) ?? 0) - (columns.get(b.id) ?? 0));
}

const localRect = (node: WorkflowNode): Rect => ({ ...positionOf(node), ...sizeOf(node) });

function arrangeBelowPlaced(
  siblings: WorkflowNode[],
  waiting: Set<WorkflowNode>,
  columns: Map<string, number>,
  corner: Point,
): void {
  const placed = siblings.filter((node) => !waiting.has(node));
  const bounds = boundsOf(placed.map(localRect));
  const origin = placed.length > 0 ? { x: bounds.x, y: bounds.y + bounds.height + STEP_GAP.y } : corner;
  const nodes = inColumnOrder(
    siblings.filter((node) => waiting.delete(node)),
    columns,
  );
  const stacks = [...groupBy(nodes, ({ id }) => columns.get(id)).values()];
  // A long flow wraps into bands, like lines of text, but its last column gets no band of its own.
  const shape = stacks.length === nodes.length ? 'chain' : 'branching';
  const perBand = Math.max(MIN_COLUMNS_IN_A_BAND[shape], Math.ceil(Math.sqrt(stacks.length)));
  // Steps are level with the steps in a group beside them, so that wires run straight.
  const inset = nodes.some(isGroup) ? GROUP_PADDING.top : 0;
  let left = origin.x;
  let top = origin.y;
  let bottom = origin.y;
  for (const [index, stack] of stacks.entries()) {
    const isLast = index === stacks.length - 1;
    if (index > 0 && index % perBand === 0 && !isLast) {
      left = origin.x;
      top = bottom + BAND_GAP;
    }
    let y = stack.some(isGroup) ? top : top + inset;
    let width = 0;
    for (const node of stack) {
      const size = sizeOf(node);
      node.position = { x: left, y };
      y += size.height + STEP_GAP.y;
      width = Math.max(width, size.width);
    }
    left += width + STEP_GAP.x;
    bottom = Math.max(bottom, y);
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

function placeBesideNeighbour(flow: Flow, node: WorkflowNode, waiting: Set<WorkflowNode>): void {
  const size = sizeOf(node);
  const placedNode = (id: string): WorkflowNode | undefined => {
    const found = nodesById(flow).get(id);
    return found && !waiting.has(groupOf(flow, found) ?? found) ? found : undefined;
  };
  let spot: Point | undefined;
  for (const { from, fromPort, to } of flow.connections) {
    const before = to === node.id && placedNode(from);
    const after = !spot && from === node.id && placedNode(to);
    if (before) spot = spotAfter(flow, before, fromPort);
    else if (after) spot = { x: rectOf(flow, after).x - size.width - STEP_GAP.x, y: rectOf(flow, after).y };
  }
  if (!spot) return;
  const nodes = flow.nodes.filter(({ id }) => placedNode(id));
  node.position = freeSpot({ nodes, connections: [] }, { ...spot, ...size }, true);
  waiting.delete(node);
}

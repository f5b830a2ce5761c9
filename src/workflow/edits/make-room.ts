import type { Flow, FlowId, Workflow } from '../document.ts';
import { flowOf, groupOf, outermostId } from '../flows.ts';
import { boundsOfNodes, GROUP_PADDING, overlaps, positionOf, type Rect, rectOf } from '../geometry.ts';
import type { WorkflowNode } from '../node.ts';
import { STEP_GAP } from '../placement.ts';
import { groupBy } from '../values.ts';
import { editFlow } from './flow.ts';

/**
 * The nodes that have to move if `first` reaches `distance` further right: those in its way or wired close after it,
 * then those that they push, and so on. A member pushes only members of its group. Any other node pushes only
 * nodes that are in no group.
 */
function pushedBy(flow: Flow, first: WorkflowNode, distance: number): WorkflowNode[] {
  const group = groupOf(flow, first);
  // Outside groups, a group moves as a whole, so a wire that ends at a member counts as the group's wire.
  const movableIdOf = (id: string): string => (group ? id : outermostId(flow, id));
  const wiresTo = groupBy(flow.connections, ({ to }) => movableIdOf(to));
  // A node's reach is the area that it covers as it moves, with some room after it.
  const reachOf = (rect: Rect): Rect => ({ ...rect, width: rect.width + distance + STEP_GAP.x / 2 });

  const moving = [{ node: first, reach: reachOf(rectOf(flow, first)) }];
  for (const { node, rect } of siblingsToTheRight(flow, first)) {
    const sources = new Set(wiresTo.get(node.id)?.map(({ from }) => movableIdOf(from)));
    const pusher = moving.findLast((other) => pushes(other.reach, rect, sources.has(other.node.id)));
    if (pusher) moving.push({ node, reach: reachOf(rect) });
  }
  return moving.map(({ node }) => node).filter((node) => node !== first);
}

/** The nodes that begin further right than `first` and are in the same group, or likewise in none. Nearest first. */
function siblingsToTheRight(flow: Flow, first: WorkflowNode): { node: WorkflowNode; rect: Rect }[] {
  const group = groupOf(flow, first);
  const start = rectOf(flow, first);
  return flow.nodes
    .filter((node) => groupOf(flow, node) === group)
    .map((node) => ({ node, rect: rectOf(flow, node) }))
    .filter(({ rect }) => rect.x > start.x)
    .sort((a, b) => a.rect.x - b.rect.x);
}

/** A wired step stays to the right of its source, even if it is higher or lower. Any other moves only if it is hit. */
function pushes(reach: Rect, rect: Rect, isWired: boolean): boolean {
  return isWired ? reach.x + reach.width > rect.x : overlaps(reach, rect);
}

/** Moves a node to the right, with as few others as possible. Its group widens if it must. */
export function pushRight(workflow: Workflow, first: WorkflowNode, distance: number, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const changed = new Map<WorkflowNode, WorkflowNode>();
  function shift(nodes: WorkflowNode[], by: number): void {
    for (const node of nodes) {
      const { x, y } = positionOf(node);
      changed.set(node, { ...node, position: { x: x + by, y } });
    }
  }
  const moving = [first, ...pushedBy(flow, first, distance)];
  shift(moving, distance);

  const group = groupOf(flow, first);
  if (group) {
    const frame = rectOf(flow, group);
    const content = boundsOfNodes(flow, moving);
    const width = content.x + content.width + distance + GROUP_PADDING.side - frame.x;
    if (width > frame.width) {
      changed.set(group, { ...group, style: { ...group.style, width, height: frame.height } });
      const growth = width - frame.width;
      shift(pushedBy(flow, group, growth), growth);
    }
  }
  return editFlow(workflow, flowId, ({ nodes }) => ({ nodes: nodes.map((node) => changed.get(node) ?? node) }));
}

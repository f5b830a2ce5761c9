import type { Flow, FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { flowOf, groupOf, nodeOf } from '../flows.ts';
import {
  boundsOfNodes,
  centreOf,
  contains,
  frameAround,
  overlaps,
  type Point,
  positionOf,
  type Rect,
  rectOf,
} from '../geometry.ts';
import { isGroup, type WorkflowNode } from '../node.ts';
import { freeSpot, STEP_GAP } from '../placement.ts';
import { groupBy, mapKeeping, patched } from '../values.ts';
import { editFlow } from './flow.ts';
import { withHooksMoved } from './hooks.ts';
import { addNodes, createNode, removeNodes, withInherited } from './nodes.ts';

const translate = ({ x, y }: Point, by: Point): Point => ({ x: x + by.x, y: y + by.y });

/** Returns the node moved to a point on the canvas, as a member of `group` or of no group. */
export function placedIn(node: WorkflowNode, at: Point, group?: WorkflowNode): WorkflowNode {
  const origin = positionOf(group);
  const position = { x: at.x - origin.x, y: at.y - origin.y };
  const unmoved = position.x === node.position?.x && position.y === node.position.y && group?.id === node.parentId;
  return unmoved ? node : patched(node, { position, parentId: group?.id });
}

export function groupAt(flow: Flow, point: Point): WorkflowNode | undefined {
  return flow.nodes.findLast((node) => isGroup(node) && contains(rectOf(flow, node), point));
}

/** Moves nodes to places on the canvas. Members follow their group; a step that crosses a group's edge joins or leaves it. */
export function moveNodesTo(workflow: Workflow, places: ReadonlyMap<string, Point>, flowId?: FlowId): Workflow {
  return editFlow(workflow, flowId, (flow) => {
    // Only a group that stays in place can be joined or left by this move.
    const unmovedGroups = { ...flow, nodes: flow.nodes.filter((node) => isGroup(node) && !places.has(node.id)) };
    const nodes = mapKeeping(flow.nodes, (node) => {
      const place = places.get(node.id);
      const group = groupOf(flow, node);
      const movesWithGroup = group !== undefined && places.has(group.id);
      if (!place || movesWithGroup) return node;
      if (isGroup(node)) return placedIn(node, place);
      const rect = rectOf(flow, node);
      const groupBefore = groupAt(unmovedGroups, centreOf(rect));
      const groupAfter = groupAt(unmovedGroups, centreOf({ ...rect, ...place }));
      // If the step crosses no frame, it keeps the group that it has, even if it is drawn outside that group.
      return placedIn(node, place, groupBefore === groupAfter ? group : groupAfter);
    });
    return { nodes };
  });
}

export function moveNodesBy(workflow: Workflow, nodeIds: Iterable<string>, by: Point, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const places = new Map<string, Point>();
  for (const id of nodeIds) places.set(id, translate(rectOf(flow, nodeOf(flow, id)), by));
  return moveNodesTo(workflow, places, flowId);
}

/** Resizes a group or a note. A group's members stay where they are on the canvas. */
export function resizeNode(workflow: Workflow, nodeId: string, rect: Rect, flowId?: FlowId): Workflow {
  return editFlow(workflow, flowId, (flow) => {
    const before = nodeOf(flow, nodeId);
    const after = {
      ...placedIn(before, rect, groupOf(flow, before)),
      style: { ...before.style, width: rect.width, height: rect.height },
    };
    const nodes = flow.nodes.map((node) => {
      if (node === before) return after;
      return node.parentId === nodeId ? placedIn(node, rectOf(flow, node), after) : node;
    });
    return { nodes };
  });
}

/**
 * Puts steps in a new group. They keep their phase unless `phase` is given. A group that becomes empty is removed,
 * and its hooks move to the new group.
 */
export function groupNodes(
  workflow: Workflow,
  nodeIds: ReadonlySet<string>,
  groupId: string,
  flowId?: FlowId,
  phase?: string,
): Workflow {
  const flow = flowOf(workflow, flowId);
  const members = new Set(flow.nodes.filter((node) => nodeIds.has(node.id) && !isGroup(node)));
  if (members.size === 0) throw new UserError('invalid', 'Groups do not nest. Select the steps to group.');
  const { group, asMember } = newGroupFor(flow, [...members], groupId, phase);
  const [firstMember] = members;
  const withEmptyGroup = addNodes(workflow, [group], flowId, firstMember);
  const grouped = editFlow(withEmptyGroup, flowId, ({ nodes }) => ({
    nodes: nodes.map((node) => (members.has(node) ? asMember(node) : node)),
  }));
  const emptied = emptiedGroups(flow, nodeIds);
  const withHooks = withHooksMoved(grouped, ({ nodeId = '' }) => emptied.has(nodeId), groupId, flowId);
  return moveOthersOutOfGroup(removeNodes(withHooks, emptied, flowId), groupId, flowId);
}

/**
 * Creates a group around `members`, and a function that moves one of them into it. If they all come from one group, the
 * new group takes over its phase and disabled state. Otherwise each member keeps what it inherited from its own group.
 */
function newGroupFor(
  flow: Flow,
  members: WorkflowNode[],
  groupId: string,
  phase: string | undefined,
): { group: WorkflowNode; asMember: (node: WorkflowNode) => WorkflowNode } {
  const memberBounds = boundsOfNodes(flow, members);
  const { x, y, width, height } = frameAround(memberBounds);
  const formerGroups = [...new Set(members.map((node) => groupOf(flow, node)))];
  const sharedGroup = formerGroups.length === 1 ? formerGroups[0] : undefined;
  const group = patched<WorkflowNode>(createNode('group', { x, y }), {
    id: groupId,
    style: { width, height },
    phase: phase || sharedGroup?.phase,
    disabled: sharedGroup?.disabled,
  });
  function withFormerSettings(node: WorkflowNode): WorkflowNode {
    if (sharedGroup) return node;
    const inheriting = withInherited(flow, node);
    // A phase that is copied from the former group would override the phase that the new group is given.
    return phase ? patched(inheriting, { phase: node.phase }) : inheriting;
  }
  return { group, asMember: (node) => placedIn(withFormerSettings(node), rectOf(flow, node), group) };
}

/** The groups whose members are all in `nodeIds`. */
function emptiedGroups(flow: Flow, nodeIds: ReadonlySet<string>): Set<string> {
  const emptied = new Set<string>();
  for (const [groupId, members] of groupBy(flow.nodes, (node) => groupOf(flow, node)?.id)) {
    if (groupId && members.every(({ id }) => nodeIds.has(id))) emptied.add(groupId);
  }
  return emptied;
}

/**
 * Moves other nodes out of a group's frame, where they would look like members. A node in the frame's upper half goes
 * above the frame if there is room. Any other goes below it. A member of another group moves only with its group.
 */
export function moveOthersOutOfGroup(workflow: Workflow, groupId: string, flowId?: FlowId): Workflow {
  if (workflow.autoLayout) return workflow;
  return editFlow(workflow, flowId, (flow) => {
    const frame = rectOf(flow, nodeOf(flow, groupId));
    let { nodes } = flow;
    for (const [index, node] of flow.nodes.entries()) {
      const rect = rectOf(flow, node);
      if (node.id === groupId || groupOf(flow, node) || !overlaps(rect, frame)) continue;
      const others = { ...flow, nodes: nodes.filter(({ id, parentId }) => id !== node.id && parentId !== node.id) };
      const isInUpperHalf = centreOf(rect).y < centreOf(frame).y;
      // `freeSpot` searches downwards, so a node that starts inside the frame ends up below it.
      const y = isInUpperHalf ? frame.y - rect.height - STEP_GAP.y : rect.y;
      const spot = freeSpot(others, { ...rect, y }, { avoidGroups: true });
      nodes = nodes.with(index, placedIn(node, spot));
    }
    return { nodes };
  });
}

/** Opens a gap at `x`. Nodes that start at or after it move right, and a group that spans it widens. */
export function openGap(workflow: Workflow, x: number, width: number, flowId?: FlowId): Workflow {
  if (width <= 0) return workflow;
  return editFlow(workflow, flowId, (flow) => ({
    nodes: mapKeeping(flow.nodes, (node) => {
      const rect = rectOf(flow, node);
      if (rect.x >= x) {
        const group = groupOf(flow, node);
        const movesWithGroup = group?.position !== undefined && group.position.x >= x;
        if (movesWithGroup) return node;
        return { ...node, position: translate(positionOf(node), { x: width, y: 0 }) };
      }
      const spansGap = isGroup(node) && rect.x + rect.width > x;
      if (!spansGap) return node;
      return { ...node, style: { ...node.style, width: rect.width + width, height: rect.height } };
    }),
  }));
}

// What a merge of single values cannot see: wires that no longer fit together, and cards that cover each other.

import { placeNodes } from '../../import/positions.ts';
import type { Connection, Flow, FlowId, Workflow } from '../../workflow/document.ts';
import { moveNodesTo } from '../../workflow/edits/arrange.ts';
import { withAutoLayout } from '../../workflow/edits/auto-layout.ts';
import { insertWires } from '../../workflow/edits/file-order.ts';
import { editFlow } from '../../workflow/edits/flow.ts';
import { allFlows, findFlow, flowOf, nodesById, portOfWire } from '../../workflow/flows.ts';
import { overlaps, rectOf } from '../../workflow/geometry.ts';
import { nodesInOrder } from '../../workflow/graph/order.ts';
import { placed } from '../../workflow/layout.ts';
import { isGroup, type WorkflowNode } from '../../workflow/node.ts';
import { freeSpot, STEP_GAP } from '../../workflow/placement.ts';
import { RectIndex } from '../../workflow/rect-index.ts';
import { canonicalJson, groupBy } from '../../workflow/values.ts';
import { EMPTY_FLOW } from '../fields.ts';
import type { Ask, Versions } from './conflict.ts';
import { portKeyOf } from './wire-ids.ts';

/** One flow as the merge left it, and as each side has it. */
interface Flows {
  merged: Flow;
  ours: Flow;
  theirs: Flow;
}

const wireIdsOf = (flow: Flow): Set<string> => new Set(flow.connections.map(({ id }) => id));

const hasPort = (flow: Flow, wire: Connection): boolean => portOfWire(flow, wire) !== undefined;

/** Returns the wires to restore. One side removed a branch and its wire, but the merge has kept that branch. */
function wiresOfKeptBranches({ merged, ours, theirs }: Flows): Connection[] {
  const present = wireIdsOf(merged);
  const lostBy = (remover: Flow, keeper: Flow): Connection[] =>
    keeper.connections.filter((wire) => {
      if (present.has(wire.id)) return false;
      const isBranchRemoved = nodesById(remover).has(wire.from) && !hasPort(remover, wire);
      return isBranchRemoved && hasPort(merged, wire);
    });
  return [...lostBy(ours, theirs), ...lostBy(theirs, ours)];
}

/** Whether the merge removed a step of this wire. A step that neither side has was not lost in the merge. */
function hasLostStep({ merged, ours, theirs }: Flows, { from, to }: Connection): boolean {
  return [from, to].some((id) => !nodesById(merged).has(id) && (nodesById(ours).has(id) || nodesById(theirs).has(id)));
}

function hasLostPort({ merged, ours, theirs }: Flows, wire: Connection): boolean {
  return !hasPort(merged, wire) && (hasPort(ours, wire) || hasPort(theirs, wire));
}

/** The wires that differ from an earlier one only in their id, as when both sides drew the same wire. */
function repeatedWires({ connections }: Flow): Set<Connection> {
  const byContent = groupBy(connections, (wire) => canonicalJson({ ...wire, id: undefined }));
  return new Set([...byContent.values()].flatMap((wires) => wires.slice(1)));
}

/**
 * Drops any wire whose step is removed. A wire that only one side has is also dropped if its branch is removed, or if
 * it repeats an earlier wire.
 */
function withoutStrayWires(flows: Flows, notes: string[]): Connection[] {
  const ourIds = wireIdsOf(flows.ours);
  const theirIds = wireIdsOf(flows.theirs);
  const repeated = repeatedWires(flows.merged);
  return flows.merged.connections.filter((wire) => {
    const isOnBothSides = ourIds.has(wire.id) && theirIds.has(wire.id);
    if (isOnBothSides) return !hasLostStep(flows, wire);
    if (hasLostStep(flows, wire) || hasLostPort(flows, wire)) {
      notes.push('A new wire is left out, because its step or branch is removed.');
      return false;
    }
    return !repeated.has(wire);
  });
}

/** If a side has exactly one wire at a port, returns the merged wire with that id. */
function mergedCopyOfOnlyWire(sideWires: Connection[] | undefined, mergedWires: Connection[]): Connection | undefined {
  const [only, another] = sideWires ?? [];
  return another ? undefined : mergedWires.find(({ id }) => id === only?.id);
}

/**
 * Returns the merged wires. Where each side has a single wire at a port and the two differ, it asks which one to keep.
 * Keeping both would run two steps in parallel, which neither side meant.
 */
function withoutForks(flows: Flows, flowId: FlowId, ask: Ask): Connection[] {
  const byPort = (flow: Flow): Map<string, Connection[]> => groupBy(flow.connections, portKeyOf);
  const ourWires = byPort(flows.ours);
  const theirWires = byPort(flows.theirs);
  const dropped = new Set<Connection>();
  for (const [port, wires] of byPort(flows.merged)) {
    const ours = mergedCopyOfOnlyWire(ourWires.get(port), wires);
    const theirs = mergedCopyOfOnlyWire(theirWires.get(port), wires);
    if (!ours || !theirs || ours === theirs) continue;
    const wirePath = ['connections', { key: `${flowId} ${port}`, item: ours }];
    // Two wires to the same step differ in another field, such as the limit, so they are shown whole.
    const conflict =
      ours.to === theirs.to
        ? { path: wirePath, values: { ours, theirs } }
        : { path: [...wirePath, 'to'], values: { ours: ours.to, theirs: theirs.to } };
    dropped.add(ask(conflict) === 'ours' ? theirs : ours);
  }
  return flows.merged.connections.filter((wire) => !dropped.has(wire));
}

/** Restores the wires of kept branches, then drops stray wires and resolves forks. */
function repairedWires(flows: Flows, flowId: FlowId, ask: Ask, notes: string[]): Connection[] {
  const { nodes, connections } = flows.merged;
  const restored = insertWires(connections, wiresOfKeptBranches(flows));
  const attached = withoutStrayWires({ ...flows, merged: { nodes, connections: restored } }, notes);
  return withoutForks({ ...flows, merged: { nodes, connections: attached } }, flowId, ask);
}

function coversCard(flow: Flow, node: WorkflowNode): boolean {
  const rect = rectOf(flow, node);
  return flow.nodes.some((other) => other.id !== node.id && !isGroup(other) && overlaps(rect, rectOf(flow, other)));
}

/** The ids of the cards that overlap another. */
function coveringIdsOf(flow: Flow): Set<string> {
  const cards = flow.nodes.filter((node) => !isGroup(node)).map((node) => ({ id: node.id, rect: rectOf(flow, node) }));
  const index = new RectIndex(cards);
  return new Set(cards.filter(({ rect }) => index.within(rect).length > 1).map(({ id }) => id));
}

/** Moves a card to a free spot, starting from its right. It stays where it is if the move would change its group. */
function withCardMovedAside(workflow: Workflow, flowId: FlowId, node: WorkflowNode): Workflow {
  const flow = flowOf(workflow, flowId);
  const others = { ...flow, nodes: flow.nodes.filter(({ id }) => id !== node.id) };
  const rect = rectOf(flow, node);
  const spot = freeSpot(others, { ...rect, x: rect.x + rect.width + STEP_GAP.x });
  const moved = moveNodesTo(workflow, new Map([[node.id, spot]]), flowId);
  const newParentId = nodesById(flowOf(moved, flowId)).get(node.id)?.parentId;
  // Joining or leaving a group changes which hooks run, which is worse than a covered card.
  return newParentId === node.parentId ? moved : workflow;
}

/** Moves a card aside if the merge put it on another. A new card moves first, and otherwise the later step. */
function withCardsApart(workflow: Workflow, flowId: FlowId, { merged, ours, theirs }: Flows): Workflow {
  const covering = coveringIdsOf(merged);
  if (covering.size === 0) return workflow;
  // An overlap that a side already had was not caused by the merge, so it stays.
  for (const side of [ours, theirs]) {
    for (const id of coveringIdsOf(placed(side))) covering.delete(id);
  }
  const isNew = ({ id }: WorkflowNode): boolean => !nodesById(ours).has(id) || !nodesById(theirs).has(id);
  const lastToFirst = nodesInOrder(merged)
    .filter(({ id }) => covering.has(id))
    .reverse();
  const newCards = lastToFirst.filter(isNew);
  const oldCards = lastToFirst.filter((node) => !isNew(node));
  let result = workflow;
  for (const node of [...newCards, ...oldCards]) {
    const isStillCovering = coversCard(flowOf(result, flowId), node);
    if (isStillCovering) result = withCardMovedAside(result, flowId, node);
  }
  return result;
}

/** Places the steps that have no position: one side added them, and the other switched automatic layout off. */
function withMissingPositions(flow: Flow): Flow {
  if (flow.nodes.every(({ position }) => position)) return flow;
  // `placeNodes` changes the flow and the nodes that it is given.
  const copy = { nodes: flow.nodes.map((node) => ({ ...node })), connections: flow.connections };
  const unplaced = copy.nodes.filter(({ position }) => !position);
  placeNodes(copy, unplaced);
  return copy;
}

/** Repairs the wires of each merged flow, and then the positions of its cards. */
export function cleanedUp(workflow: Workflow, versions: Versions, ask: Ask, notes: string[]): Workflow {
  let result = workflow;
  for (const { flowId, flow } of allFlows(workflow)) {
    // A side lacks a sub-flow that it has removed, or that the other side has added.
    const ours = findFlow(versions.ours, flowId) ?? EMPTY_FLOW;
    const theirs = findFlow(versions.theirs, flowId) ?? EMPTY_FLOW;
    const connections = repairedWires({ merged: flow, ours, theirs }, flowId, ask, notes);
    result = editFlow(result, flowId, () => ({ connections }));
    // With automatic layout, the document keeps no positions, so there are none to repair.
    if (workflow.autoLayout) continue;
    result = editFlow(result, flowId, withMissingPositions);
    result = withCardsApart(result, flowId, { merged: flowOf(result, flowId), ours, theirs });
  }
  return workflow.autoLayout ? withAutoLayout(result) : result;
}

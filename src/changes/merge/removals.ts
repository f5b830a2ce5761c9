// Removing a step also changes wires and hooks. So removals are resolved first, and as a whole.
import type { Connection, Flow, FlowId, Workflow } from '../../workflow/document.ts';
import { editFlow } from '../../workflow/edits/flow.ts';
import { removeAndHeal, removeWires, wiresPast } from '../../workflow/edits/wires.ts';
import { allFlows, findFlow, flowOf, nodesById } from '../../workflow/flows.ts';
import { subFlowIdOf, type WorkflowNode } from '../../workflow/node.ts';
import { isSame, type Sides } from '../../workflow/three-way.ts';
import { groupBy } from '../../workflow/values.ts';
import { withoutIncidental } from '../fields.ts';
import { type Ask, otherSide, type Side } from './conflict.ts';
import { newlyUsed } from './uses.ts';
import { idFromEnds, withBaseWireIds } from './wire-ids.ts';

const SIDES = ['ours', 'theirs'] as const;

/** Removes steps and joins their neighbours. Hooks and sub-flows stay, so that changes to them are still merged. */
function withoutSteps(workflow: Workflow, nodeIds: string[], flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const present = nodeIds.filter((id) => nodesById(flow).has(id));
  if (present.length === 0) return workflow;
  const healed = flowOf(removeAndHeal(workflow, present, flowId), flowId);
  const oldIds = new Set(flow.connections.map(({ id }) => id));
  const connections = healed.connections.map((wire) =>
    oldIds.has(wire.id) ? wire : { ...wire, id: idFromEnds(wire) },
  );
  return editFlow(workflow, flowId, () => ({ nodes: healed.nodes, connections }));
}

function removedBy(side: Side, sides: Sides<Workflow>, flowId: FlowId): WorkflowNode[] {
  const remaining = nodesById(flowOf(sides[side], flowId));
  return flowOf(sides.base, flowId).nodes.filter(({ id }) => !remaining.has(id));
}

const idsOf = (items: { id: string }[] = []): string[] => items.map(({ id }) => id);

/** The steps among `removed` whose neighbours cannot be joined, such as a decision with several targets. */
function stepsThatLeaveGap(flow: Flow, removed: WorkflowNode[]): Set<string> {
  const leaving = groupBy(flow.connections, ({ from }) => from);
  const removedIds = new Set(idsOf(removed));
  const onward = removed.flatMap((node) => wiresPast(node, leaving.get(node.id) ?? [], removedIds));
  const entering = groupBy(onward, ({ to }) => to);
  // This walks back from the remaining steps, so it also passes through chains of removed ones.
  const joined = new Set([...entering.keys()].filter((id) => !removedIds.has(id)));
  for (const id of joined) {
    for (const { from } of entering.get(id) ?? []) joined.add(from);
  }
  return new Set(idsOf(removed).filter((id) => !joined.has(id)));
}

/** Asks about each step that the other side removed and that `keeper` changed or began to use. */
function stepsKeptBy(keeper: Side, sides: Sides<Workflow>, flowId: FlowId, ask: Ask): WorkflowNode[] {
  const removed = removedBy(otherSide(keeper), sides, flowId);
  if (removed.length === 0) return [];
  const side = sides[keeper];
  // A wire that only bridges one of the keeper's own removals is not a new use, unless it would end in a gap.
  const base = withoutSteps(sides.base, idsOf(removedBy(keeper, sides, flowId)), flowId);
  const used = newlyUsed(side, base);
  const leavesGap = stepsThatLeaveGap(flowOf(sides.base, flowId), removed);
  for (const id of newlyUsed(side, sides.base)) {
    if (leavesGap.has(id)) used.add(id);
  }
  return removed.filter(({ id }) => {
    const old = nodesById(flowOf(base, flowId)).get(id);
    const node = nodesById(flowOf(side, flowId)).get(id);
    if (!old || !node) return false;
    const subFlowId = subFlowIdOf(node);
    const isSubFlowChanged = subFlowId !== undefined && !isSame(findFlow(base, subFlowId), findFlow(side, subFlowId));
    const isChanged = !isSame(withoutIncidental(old), withoutIncidental(node));
    if (!isChanged && !isSubFlowChanged && !used.has(id)) return false;
    const shown = isChanged ? node : 'Keeps the step, and has changed its wires or something that uses it.';
    const values = { base: isChanged ? old : undefined, ours: undefined, theirs: undefined, [keeper]: shown };
    return ask({ path: ['nodes', { key: id, item: node }], values }) === keeper;
  });
}

/** Takes the wires, hooks and sub-flows of the `kept` steps out of the base. They then count as new, and so are kept. */
function baseWithoutDependents(sides: Sides<Workflow>, remover: Side, kept: WorkflowNode[], flowId: FlowId): Workflow {
  const { mcpHooks, subAgentFlows } = sides[remover];
  const { connections } = flowOf(sides[remover], flowId);
  const remaining = new Set([...idsOf(mcpHooks), ...idsOf(subAgentFlows), ...idsOf(connections)]);
  const keptIds = new Set<string | undefined>(idsOf(kept));
  const calledIds = new Set(kept.map(subFlowIdOf));
  const keeperWires = flowOf(sides[otherSide(remover)], flowId).connections;
  const wireIds = new Set(idsOf(keeperWires.filter(({ from, to }) => keptIds.has(from) || keptIds.has(to))));
  const base = editFlow(sides.base, flowId, (flow) => ({
    connections: flow.connections.filter(({ id }) => remaining.has(id) || !wireIds.has(id)),
  }));
  return {
    ...base,
    mcpHooks: base.mcpHooks?.filter(({ id, when }) => remaining.has(id) || !keptIds.has(when.nodeId)),
    subAgentFlows: base.subAgentFlows?.filter(({ id }) => remaining.has(id) || !calledIds.has(id)),
  };
}

/** Both sides removed a step. Asks wherever one put a new step in its place, and the other left the port without a wire. */
function withReplacementsResolved(given: Sides<Workflow>, flowId: FlowId, ask: Ask): Sides<Workflow> {
  const sides = { ...given };
  const base = flowOf(given.base, flowId);
  const hasStep = (side: keyof Sides, id: string): boolean => nodesById(flowOf(given[side], flowId)).has(id);
  const wiresAt = (side: Side, { from, fromPort }: Connection): Connection[] =>
    flowOf(sides[side], flowId).connections.filter((wire) => wire.from === from && wire.fromPort === fromPort);
  for (const wire of base.connections) {
    if (!SIDES.every((side) => hasStep(side, wire.from) && !hasStep(side, wire.to))) continue;
    for (const side of SIDES) {
      const entry = wiresAt(side, wire).find(({ to }) => !hasStep('base', to));
      if (!entry || wiresAt(otherSide(side), wire).length > 0) continue;
      const path = ['connections', { key: wire.id, item: wire }, 'to'];
      const values = { ours: undefined, theirs: undefined, [side]: entry.to };
      if (ask({ path, part: 'new step', values }) !== side) sides[side] = removeWires(sides[side], [entry.id], flowId);
    }
  }
  return sides;
}

function resolveInFlow(given: Sides<Workflow>, flowId: FlowId, ask: Ask): Sides<Workflow> {
  const removed = SIDES.flatMap((side) => idsOf(removedBy(side, given, flowId)));
  if (removed.length === 0) return given;
  const kept = { ours: stepsKeptBy('ours', given, flowId, ask), theirs: stepsKeptBy('theirs', given, flowId, ask) };
  const keptIds = new Set(idsOf([...kept.ours, ...kept.theirs]));
  const gone = removed.filter((id) => !keptIds.has(id));
  const sides = {
    base: withoutSteps(given.base, removed, flowId),
    ours: withoutSteps(given.ours, gone, flowId),
    theirs: withoutSteps(given.theirs, gone, flowId),
  };
  for (const keeper of SIDES) {
    if (kept[keeper].length === 0) continue;
    const remover = otherSide(keeper);
    sides[remover] = withBaseWireIds(sides[remover], sides.base, flowId);
    sides.base = baseWithoutDependents(sides, remover, kept[keeper], flowId);
  }
  return sides;
}

/** Makes each removal in all three versions. A step that is kept is left on its side, where it then counts as new. */
export function withRemovalsResolved(given: Sides<Workflow>, ask: Ask): Sides<Workflow> {
  let sides = given;
  for (const { flowId } of allFlows(given.base)) {
    const isShared = Object.values(sides).every((side) => findFlow(side, flowId));
    if (isShared) sides = resolveInFlow(withReplacementsResolved(sides, flowId, ask), flowId, ask);
  }
  return sides;
}

// Removing a step also changes wires and hooks. So removals are resolved first, and as a whole.
import type { Connection, Flow, FlowId, Workflow } from '../../workflow/document.ts';
import { editFlow } from '../../workflow/edits/flow.ts';
import { removeAndHeal, removeWires, wiresAlwaysTaken } from '../../workflow/edits/wires.ts';
import { allFlows, findFlow, flowOf, nodeOf, nodesById } from '../../workflow/flows.ts';
import type { McpHook } from '../../workflow/hooks.ts';
import { FAILURE_PORT } from '../../workflow/kinds/kind.ts';
import { subFlowIdOf, titleOf, type WorkflowNode } from '../../workflow/node.ts';
import { isSame, type Sides } from '../../workflow/three-way.ts';
import { groupBy, idsOf } from '../../workflow/values.ts';
import { withoutIncidental } from '../fields.ts';
import { type Ask, otherSide, type Side } from './conflict.ts';
import { newlyUsed } from './uses.ts';
import { idFromEnds, withBaseWireIds } from './wire-ids.ts';

const SIDES = ['ours', 'theirs'] as const;

function removedBy(side: Side, sides: Sides<Workflow>, flowId: FlowId): WorkflowNode[] {
  const remaining = nodesById(flowOf(sides[side], flowId));
  return flowOf(sides.base, flowId).nodes.filter(({ id }) => !remaining.has(id));
}

/** The values of a conflict in which the other side has nothing. */
function onlyOn(side: Side, value: unknown): Record<Side, unknown> {
  return { ours: undefined, theirs: undefined, [side]: value };
}

/** The steps among `removed` whose neighbours cannot be joined, such as a decision with several targets. */
function stepsThatLeaveGap(flow: Flow, removed: WorkflowNode[]): Set<string> {
  const wiresBySource = groupBy(flow.connections, ({ from }) => from);
  const removedIds = new Set(idsOf(removed));
  const alwaysTaken = removed.flatMap((node) => wiresAlwaysTaken(node, wiresBySource.get(node.id) ?? [], removedIds));
  const alwaysTakenByTarget = groupBy(alwaysTaken, ({ to }) => to);
  // A removed step leaves no gap if the wires that a run always takes lead from it to a remaining step. So the walk
  // starts at the remaining steps and follows those wires backwards. The loop also visits the steps that it adds.
  const reached = new Set([...alwaysTakenByTarget.keys()].filter((id) => !removedIds.has(id)));
  for (const id of reached) {
    for (const { from } of alwaysTakenByTarget.get(id) ?? []) reached.add(from);
  }
  return new Set(idsOf(removed).filter((id) => !reached.has(id)));
}

/**
 * Removes steps from one version, and joins their neighbours. A step that leaves a gap in the base leaves one here too,
 * even if this version has cut one of its branches. Hooks and sub-flows stay, so that changes to them are still merged.
 */
function withoutSteps(version: keyof Sides, sides: Sides<Workflow>, nodeIds: string[], flowId: FlowId): Workflow {
  const flow = flowOf(sides[version], flowId);
  const presentIds = nodeIds.filter((id) => nodesById(flow).has(id));
  if (presentIds.length === 0) return sides[version];

  const base = flowOf(sides.base, flowId);
  const removedFromBase = nodeIds.map((id) => nodeOf(base, id));
  const gapStepIds = stepsThatLeaveGap(base, removedFromBase);
  // With no wire out of such a step, `removeAndHeal` cannot join its neighbours.
  const wiresToCut = flow.connections.filter(({ from }) => gapStepIds.has(from));
  const withGaps = removeWires(sides[version], idsOf(wiresToCut), flowId);
  const healed = flowOf(removeAndHeal(withGaps, presentIds, flowId), flowId);

  // `removeAndHeal` gives a new wire a random id, but it must have the same id in every version.
  const oldIds = new Set(idsOf(flow.connections));
  const connections = healed.connections.map((wire) =>
    oldIds.has(wire.id) ? wire : { ...wire, id: idFromEnds(wire) },
  );
  return editFlow(sides[version], flowId, () => ({ nodes: healed.nodes, connections }));
}

/**
 * Returns the ids of the steps that the side `keeper` has begun to use, as by a new wire or a variable. `reducedBase`
 * is the base after the keeper's own removals, so a wire that only bridges one of those is not a new use.
 */
function stepsNewlyUsed(keeper: Side, sides: Sides<Workflow>, reducedBase: Workflow, flowId: FlowId): Set<string> {
  const used = newlyUsed(sides[keeper], reducedBase);
  // Such a bridge does count if it touches a step that the other side removed, and whose neighbours cannot be joined.
  const usedWithBridges = newlyUsed(sides[keeper], sides.base);
  const removedByOther = removedBy(otherSide(keeper), sides, flowId);
  for (const id of stepsThatLeaveGap(flowOf(sides.base, flowId), removedByOther)) {
    if (usedWithBridges.has(id)) used.add(id);
  }
  return used;
}

function hasChangedSubFlow(node: WorkflowNode, base: Workflow, side: Workflow): boolean {
  const subFlowId = subFlowIdOf(node);
  return subFlowId !== undefined && !isSame(findFlow(base, subFlowId), findFlow(side, subFlowId));
}

/** Steps that one side removed. The user chose to keep those in `kept`. Those in `undisputed` needed no question. */
interface Removals {
  kept: WorkflowNode[];
  undisputed: WorkflowNode[];
}

/** Shown in place of a step that one side needs, but has not changed. */
const UNCHANGED_BUT_NEEDED = 'Keeps the step, and has changed its wires or something that uses it.';

/** The values to show when asking about a removed step. Returns undefined if `keeper` has no reason to keep it. */
function disputedValues(
  keeper: Side,
  { old, node }: { old: WorkflowNode; node: WorkflowNode },
  isNeeded: boolean,
): (Record<Side, unknown> & { base?: WorkflowNode }) | undefined {
  const isChanged = !isSame(withoutIncidental(old), withoutIncidental(node));
  if (isChanged) return { base: old, ...onlyOn(keeper, node) };
  return isNeeded ? onlyOn(keeper, UNCHANGED_BUT_NEEDED) : undefined;
}

/** Asks about each step that the other side removed and that `keeper` changed or began to use. */
function askAboutRemovals(keeper: Side, sides: Sides<Workflow>, flowId: FlowId, ask: Ask): Removals {
  const removals: Removals = { kept: [], undisputed: [] };
  const removed = removedBy(otherSide(keeper), sides, flowId);
  if (removed.length === 0) return removals;
  const removedByKeeper = removedBy(keeper, sides, flowId);
  const reducedBase = withoutSteps('base', sides, idsOf(removedByKeeper), flowId);
  const used = stepsNewlyUsed(keeper, sides, reducedBase, flowId);
  for (const { id } of removed) {
    const old = nodesById(flowOf(reducedBase, flowId)).get(id);
    const node = nodesById(flowOf(sides[keeper], flowId)).get(id);
    // The keeper removed this step too, so there is nothing to ask.
    if (!old || !node) continue;
    const isNeeded = used.has(id) || hasChangedSubFlow(node, reducedBase, sides[keeper]);
    const values = disputedValues(keeper, { old, node }, isNeeded);
    if (!values) removals.undisputed.push(node);
    else if (ask({ path: ['nodes', { key: id, item: node }], values }) === keeper) removals.kept.push(node);
  }
  return removals;
}

/**
 * `reduced` is the flow `whole` with some steps removed. If that leaves the step `id` with no way in, or no way on,
 * this returns the ids of its former neighbours at that end. A failure wire is no way on for a step that succeeds.
 */
function neighboursAtOpenEnds(id: string, whole: Flow, reduced: Flow): string[] {
  const before = ({ connections }: Flow): string[] => connections.filter(({ to }) => to === id).map(({ from }) => from);
  const after = ({ connections }: Flow): string[] =>
    connections.filter(({ from, fromPort }) => from === id && fromPort !== FAILURE_PORT).map(({ to }) => to);
  const lostBefore = before(reduced).length === 0 ? before(whole) : [];
  const lostAfter = after(reduced).length === 0 ? after(whole) : [];
  return [...lostBefore, ...lostAfter];
}

/**
 * Returns the steps that the user chose to keep, and the removed steps without which those would lose a wire. For
 * example, a step on the failure path of a removed command needs that command. A step that the user chose to remove is
 * never added.
 */
function withNeededNeighbours(
  keeper: Side,
  sides: Sides<Workflow>,
  removals: Removals,
  flowId: FlowId,
  { removedIds, notes }: { removedIds: string[]; notes: string[] },
): WorkflowNode[] {
  const kept = new Set(removals.kept);
  // The loop also visits the steps that it adds.
  for (const step of kept) {
    const keptIds = idsOf([...kept]);
    const goneIds = removedIds.filter((id) => !keptIds.includes(id));
    const reduced = flowOf(withoutSteps(keeper, sides, goneIds, flowId), flowId);
    const neededIds = neighboursAtOpenEnds(step.id, flowOf(sides[keeper], flowId), reduced);
    for (const needed of removals.undisputed.filter((node) => neededIds.includes(node.id) && !kept.has(node))) {
      kept.add(needed);
      notes.push(
        `The step "${titleOf(needed)}" is kept too, because "${titleOf(step)}" would lose its wire without it.`,
      );
    }
  }
  return [...kept];
}

/**
 * Returns the base without the wires, hooks and sub-flows that `remover` deleted along with the `kept` steps. The merge
 * then sees them as added by the other side, and keeps them.
 */
function baseWithoutDependents(sides: Sides<Workflow>, remover: Side, kept: WorkflowNode[], flowId: FlowId): Workflow {
  const { mcpHooks, subAgentFlows } = sides[remover];
  const { connections } = flowOf(sides[remover], flowId);
  const idsInRemover = new Set([...idsOf(mcpHooks), ...idsOf(subAgentFlows), ...idsOf(connections)]);
  const isDeleted = ({ id }: { id: string }): boolean => !idsInRemover.has(id);

  const keptIds = new Set<string | undefined>(idsOf(kept));
  const keeperWires = flowOf(sides[otherSide(remover)], flowId).connections;
  const wiresOfKept = keeperWires.filter(({ from, to }) => keptIds.has(from) || keptIds.has(to));
  const deletedWireIds = new Set(idsOf(wiresOfKept.filter(isDeleted)));
  const subFlowIdsOfKept = new Set(kept.map(subFlowIdOf));
  const isHookDeletedAlong = (hook: McpHook): boolean => keptIds.has(hook.when.nodeId) && isDeleted(hook);
  const isSubFlowDeletedAlong = (flow: { id: string }): boolean => subFlowIdsOfKept.has(flow.id) && isDeleted(flow);

  const base = editFlow(sides.base, flowId, (flow) => ({
    connections: flow.connections.filter(({ id }) => !deletedWireIds.has(id)),
  }));
  return {
    ...base,
    mcpHooks: base.mcpHooks?.filter((hook) => !isHookDeletedAlong(hook)),
    subAgentFlows: base.subAgentFlows?.filter((flow) => !isSubFlowDeletedAlong(flow)),
  };
}

function hasStep(workflow: Workflow, id: string, flowId: FlowId): boolean {
  return nodesById(flowOf(workflow, flowId)).has(id);
}

/** The wires of the base whose source both sides kept, and whose target both removed. */
function wiresThatLostTarget(sides: Sides<Workflow>, flowId: FlowId): Connection[] {
  return flowOf(sides.base, flowId).connections.filter(({ from, to }) =>
    SIDES.every((side) => hasStep(sides[side], from, flowId) && !hasStep(sides[side], to, flowId)),
  );
}

/** The wire from the port of `oldWire` to a new step, if `side` has one and the other side has no wire at that port. */
function replacementOn(
  side: Side,
  oldWire: Connection,
  sides: Sides<Workflow>,
  flowId: FlowId,
): Connection | undefined {
  const isAtPort = ({ from, fromPort }: Connection): boolean => from === oldWire.from && fromPort === oldWire.fromPort;
  if (flowOf(sides[otherSide(side)], flowId).connections.some(isAtPort)) return undefined;
  const wiresAtPort = flowOf(sides[side], flowId).connections.filter(isAtPort);
  return wiresAtPort.find(({ to }) => !hasStep(sides.base, to, flowId));
}

/** Where both sides removed a wire's target and only one wired a new step in its place, asks whether to keep that wire. */
function withReplacementsResolved(given: Sides<Workflow>, flowId: FlowId, ask: Ask): Sides<Workflow> {
  const sides = { ...given };
  for (const wire of wiresThatLostTarget(given, flowId)) {
    for (const side of SIDES) {
      const replacement = replacementOn(side, wire, sides, flowId);
      if (!replacement) continue;
      const path = ['connections', { key: wire.id, item: wire }, 'to'];
      const resolution = ask({ path, part: 'new step', values: onlyOn(side, replacement.to) });
      if (resolution !== side) sides[side] = removeWires(sides[side], [replacement.id], flowId);
    }
  }
  return sides;
}

/** Decides which of a flow's removed steps are kept, and takes the others out of all three versions. */
function resolveInFlow(given: Sides<Workflow>, flowId: FlowId, ask: Ask, notes: string[]): Sides<Workflow> {
  const removedIds = SIDES.flatMap((side) => idsOf(removedBy(side, given, flowId)));
  if (removedIds.length === 0) return given;
  function stepsKeptBy(keeper: Side): WorkflowNode[] {
    const removals = askAboutRemovals(keeper, given, flowId, ask);
    return withNeededNeighbours(keeper, given, removals, flowId, { removedIds, notes });
  }
  const kept = { ours: stepsKeptBy('ours'), theirs: stepsKeptBy('theirs') };
  const keptIds = new Set(idsOf([...kept.ours, ...kept.theirs]));
  const goneIds = removedIds.filter((id) => !keptIds.has(id));
  const sides = {
    // The base loses the kept steps too. The merge then sees each as added by its keeper, and keeps it.
    base: withoutSteps('base', given, removedIds, flowId),
    ours: withoutSteps('ours', given, goneIds, flowId),
    theirs: withoutSteps('theirs', given, goneIds, flowId),
  };
  for (const keeper of SIDES) {
    if (kept[keeper].length === 0) continue;
    const remover = otherSide(keeper);
    // The remover and the base may both have a wire past a kept step. With one id, the merge sees them as one wire.
    sides[remover] = withBaseWireIds(sides[remover], sides.base, flowId);
    sides.base = baseWithoutDependents(sides, remover, kept[keeper], flowId);
  }
  return sides;
}

/** Makes each removal in all three versions. A step that is kept is left on its side, where it then counts as new. */
export function withRemovalsResolved(given: Sides<Workflow>, ask: Ask, notes: string[]): Sides<Workflow> {
  let sides = given;
  for (const { flowId } of allFlows(given.base)) {
    const isInAllVersions = Object.values(sides).every((side) => findFlow(side, flowId));
    // A side has removed this whole sub-flow, so there are no single steps to decide about.
    if (!isInAllVersions) continue;
    sides = resolveInFlow(withReplacementsResolved(sides, flowId, ask), flowId, ask, notes);
  }
  return sides;
}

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
function stepsWithUnjoinableNeighbours(flow: Flow, removed: WorkflowNode[]): Set<string> {
  const wiresBySource = groupBy(flow.connections, ({ from }) => from);
  const removedIds = new Set(idsOf(removed));
  const alwaysTaken = removed.flatMap((node) => wiresAlwaysTaken(node, wiresBySource.get(node.id) ?? [], removedIds));
  const alwaysTakenByTarget = groupBy(alwaysTaken, ({ to }) => to);
  // They can be joined if the wires that a run always takes lead from the removed step to a remaining one. So the walk
  // starts at the remaining steps and follows those wires backwards. The loop also visits the steps that it adds.
  const reached = new Set([...alwaysTakenByTarget.keys()].filter((id) => !removedIds.has(id)));
  for (const id of reached) {
    for (const { from } of alwaysTakenByTarget.get(id) ?? []) reached.add(from);
  }
  return new Set(idsOf(removed).filter((id) => !reached.has(id)));
}

/** Gives each wire that is not among `oldWires` an id that is the same in every version, in place of its random one. */
function withStableIdsForNewWires(wires: Connection[], oldWires: Connection[]): Connection[] {
  const oldIds = new Set(idsOf(oldWires));
  return wires.map((wire) => (oldIds.has(wire.id) ? wire : { ...wire, id: idFromEnds(wire) }));
}

/**
 * Removes steps from one version. Removing B from A → B → C draws A → C, but only if it would in the base too, so that
 * all versions get the same wires. Hooks and sub-flows stay, and are merged later.
 */
function withoutSteps(version: keyof Sides, sides: Sides<Workflow>, nodeIds: string[], flowId: FlowId): Workflow {
  const flow = flowOf(sides[version], flowId);
  const presentIds = nodeIds.filter((id) => nodesById(flow).has(id));
  if (presentIds.length === 0) return sides[version];

  const base = flowOf(sides.base, flowId);
  const removedFromBase = nodeIds.map((id) => nodeOf(base, id));
  const notJoinedInBase = stepsWithUnjoinableNeighbours(base, removedFromBase);
  // Without B → C, nothing draws A → C.
  const wiresToCut = flow.connections.filter(({ from }) => notJoinedInBase.has(from));
  const withWiresCut = removeWires(sides[version], idsOf(wiresToCut), flowId);
  const healed = flowOf(removeAndHeal(withWiresCut, presentIds, flowId), flowId);
  const connections = withStableIdsForNewWires(healed.connections, flow.connections);
  return editFlow(sides[version], flowId, () => ({ nodes: healed.nodes, connections }));
}

/**
 * The ids of what `side` has begun to use, such as by a wire or a variable. `reducedBase` is the base without the steps
 * that `side` removed.
 */
function idsNewlyUsedBy(side: Side, sides: Sides<Workflow>, reducedBase: Workflow, flowId: FlowId): Set<string> {
  // Removing B from A → B → C draws A → C. The reduced base has that wire too, so it is no new use of C.
  const usedIds = newlyUsed(sides[side], reducedBase);
  // But if the other side removed C, and C's neighbours cannot be joined, A would lose its wire. Then it is a new use.
  const removedByOther = removedBy(otherSide(side), sides, flowId);
  const unjoinableIds = stepsWithUnjoinableNeighbours(flowOf(sides.base, flowId), removedByOther);
  for (const id of newlyUsed(sides[side], sides.base)) {
    if (unjoinableIds.has(id)) usedIds.add(id);
  }
  return usedIds;
}

function hasChangedSubFlow(node: WorkflowNode, base: Workflow, side: Workflow): boolean {
  const subFlowId = subFlowIdOf(node);
  return subFlowId !== undefined && !isSame(findFlow(base, subFlowId), findFlow(side, subFlowId));
}

/** A step that one side removed, and what the side that still has it did with it. */
interface RemovedStep {
  inBase: WorkflowNode;
  node: WorkflowNode;
  isChanged: boolean;
  /** That side has begun to use the step, or has changed its sub-flow. */
  isNeeded: boolean;
}

/** The steps that `side` still has, and that the other side removed. */
function stepsRemovedOnlyByOther(side: Side, sides: Sides<Workflow>, flowId: FlowId): RemovedStep[] {
  const removedByOther = removedBy(otherSide(side), sides, flowId);
  if (removedByOther.length === 0) return [];
  // The base gets the removals of `side` too, so that their effects on other steps do not count as changes.
  const reducedBase = withoutSteps('base', sides, idsOf(removedBy(side, sides, flowId)), flowId);
  const usedIds = idsNewlyUsedBy(side, sides, reducedBase, flowId);
  return removedByOther.flatMap(({ id }) => {
    const inBase = nodesById(flowOf(reducedBase, flowId)).get(id);
    const node = nodesById(flowOf(sides[side], flowId)).get(id);
    if (!inBase || !node) return [];
    const isChanged = !isSame(withoutIncidental(inBase), withoutIncidental(node));
    const isNeeded = usedIds.has(id) || hasChangedSubFlow(node, reducedBase, sides[side]);
    return { inBase, node, isChanged, isNeeded };
  });
}

const isRemovalInConflict = ({ isChanged, isNeeded }: RemovedStep): boolean => isChanged || isNeeded;

/** Asks the user whether to keep a step that only `side` still has. */
function askWhetherToKeep({ inBase, node, isChanged }: RemovedStep, side: Side, ask: Ask): boolean {
  // An unchanged step has no difference to show, so the user is shown a sentence in its place.
  const values = isChanged
    ? { base: inBase, ...onlyOn(side, node) }
    : onlyOn(side, 'Keeps the step, and has changed its wires or something that uses it.');
  return ask({ path: ['nodes', { key: node.id, item: node }], values }) === side;
}

/**
 * If removing `removedIds` from `side` leaves the step `id` with no way in, or no way out, this returns the ids of its
 * former neighbours at that end. A failure wire is no way out for a step that succeeds.
 */
function neighboursNeededBy(
  id: string,
  side: Side,
  sides: Sides<Workflow>,
  removedIds: string[],
  flowId: FlowId,
): string[] {
  const whole = flowOf(sides[side], flowId);
  const reduced = flowOf(withoutSteps(side, sides, removedIds, flowId), flowId);
  const before = ({ connections }: Flow): string[] => connections.filter(({ to }) => to === id).map(({ from }) => from);
  const after = ({ connections }: Flow): string[] =>
    connections.filter(({ from, fromPort }) => from === id && fromPort !== FAILURE_PORT).map(({ to }) => to);
  const lostBefore = before(reduced).length === 0 ? before(whole) : [];
  const lostAfter = after(reduced).length === 0 ? after(whole) : [];
  return [...lostBefore, ...lostAfter];
}

const removedByEither = (sides: Sides<Workflow>, flowId: FlowId): string[] =>
  SIDES.flatMap((side) => idsOf(removedBy(side, sides, flowId)));

function idsExcept(ids: string[], steps: Iterable<WorkflowNode>): string[] {
  const excepted = new Set(idsOf([...steps]));
  return ids.filter((id) => !excepted.has(id));
}

/**
 * Returns the steps of `side` that stay although the other side removed them: those that the user chose to keep, and
 * those without which a kept step would lose a wire. For example, a step on the failure path of a removed command needs
 * that command. A step that the user chose to remove never stays.
 */
function stepsKeptOn(side: Side, sides: Sides<Workflow>, flowId: FlowId, ask: Ask, notes: string[]): WorkflowNode[] {
  const removedSteps = stepsRemovedOnlyByOther(side, sides, flowId);
  const keptByUser = removedSteps.filter(isRemovalInConflict).filter((step) => askWhetherToKeep(step, side, ask));
  const notAskedAbout = removedSteps.filter((step) => !isRemovalInConflict(step)).map(({ node }) => node);
  const removedIds = removedByEither(sides, flowId);
  const kept = new Set(keptByUser.map(({ node }) => node));
  // The loop also visits the steps that it adds.
  for (const step of kept) {
    const neededIds = neighboursNeededBy(step.id, side, sides, idsExcept(removedIds, kept), flowId);
    for (const needed of notAskedAbout.filter((node) => neededIds.includes(node.id) && !kept.has(node))) {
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
function baseWithoutDeletedAlong(
  sides: Sides<Workflow>,
  remover: Side,
  kept: WorkflowNode[],
  flowId: FlowId,
): Workflow {
  const { mcpHooks, subAgentFlows } = sides[remover];
  const { connections } = flowOf(sides[remover], flowId);
  const idsInRemover = new Set([...idsOf(mcpHooks), ...idsOf(subAgentFlows), ...idsOf(connections)]);
  const isDeleted = ({ id }: { id: string }): boolean => !idsInRemover.has(id);

  const keptIds = new Set<string | undefined>(idsOf(kept));
  const otherSideWires = flowOf(sides[otherSide(remover)], flowId).connections;
  const wiresOfKept = otherSideWires.filter(({ from, to }) => keptIds.has(from) || keptIds.has(to));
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
function wireToNewStepOn(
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
function withWiresToNewStepsChosen(given: Sides<Workflow>, flowId: FlowId, ask: Ask): Sides<Workflow> {
  const sides = { ...given };
  for (const wire of wiresThatLostTarget(given, flowId)) {
    for (const side of SIDES) {
      const newWire = wireToNewStepOn(side, wire, sides, flowId);
      if (!newWire) continue;
      const path = ['connections', { key: wire.id, item: wire }, 'to'];
      const resolution = ask({ path, part: 'new step', values: onlyOn(side, newWire.to) });
      if (resolution !== side) sides[side] = removeWires(sides[side], [newWire.id], flowId);
    }
  }
  return sides;
}

/**
 * Makes the wires, hooks and sub-flows of the `kept` steps count as added by the side that still has them, so that the
 * merge keeps them. In `reduced`, those steps are already gone from the base, as they are from `remover`.
 */
function withPartsOfKeptStepsAsAdded(
  reduced: Sides<Workflow>,
  remover: Side,
  kept: WorkflowNode[],
  flowId: FlowId,
): Sides<Workflow> {
  if (kept.length === 0) return reduced;
  // Taking B out of A → B → C drew A → C in both the base and the remover, under different ids. With the base's id, the
  // remover's wire counts as unchanged, so the other side's wires through B replace it.
  const sides = { ...reduced, [remover]: withBaseWireIds(reduced[remover], reduced.base, flowId) };
  return { ...sides, base: baseWithoutDeletedAlong(sides, remover, kept, flowId) };
}

/** Decides which of a flow's removed steps are kept, and takes the others out of all three versions. */
function resolveInFlow(given: Sides<Workflow>, flowId: FlowId, ask: Ask, notes: string[]): Sides<Workflow> {
  const removedIds = removedByEither(given, flowId);
  if (removedIds.length === 0) return given;
  const keptOnOurs = stepsKeptOn('ours', given, flowId, ask, notes);
  const keptOnTheirs = stepsKeptOn('theirs', given, flowId, ask, notes);
  const removedForGood = idsExcept(removedIds, [...keptOnOurs, ...keptOnTheirs]);
  const reduced = {
    // The base loses the kept steps too. The merge then sees each as added by the side that has it, and keeps it.
    base: withoutSteps('base', given, removedIds, flowId),
    ours: withoutSteps('ours', given, removedForGood, flowId),
    theirs: withoutSteps('theirs', given, removedForGood, flowId),
  };
  const withOursRestored = withPartsOfKeptStepsAsAdded(reduced, 'theirs', keptOnOurs, flowId);
  return withPartsOfKeptStepsAsAdded(withOursRestored, 'ours', keptOnTheirs, flowId);
}

/** Returns the three versions with every removal of a step settled, so that the rest of the merge meets none. */
export function withRemovalsResolved(given: Sides<Workflow>, ask: Ask, notes: string[]): Sides<Workflow> {
  let sides = given;
  for (const { flowId } of allFlows(given.base)) {
    const isInAllVersions = Object.values(sides).every((side) => findFlow(side, flowId));
    // A side has removed this whole sub-flow, so there are no single steps to decide about.
    if (!isInAllVersions) continue;
    sides = resolveInFlow(withWiresToNewStepsChosen(sides, flowId, ask), flowId, ask, notes);
  }
  return sides;
}

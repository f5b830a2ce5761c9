// Both sides put steps on the same wire. The user keeps those of one side, or both in a row.
// Or one side did, and the other led that wire elsewhere. The steps stay, and the user chooses where they lead.
import type { Connection, Flow, FlowId, Workflow } from '../../workflow/document.ts';
import { editFlow } from '../../workflow/edits/flow.ts';
import { removeAndHeal } from '../../workflow/edits/wires.ts';
import { allFlows, findFlow, flowOf, nodeOf, nodesById } from '../../workflow/flows.ts';
import { kindOf, titleOf } from '../../workflow/node.ts';
import type { Sides } from '../../workflow/three-way.ts';
import { excerpt, groupBy, patched } from '../../workflow/values.ts';
import { type Ask, keepsBoth, leadingSide, otherSide, type Resolution, type Side } from './conflict.ts';
import { idFromEnds, portKeyOf } from './wire-ids.ts';

/** The new steps that one side has between the ends of a wire, with the wires into and out of them. */
interface Insertion {
  wireIn: Connection;
  stepIds: Set<string>;
  wiresOut: Connection[];
}

const GIST_LENGTH = 160;

/** One side's flow, prepared for finding its insertions. */
interface SideIndex {
  wiresByStep: Map<string, Connection[]>;
  /** The wires by `portKeyOf`. */
  wiresByPort: Map<string, Connection[]>;
  /** Whether only this side has the step. */
  isNew(stepId: string): boolean;
}

function indexSide(side: Side, flows: Sides<Flow>): SideIndex {
  const own = nodesById(flows[side]);
  const base = nodesById(flows.base);
  const other = nodesById(flows[otherSide(side)]);
  return {
    wiresByStep: groupBy(flows[side].connections, ({ from }) => from),
    wiresByPort: groupBy(flows[side].connections, portKeyOf),
    isNew: (id) => own.has(id) && !base.has(id) && !other.has(id),
  };
}

/** The wire that a side has in place of the base's. If the port has several, the id decides. */
function counterpartOf(wire: Connection, { wiresByPort }: SideIndex): Connection | undefined {
  const samePort = wiresByPort.get(portKeyOf(wire)) ?? [];
  return samePort.length === 1 ? samePort[0] : samePort.find(({ id }) => id === wire.id);
}

/** Follows a side's new steps from the start of a wire of the base. They are an insertion if they rejoin its target. */
function findInsertion(wire: Connection, side: SideIndex): Insertion | undefined {
  const wireIn = counterpartOf(wire, side);
  if (!wireIn || !side.isNew(wireIn.to)) return undefined;
  const stepIds = new Set([wireIn.to]);
  const wiresOut: Connection[] = [];
  // The loop also visits the steps that it adds.
  for (const id of stepIds) {
    for (const next of side.wiresByStep.get(id) ?? []) {
      if (next.to === wire.to) wiresOut.push(next);
      else if (side.isNew(next.to)) stepIds.add(next.to);
    }
  }
  return wiresOut.length > 0 ? { wireIn, stepIds, wiresOut } : undefined;
}

function describeInsertion({ stepIds }: Insertion, flow: Flow): string {
  const lines = [...stepIds].map((id) => {
    const node = nodeOf(flow, id);
    const gist = excerpt(kindOf(node).gist?.(node.data) ?? '', GIST_LENGTH);
    return gist ? `${titleOf(node)}: ${gist}` : titleOf(node);
  });
  return lines.join('\n');
}

/**
 * Leads a side past its inserted steps, by putting `restored` in place of the wire into them. The wires that leave
 * those steps get new ids, because one of them may have the id of the restored wire.
 */
function withWireInReplaced(
  side: Workflow,
  { wireIn, stepIds }: Insertion,
  restored: Connection,
  flowId: FlowId,
): Workflow {
  return editFlow(side, flowId, ({ connections }) => ({
    connections: connections.map((wire) => {
      if (wire.id === wireIn.id) return restored;
      return stepIds.has(wire.from) ? { ...wire, id: idFromEnds(wire) } : wire;
    }),
  }));
}

function withExitsPatched(
  side: Workflow,
  { wiresOut }: Insertion,
  patch: Partial<Connection>,
  flowId: FlowId,
): Workflow {
  const exitIds = new Set(wiresOut.map(({ id }) => id));
  return editFlow(side, flowId, ({ connections }) => ({
    connections: connections.map((wire) => (exitIds.has(wire.id) ? patched(wire, patch) : wire)),
  }));
}

/**
 * Leads the exits of the first insertion to the start of the second. If the second's exits have a loop limit, the
 * first's limit is removed, because a limit belongs only on the last wire of a loop.
 */
function withInsertionsChained(side: Workflow, first: Insertion, second: Insertion, flowId: FlowId): Workflow {
  const patch: Partial<Connection> = { to: second.wireIn.to };
  if (second.wiresOut.some(({ maxIterations }) => maxIterations)) patch.maxIterations = undefined;
  return withExitsPatched(side, first, patch, flowId);
}

/** The wire that a side has in place of `wire`: the only one from the same port, if it leads to another step. */
function redirectionOf(wire: Connection, side: Flow): Connection | undefined {
  const samePort = side.connections.filter(({ from, fromPort }) => from === wire.from && fromPort === wire.fromPort);
  // Among several wires, the ends do not show which one replaces `wire`.
  if (samePort.length > 1) return undefined;
  return samePort.find(({ to }) => to !== wire.to);
}

/** Puts the base's `wire` back in place of `redirection`. If another wire has taken its id, that one gets a new id. */
function withRedirectionUndone(side: Workflow, redirection: Connection, wire: Connection, flowId: FlowId): Workflow {
  return editFlow(side, flowId, ({ connections }) => ({
    connections: connections.map((each) => {
      if (each.id === redirection.id) return wire;
      return each.id === wire.id ? { ...each, id: idFromEnds(each) } : each;
    }),
  }));
}

/** One side put steps on `wire`. If the other led it elsewhere, asks which target those steps lead to. */
function withTargetChosen(
  given: Sides<Workflow>,
  { inserter, insertion, wire }: { inserter: Side; insertion: Insertion; wire: Connection },
  flowId: FlowId,
  ask: Ask,
): Sides<Workflow> {
  const redirector = otherSide(inserter);
  const redirection = redirectionOf(wire, flowOf(given[redirector], flowId));
  if (!redirection) return given;
  const hasOldTarget = nodesById(flowOf(given[redirector], flowId)).has(wire.to);
  // The other side removed the old target, so its wire only bridges that removal. There is nothing to ask.
  if (!hasOldTarget) return given;
  const resolution = ask({
    path: ['connections', { key: wire.id, item: wire }, 'to'],
    part: 'after the new steps',
    values: { ours: wire.to, theirs: wire.to, [redirector]: redirection.to },
  });
  const sides = { ...given };
  if (resolution === redirector) {
    const { to, maxIterations } = redirection;
    // The new steps keep the loop limit that the inserting side gave their exits, unless the other side changed it.
    const isLimitChanged = maxIterations !== wire.maxIterations;
    const patch = isLimitChanged ? { to, maxIterations } : { to };
    sides[inserter] = withExitsPatched(given[inserter], insertion, patch, flowId);
  }
  // From here on, only the inserting side changes this wire.
  sides[redirector] = withRedirectionUndone(given[redirector], redirection, wire, flowId);
  return sides;
}

/** The base's `wire` with the changes that the inserting side made to it, such as a limit, but with its old target. */
function wireToOldTarget(wire: Connection, { wireIn: wireToNewSteps }: Insertion): Connection {
  const wasRedrawn = wireToNewSteps.id !== wire.id;
  return wasRedrawn ? wire : { ...wireToNewSteps, to: wire.to };
}

/** Both sides put steps on `wire`. Keeps those of one side, or puts them in a row. */
function withStepsChosen(
  given: Sides<Workflow>,
  { insertions, wire }: { insertions: Record<Side, Insertion>; wire: Connection },
  flowId: FlowId,
  resolution: Resolution,
): Sides<Workflow> {
  const sides = { ...given };
  const first = leadingSide(resolution);
  const second = otherSide(first);
  const secondSteps = insertions[second];
  if (keepsBoth(resolution)) {
    sides[first] = withInsertionsChained(given[first], insertions[first], secondSteps, flowId);
    // The first side now leads into the second's steps. The second points `wire` back at its old target, or the two
    // would conflict. It keeps its other changes to that wire, such as a limit.
    const wireWithOtherChanges = wireToOldTarget(wire, secondSteps);
    sides[second] = withWireInReplaced(given[second], secondSteps, wireWithOtherChanges, flowId);
  } else {
    const rewired = withWireInReplaced(given[second], secondSteps, wire, flowId);
    // The steps that are not chosen may lie on other wires too, so their neighbours there are joined.
    sides[second] = removeAndHeal(rewired, secondSteps.stepIds, flowId);
  }
  return sides;
}

/** Resolves the insertions on each wire of one flow of the base. `flows` is that flow in the three versions. */
function resolveInFlow(given: Sides<Workflow>, flowId: FlowId, flows: Sides<Flow>, ask: Ask): Sides<Workflow> {
  let sides = given;
  const resolvedStepIds = new Set<string>();

  function resolveBoth(wire: Connection, ours: Insertion, theirs: Insertion): void {
    // Steps that lie on several wires are asked about once. Their other wires are merged like any other.
    const stepIds = [...ours.stepIds, ...theirs.stepIds];
    if (stepIds.some((id) => resolvedStepIds.has(id))) return;
    for (const id of stepIds) resolvedStepIds.add(id);
    const resolution = ask({
      path: ['connections', { key: wire.id, item: wire }],
      part: 'new steps',
      values: { ours: describeInsertion(ours, flows.ours), theirs: describeInsertion(theirs, flows.theirs) },
      canKeepBoth: true,
    });
    sides = withStepsChosen(sides, { insertions: { ours, theirs }, wire }, flowId, resolution);
  }

  const ourIndex = indexSide('ours', flows);
  const theirIndex = indexSide('theirs', flows);
  for (const wire of flows.base.connections) {
    const ours = findInsertion(wire, ourIndex);
    const theirs = findInsertion(wire, theirIndex);
    if (ours && theirs) resolveBoth(wire, ours, theirs);
    else if (ours) sides = withTargetChosen(sides, { inserter: 'ours', insertion: ours, wire }, flowId, ask);
    else if (theirs) sides = withTargetChosen(sides, { inserter: 'theirs', insertion: theirs, wire }, flowId, ask);
  }
  return sides;
}

/**
 * Asks about each wire on which one side inserted steps, if the other side inserted steps too or redirected it. It then
 * rewires the sides so that only one of them changes that wire, and the later merge finds no conflict there.
 */
export function withInsertionsResolved(given: Sides<Workflow>, ask: Ask): Sides<Workflow> {
  let sides = given;
  for (const { flowId, flow: base } of allFlows(given.base)) {
    const ours = findFlow(sides.ours, flowId);
    const theirs = findFlow(sides.theirs, flowId);
    if (ours && theirs) sides = resolveInFlow(sides, flowId, { base, ours, theirs }, ask);
  }
  return sides;
}

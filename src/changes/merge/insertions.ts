// Both sides put steps on the same wire. The user keeps those of one side, or both in a row.
// Or one side did, and the other led that wire elsewhere. The steps stay, and the user chooses where they lead.
import type { Connection, Flow, FlowId, Workflow } from '../../workflow/document.ts';
import { editFlow } from '../../workflow/edits/flow.ts';
import { removeAndHeal } from '../../workflow/edits/wires.ts';
import { allFlows, findFlow, flowOf, nodeOf, nodesById } from '../../workflow/flows.ts';
import { kindOf, titleOf } from '../../workflow/node.ts';
import type { Sides } from '../../workflow/three-way.ts';
import { excerpt, groupBy, patched } from '../../workflow/values.ts';
import { type Ask, keepsBoth, leadingSide, otherSide, type Side } from './conflict.ts';
import { idFromEnds } from './wire-ids.ts';

/** The new steps that one side has between the ends of a wire, with the wires into and out of them. */
interface Insertion {
  entry: Connection;
  stepIds: Set<string>;
  exits: Connection[];
}

const GIST_LENGTH = 160;

function insertionFinder(side: Side, flows: Sides<Flow>): (wire: Connection) => Insertion | undefined {
  const leaving = groupBy(flows[side].connections, ({ from }) => from);
  const isNew = (id: string): boolean =>
    nodesById(flows[side]).has(id) && !nodesById(flows.base).has(id) && !nodesById(flows[otherSide(side)]).has(id);
  return (wire) => {
    const fromPort = (leaving.get(wire.from) ?? []).filter(({ fromPort }) => fromPort === wire.fromPort);
    const entry = fromPort.length === 1 ? fromPort[0] : fromPort.find(({ id }) => id === wire.id);
    if (!entry || !isNew(entry.to)) return undefined;
    // Follows the new steps, and collects the wires that rejoin the wire's target.
    const stepIds = new Set([entry.to]);
    const exits: Connection[] = [];
    for (const id of stepIds) {
      for (const next of leaving.get(id) ?? []) {
        if (next.to === wire.to) exits.push(next);
        else if (isNew(next.to)) stepIds.add(next.to);
      }
    }
    return exits.length > 0 ? { entry, stepIds, exits } : undefined;
  };
}

function describe({ stepIds }: Insertion, flow: Flow): string {
  const lines = [...stepIds].map((id) => {
    const node = nodeOf(flow, id);
    const gist = excerpt(kindOf(node).gist?.(node.data) ?? '', GIST_LENGTH);
    return gist ? `${titleOf(node)}: ${gist}` : titleOf(node);
  });
  return lines.join('\n');
}

/** Puts `restored` in place of the insertion's entry. Its other wires get new ids, since they may have taken over old ones. */
function bypassed(side: Workflow, { entry, stepIds }: Insertion, restored: Connection, flowId: FlowId): Workflow {
  return editFlow(side, flowId, ({ connections }) => ({
    connections: connections.map((wire) => {
      if (wire.id === entry.id) return restored;
      return stepIds.has(wire.from) ? { ...wire, id: idFromEnds(wire) } : wire;
    }),
  }));
}

/** Leads the first insertion into the second. A loop's limit belongs on the last wire only. */
function leadingInto(side: Workflow, first: Insertion, second: Insertion, flowId: FlowId): Workflow {
  const exitIds = new Set(first.exits.map(({ id }) => id));
  const hasLimit = second.exits.some(({ maxIterations }) => maxIterations);
  const patch = { to: second.entry.to, ...(hasLimit && { maxIterations: undefined }) };
  return editFlow(side, flowId, ({ connections }) => ({
    connections: connections.map((wire) => (exitIds.has(wire.id) ? patched(wire, patch) : wire)),
  }));
}

/** The wire that a side has in place of `wire`, if it leaves the same port for another step. */
function redirectionOf(wire: Connection, side: Flow): Connection | undefined {
  const [only, another] = side.connections.filter(
    ({ from, fromPort }) => from === wire.from && fromPort === wire.fromPort,
  );
  return only && !another && only.to !== wire.to ? only : undefined;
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
  if (!redirection || !nodesById(flowOf(given[redirector], flowId)).has(wire.to)) return given;
  const resolution = ask({
    path: ['connections', { key: wire.id, item: wire }, 'to'],
    part: 'after the new steps',
    values: { ours: wire.to, theirs: wire.to, [redirector]: redirection.to },
  });
  const { to, maxIterations } = redirection;
  const newEnd = maxIterations === wire.maxIterations ? { to } : { to, maxIterations };
  const patch = resolution === redirector ? newEnd : {};
  const exitIds = new Set(insertion.exits.map(({ id }) => id));
  const sides = { ...given };
  sides[inserter] = editFlow(given[inserter], flowId, ({ connections }) => ({
    connections: connections.map((each) => (exitIds.has(each.id) ? patched(each, patch) : each)),
  }));
  sides[redirector] = editFlow(given[redirector], flowId, ({ connections }) => ({
    connections: connections.map((each) => {
      if (each.id === redirection.id) return wire;
      return each.id === wire.id ? { ...each, id: idFromEnds(each) } : each;
    }),
  }));
  return sides;
}

function resolveInFlow(given: Sides<Workflow>, flowId: FlowId, flows: Sides<Flow>, ask: Ask): Sides<Workflow> {
  let sides = { ...given };
  const findOurs = insertionFinder('ours', flows);
  const findTheirs = insertionFinder('theirs', flows);
  const resolved = new Set<string>();
  for (const wire of flows.base.connections) {
    const ours = findOurs(wire);
    const theirs = findTheirs(wire);
    if (ours && !theirs) sides = withTargetChosen(sides, { inserter: 'ours', insertion: ours, wire }, flowId, ask);
    if (theirs && !ours) sides = withTargetChosen(sides, { inserter: 'theirs', insertion: theirs, wire }, flowId, ask);
    if (!ours || !theirs) continue;
    // Steps that lie on several wires are asked about once. Their other wires are merged like any other.
    const stepIds = [...ours.stepIds, ...theirs.stepIds];
    if (stepIds.some((id) => resolved.has(id))) continue;
    for (const id of stepIds) resolved.add(id);

    const resolution = ask({
      path: ['connections', { key: wire.id, item: wire }],
      part: 'new steps',
      values: { ours: describe(ours, flows.ours), theirs: describe(theirs, flows.theirs) },
      canKeepBoth: true,
    });
    const insertions = { ours, theirs };
    const first = leadingSide(resolution);
    const second = otherSide(first);
    if (keepsBoth(resolution)) {
      const { entry } = insertions[second];
      const restored = entry.id === wire.id ? { ...entry, to: wire.to } : wire;
      sides[first] = leadingInto(sides[first], insertions[first], insertions[second], flowId);
      sides[second] = bypassed(sides[second], insertions[second], restored, flowId);
    } else {
      const rewired = bypassed(sides[second], insertions[second], wire, flowId);
      // The steps that are not chosen may lie on other wires too, which must still lead on.
      sides[second] = removeAndHeal(rewired, insertions[second].stepIds, flowId);
    }
  }
  return sides;
}

/** Rewires the two sides so that only one of them still changes each such wire. */
export function withInsertionsResolved(given: Sides<Workflow>, ask: Ask): Sides<Workflow> {
  let sides = given;
  for (const { flowId, flow: base } of allFlows(given.base)) {
    const ours = findFlow(sides.ours, flowId);
    const theirs = findFlow(sides.theirs, flowId);
    if (ours && theirs) sides = resolveInFlow(sides, flowId, { base, ours, theirs }, ask);
  }
  return sides;
}

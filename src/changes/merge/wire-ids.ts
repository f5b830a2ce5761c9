import type { Connection, Flow, FlowId, Workflow } from '../../workflow/document.ts';
import { editFlow } from '../../workflow/edits/flow.ts';
import { allFlows, findFlow, flowOf } from '../../workflow/flows.ts';
import type { Versions } from './conflict.ts';

/**
 * An id for a wire that the merge draws. It is made from the wire's ends, so the wire has the same id in every version.
 */
export const idFromEnds = ({ from, fromPort, to }: Connection): string => `wire-${from}-${fromPort}-${to}`;

/**
 * Where a side drew a wire that the base also has under another id, that wire gets the base's id, unless the side
 * already uses that id.
 */
export function withBaseWireIds(side: Workflow, base: Workflow, flowId: FlowId): Workflow {
  const baseWires = flowOf(base, flowId).connections;
  const baseIds = new Set(baseWires.map(({ id }) => id));
  const baseIdsByEnds = new Map(baseWires.map((wire) => [idFromEnds(wire), wire.id]));
  const sideWires = flowOf(side, flowId).connections;
  const takenIds = new Set(sideWires.map(({ id }) => id));
  const connections = sideWires.map((wire) => {
    const isDrawnBySide = !baseIds.has(wire.id);
    if (!isDrawnBySide) return wire;
    const baseId = baseIdsByEnds.get(idFromEnds(wire));
    if (baseId === undefined || takenIds.has(baseId)) return wire;
    takenIds.add(baseId);
    return { ...wire, id: baseId };
  });
  return editFlow(side, flowId, () => ({ connections }));
}

const wiresById = (flow: Flow | undefined): Map<string, Connection> =>
  new Map(flow?.connections.map((wire) => [wire.id, wire]));

const hasSameStart = (one: Connection, other: Connection | undefined): boolean =>
  one.from === other?.from && one.fromPort === other.fromPort;

/**
 * Whether this side uses a wire's id for another wire than the other side does. `inOther` and `inBase` are the wires
 * with that id in the other side and in the base.
 */
function hasClashingId(wire: Connection, inOther: Connection | undefined, inBase: Connection | undefined): boolean {
  if (!inOther || hasSameStart(wire, inOther)) return false;
  // Both sides drew a new wire with this id, and the two start at different places.
  if (!inBase) return true;
  // This side changed the start. If the other changed only the target, merging the two would give a wire that nobody drew.
  return hasSameStart(inOther, inBase) && inOther.to !== inBase.to;
}

/** Gives a new id to each wire of `side` whose id means another wire in `other`. */
function withOwnIds(side: Workflow, other: Workflow, base: Workflow | undefined): Workflow {
  let result = side;
  for (const { flowId, flow } of allFlows(side)) {
    const baseFlow = base && findFlow(base, flowId);
    const baseWires = wiresById(baseFlow);
    const otherWires = wiresById(findFlow(other, flowId));
    const clashing = new Set(
      flow.connections.filter((wire) => hasClashingId(wire, otherWires.get(wire.id), baseWires.get(wire.id))),
    );
    if (clashing.size === 0) continue;
    const connections = flow.connections.map((wire) => (clashing.has(wire) ? { ...wire, id: idFromEnds(wire) } : wire));
    result = editFlow(result, flowId, () => ({ connections }));
    // If the base has a wire between the same ends, the merge must see the two as one wire.
    if (baseFlow) result = withBaseWireIds(result, base, flowId);
  }
  return result;
}

/**
 * Edits reuse a wire's id for a wire that starts elsewhere. This gives such a wire an id of its own, because one side's
 * start with the other side's end would be a wire that nobody drew.
 */
export function withoutClashingWireIds({ base, ours, theirs }: Versions): Versions {
  return { base, ours: withOwnIds(ours, theirs, base), theirs: withOwnIds(theirs, ours, base) };
}

/** Wires that leave the same port of the same step have the same key. */
export const portKeyOf = ({ from, fromPort }: Connection): string => `${from} ${fromPort}`;

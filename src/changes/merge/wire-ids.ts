import type { Connection, FlowId, Workflow } from '../../workflow/document.ts';
import { editFlow } from '../../workflow/edits/flow.ts';
import { flowOf } from '../../workflow/flows.ts';

/** An id for a wire that the merge draws. A random one would make the same wire look different in each version. */
export const idFromEnds = ({ from, fromPort, to }: Connection): string => `wire-${from}-${fromPort}-${to}`;

/** Where a side drew a wire that the base also has under another id, that wire gets the base's id. */
export function withBaseWireIds(side: Workflow, base: Workflow, flowId: FlowId): Workflow {
  const baseWires = flowOf(base, flowId).connections;
  const baseIds = new Set(baseWires.map(({ id }) => id));
  const idsByEnds = new Map(baseWires.map((wire) => [idFromEnds(wire), wire.id]));
  return editFlow(side, flowId, ({ connections }) => {
    const taken = new Set(connections.map(({ id }) => id));
    return {
      connections: connections.map((wire) => {
        const id = idsByEnds.get(idFromEnds(wire));
        if (id === undefined || taken.has(id) || baseIds.has(wire.id)) return wire;
        taken.add(id);
        return { ...wire, id };
      }),
    };
  });
}

import type { Connection, Flow, FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { flowOf, nodeOf } from '../flows.ts';
import { INPUT_PORT } from '../kinds/kind.ts';
import { newId } from '../names.ts';
import { isStart, kindOf, portsOf, takesInput, titleOf } from '../node.ts';
import { patched } from '../values.ts';
import { editFlow } from './flow.ts';
import { removeNodes } from './nodes.ts';

export type WireEnds = Pick<Connection, 'from' | 'fromPort' | 'to'>;

export const createWire = ({ from, to, fromPort }: WireEnds): Connection => ({
  id: newId('wire'),
  from,
  to,
  fromPort,
  toPort: INPUT_PORT,
});

const sameEnds = (a: WireEnds, b: WireEnds): boolean => a.from === b.from && a.fromPort === b.fromPort && a.to === b.to;

/** Why a wire cannot be drawn, if it cannot. */
export function wireRefusal(flow: Flow, ends: WireEnds): string | undefined {
  const [from, to] = [nodeOf(flow, ends.from), nodeOf(flow, ends.to)];
  const ports = portsOf(from);
  if (from === to) return 'A step cannot lead to itself. To repeat it, loop back through a decision.';
  if (isStart(to)) return 'Nothing can lead into the start. Loop back to the step after it.';
  if (!takesInput(to)) return `A ${kindOf(to).title.toLowerCase()} takes no wires. Connect to a step.`;
  if (ports.length === 0) return `Nothing can follow "${titleOf(from)}". Connect from a step before it.`;
  if (!ports.some(({ id }) => id === ends.fromPort)) {
    const known = ports.map(({ id, label }) => (label ? `${id} (${label})` : id)).join(', ');
    return `"${titleOf(from)}" has no port "${ends.fromPort}". Its ports are: ${known}.`;
  }
  return flow.connections.some((wire) => sameEnds(wire, ends)) ? 'These two are already connected.' : undefined;
}

function assertLegal(flow: Flow, ends: WireEnds): void {
  const refusal = wireRefusal(flow, ends);
  if (refusal) throw new UserError('invalid', refusal);
}

export function connect(workflow: Workflow, ends: WireEnds, flowId?: FlowId): Workflow {
  return editFlow(workflow, flowId, (flow) => {
    assertLegal(flow, ends);
    return { connections: [...flow.connections, createWire(ends)] };
  });
}

export function wireOf(flow: Flow, wireId: string): Connection {
  const wire = flow.connections.find(({ id }) => id === wireId);
  if (!wire) throw new UserError('notFound', `There is no wire with the id "${wireId}".`);
  return wire;
}

/** Moves a wire's ends or bounds its loop. */
export function updateWire(
  workflow: Workflow,
  wireId: string,
  patch: Partial<Omit<Connection, 'id'>>,
  flowId?: FlowId,
): Workflow {
  return editFlow(workflow, flowId, (flow) => {
    const before = wireOf(flow, wireId);
    const after = patched<Connection>(before, patch);
    if (!sameEnds(before, after)) assertLegal(flow, after);
    return { connections: flow.connections.with(flow.connections.indexOf(before), after) };
  });
}

export function removeWires(workflow: Workflow, wireIds: Iterable<string>, flowId?: FlowId): Workflow {
  const removed = new Set(wireIds);
  if (removed.size === 0) return workflow;
  return editFlow(workflow, flowId, ({ connections }) => ({
    connections: connections.filter(({ id }) => !removed.has(id)),
  }));
}

/** Leads a wire through a step, which goes on by its first port. */
export function insertOnWire(workflow: Workflow, wireId: string, nodeId: string, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const { to, maxIterations } = wireOf(flow, wireId);
  const [port] = portsOf(nodeOf(flow, nodeId));
  const diverted = updateWire(workflow, wireId, { to: nodeId, maxIterations: undefined }, flowId);
  if (!port) return diverted;
  const onward = patched(createWire({ from: nodeId, fromPort: port.id, to }), { maxIterations });
  return editFlow(diverted, flowId, ({ connections }) => ({ connections: [...connections, onward] }));
}

/** Removes nodes, and joins what led into them to what followed. A decision with several targets leaves a gap. */
export function removeAndHeal(workflow: Workflow, nodeIds: Iterable<string>, flowId?: FlowId): Workflow {
  const removed = new Set(nodeIds);
  const { connections } = flowOf(workflow, flowId);
  const leaving = new Map([...removed].map((id): [string, Connection[]] => [id, []]));
  for (const wire of connections) leaving.get(wire.from)?.push(wire);

  function survivorsAfter(nodeId: string): string[] {
    const visited = new Set([nodeId]);
    for (const id of visited) {
      const wires = leaving.get(id) ?? [];
      const isOneWay =
        wires.every(({ fromPort }) => fromPort === wires[0]?.fromPort) || wires.every(({ to }) => to === wires[0]?.to);
      if (isOneWay) for (const { to } of wires) visited.add(to);
    }
    return [...visited].filter((id) => !removed.has(id));
  }

  const keyOf = ({ from, fromPort, to }: WireEnds): string => JSON.stringify([from, fromPort, to]);
  const present = new Set(connections.map(keyOf));
  const bridges: Connection[] = [];
  for (const wire of connections.filter(({ from, to }) => !removed.has(from) && removed.has(to))) {
    for (const to of survivorsAfter(wire.to)) {
      const ends = { ...wire, to };
      if (to !== wire.from && !present.has(keyOf(ends))) bridges.push(createWire(ends));
      present.add(keyOf(ends));
    }
  }
  return editFlow(removeNodes(workflow, removed, flowId), flowId, (flow) =>
    bridges.length ? { connections: [...flow.connections, ...bridges] } : {},
  );
}

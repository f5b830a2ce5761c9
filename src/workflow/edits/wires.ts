import type { Connection, Flow, FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { flowOf, nodeOf } from '../flows.ts';
import { INPUT_PORT, OUTPUT_PORT } from '../kinds/kind.ts';
import { newId } from '../names.ts';
import { isPrompt, isStart, kindOf, type NodeOf, portsOf, takesInput, titleOf, type WorkflowNode } from '../node.ts';
import { groupBy, patched } from '../values.ts';
import { insertWires } from './file-order.ts';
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

/** Returns the reason why a wire cannot be drawn, or undefined if it can. */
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

function assertAllowed(flow: Flow, ends: WireEnds): void {
  const refusal = wireRefusal(flow, ends);
  if (refusal) throw new UserError('invalid', refusal);
}

export function connect(
  workflow: Workflow,
  ends: WireEnds,
  flowId?: FlowId,
  limitSettings?: Pick<Connection, 'maxIterations' | 'whenExhausted'>,
): Workflow {
  return editFlow(workflow, flowId, (flow) => {
    assertAllowed(flow, ends);
    return { connections: insertWires(flow.connections, [{ ...createWire(ends), ...limitSettings }]) };
  });
}

export function wireOf(flow: Flow, wireId: string): Connection {
  const wire = flow.connections.find(({ id }) => id === wireId);
  if (!wire) throw new UserError('notFound', `There is no wire with the id "${wireId}".`);
  return wire;
}

/** Changes a wire's ends or its iteration limit. */
export function updateWire(
  workflow: Workflow,
  wireId: string,
  patch: Partial<Omit<Connection, 'id'>>,
  flowId?: FlowId,
): Workflow {
  return editFlow(workflow, flowId, (flow) => {
    const before = wireOf(flow, wireId);
    const after = patched<Connection>(before, patch);
    if (!sameEnds(before, after)) assertAllowed(flow, after);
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

/** The port by which a step continues when it is put between two others. */
export function continuationPort(node: WorkflowNode): string | undefined {
  const ports = portsOf(node);
  return (ports.find(({ role }) => role === 'next') ?? ports[0])?.id;
}

/**
 * Inserts a step into a wire. The limit moves to the wire that leaves the new step. If the port also has a
 * `whenExhausted` wire, the limit stays, because that wire takes over only from a limited wire of the same port.
 */
export function insertOnWire(workflow: Workflow, wireId: string, nodeId: string, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const { from, fromPort, to, maxIterations } = wireOf(flow, wireId);
  const port = continuationPort(nodeOf(flow, nodeId));
  // Nothing can follow a node with no port, such as an End, so the wire just ends there.
  if (!port) return updateWire(workflow, wireId, { to: nodeId }, flowId);

  const wiresOfPort = flow.connections.filter((wire) => wire.from === from && wire.fromPort === fromPort);
  const movesLimit = !wiresOfPort.some((wire) => wire.whenExhausted);
  const patch = movesLimit ? { to: nodeId, maxIterations: undefined } : { to: nodeId };
  const diverted = updateWire(workflow, wireId, patch, flowId);
  const onward = createWire({ from: nodeId, fromPort: port, to });
  if (movesLimit && maxIterations !== undefined) onward.maxIterations = maxIterations;
  return editFlow(diverted, flowId, ({ connections }) => ({ connections: insertWires(connections, [onward]) }));
}

/** A bridge is a wire that replaces a path through removed steps. Too many would fill the canvas. */
const MAX_BRIDGES = 100;

/** Combines two consecutive wires. The result has the lower limit, and the id of the wire that had it. */
function joinWires(first: Connection, second: Connection): Connection {
  const secondIsLower = (second.maxIterations ?? Infinity) < (first.maxIterations ?? Infinity);
  const { id, maxIterations } = secondIsLower ? second : first;
  return patched(first, {
    id,
    to: second.to,
    maxIterations,
    whenExhausted: first.whenExhausted || second.whenExhausted,
  });
}

/** Joins `entry`, a wire into a removed step, with each of the `exits` from that step. */
function bridgesFrom(entry: Connection, exits: Connection[]): Connection[] {
  // A step cannot lead to itself, so an exit back to the entry's step gets no bridge.
  const keptExits = exits.filter(({ to }) => to !== entry.from);
  const dropsWireBack = keptExits.length < exits.length;
  const keepsLimitedExit = keptExits.some(({ maxIterations }) => maxIterations);
  // A `whenExhausted` wire takes over from a limited wire. With none left, it becomes an ordinary wire.
  const clearsWhenExhausted = dropsWireBack && !keepsLimitedExit;
  return keptExits.map((exit) => joinWires(entry, clearsWhenExhausted ? { ...exit, whenExhausted: undefined } : exit));
}

/**
 * Of the `wires` that leave a removed step, returns those that a run always takes once the step has succeeded. There
 * are none if the step chose among several targets.
 */
export function wiresAlwaysTaken(node: WorkflowNode, wires: Connection[], removed: ReadonlySet<string>): Connection[] {
  const roles = new Map(portsOf(node).map(({ id, role }) => [id, role]));
  const leadsToBody = ({ fromPort }: Connection): boolean => roles.get(fromPort) === 'each';
  const bodyRemains = wires.some((wire) => leadsToBody(wire) && !removed.has(wire.to));
  // If the body of a removed for-each stays, a wire past the for-each would skip that body without notice.
  if (bodyRemains) return [];
  const onward = wires.filter((wire) => !leadsToBody(wire) && roles.get(wire.fromPort) !== 'failure');
  // Wires on one port are no choice, and neither are branches that all lead to the same step.
  const shareOnePort = onward.every(({ fromPort }) => fromPort === onward[0]?.fromPort);
  const shareOneTarget = onward.every(({ to }) => to === onward[0]?.to);
  return shareOnePort || shareOneTarget ? onward : [];
}

/**
 * Removes nodes, and connects the steps before them to the steps after. No wire is drawn past a removed
 * decision that had several targets.
 */
export function removeAndHeal(workflow: Workflow, nodeIds: Iterable<string>, flowId?: FlowId): Workflow {
  const removed = new Set(nodeIds);
  const flow = flowOf(workflow, flowId);
  const bridges = uniqueBridges(bridgesOver(flow, removed), flow.connections);
  const remaining = removeNodes(workflow, removed, flowId);
  if (bridges.length === 0) return remaining;
  return editFlow(remaining, flowId, ({ connections }) => ({ connections: insertWires(connections, bridges) }));
}

/** One wire for each path that leads from a remaining step, through removed ones, to a remaining one. */
function bridgesOver(flow: Flow, removed: ReadonlySet<string>): Connection[] {
  const wiresBySource = groupBy(flow.connections, ({ from }) => from);
  const onwardFrom = (id: string): Connection[] =>
    wiresAlwaysTaken(nodeOf(flow, id), wiresBySource.get(id) ?? [], removed);

  const allEntries = flow.connections.filter(({ from, to }) => !removed.has(from) && removed.has(to));
  return [...groupBy(allEntries, ({ to }) => to)].flatMap(([nodeId, entries]) => {
    const exits = exitsOf(nodeId, removed, onwardFrom);
    if (needsTooManyBridges(entries.length, exits.length)) return [];
    return entries.flatMap((entry) => bridgesFrom(entry, exits));
  });
}

/** Each path from a removed step to a remaining one, as a single wire. */
function exitsOf(nodeId: string, removed: ReadonlySet<string>, onwardFrom: (id: string) => Connection[]): Connection[] {
  const exits = new Map(onwardFrom(nodeId).map((wire) => [wire.to, wire]));
  // The loop also visits the exits that it adds, and so passes through a chain of removed steps.
  for (const [id, exit] of exits) {
    if (!removed.has(id)) continue;
    for (const next of onwardFrom(id)) {
      if (!exits.has(next.to)) exits.set(next.to, joinWires(exit, next));
    }
  }
  return [...exits.values()].filter(({ to }) => !removed.has(to));
}

/** With a single entry or a single exit, there are no more bridges than removed wires, so no limit is needed. */
function needsTooManyBridges(entryCount: number, exitCount: number): boolean {
  const isManyToMany = entryCount > 1 && exitCount > 1;
  return isManyToMany && entryCount * exitCount > MAX_BRIDGES;
}

/** Leaves out each bridge whose ends are connected already, and makes the ids of the others unique. */
function uniqueBridges(bridges: Connection[], existingWires: Connection[]): Connection[] {
  const keyOf = ({ from, fromPort, to }: WireEnds): string => JSON.stringify([from, fromPort, to]);
  const connected = new Set(existingWires.map(keyOf));
  const kept = new Map<string, Connection>();
  for (const bridge of bridges) {
    if (connected.has(keyOf(bridge))) continue;
    connected.add(keyOf(bridge));
    // A bridge has the id of a wire that it replaces. If several replace the same wire, only the first keeps that id.
    const id = kept.has(bridge.id) ? newId('wire') : bridge.id;
    kept.set(id, { ...bridge, id });
  }
  return [...kept.values()];
}

export const wiresFrom = ({ connections }: Flow, { id }: WorkflowNode, port: string): Connection[] =>
  connections.filter(({ from, fromPort }) => from === id && fromPort === port);

/** The prompt that follows this one, if it is the only next step. */
export function nextPrompt(flow: Flow, node: WorkflowNode): NodeOf<'prompt'> | undefined {
  if (!isPrompt(node)) return undefined;
  const [wire, ...others] = wiresFrom(flow, node, OUTPUT_PORT);
  if (!wire || others.length > 0) return undefined;
  const next = flow.nodes.find(({ id }) => id === wire.to);
  return next && next !== node && isPrompt(next) ? next : undefined;
}

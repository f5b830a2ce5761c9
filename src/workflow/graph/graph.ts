import type { Connection, Flow } from '../document.ts';
import { isDisabled, nodeOf, nodesById } from '../flows.ts';
import { OUTPUT_PORT } from '../kinds/kind.ts';
import { isDecor, isFailure, isStart, isStep, portsOf, takesInput, type WorkflowNode } from '../node.ts';
import { groupBy } from '../values.ts';

export interface Transition {
  from: string;
  port: string;
  to: string;
  maxIterations?: number;
  whenExhausted?: boolean;
  /** The wire that leaves `from`. Past a disabled step, it does not end at `to`. */
  connection: Connection;
}

/** A flow as it runs: no groups or notes, no broken wires, and disabled steps bridged over. */
export interface Graph {
  start: WorkflowNode | undefined;
  steps: ReadonlyMap<string, WorkflowNode>;
  /** By step, in the order of its ports. */
  outgoing: ReadonlyMap<string, Transition[]>;
}

type Hop = Pick<Connection, 'to' | 'maxIterations' | 'whenExhausted'>;

/** Two hops as one. The later bound wins. */
const joined = (first: Hop, { to, maxIterations = first.maxIterations, whenExhausted }: Hop): Hop => ({
  to,
  maxIterations,
  whenExhausted: first.whenExhausted || whenExhausted,
});

/** Bridging a disabled step joins each way in to each way out. Past this many pairs, it stays as a junction instead. */
const MAX_PAIRS_BRIDGED = 100;

/** An idle step with an id of its own, so that the disabled step's hooks and phase do not come back with it. */
function junctionFor({ id, name, position }: WorkflowNode): WorkflowNode {
  const data = { label: `${name} (disabled)`, prompt: 'Do nothing in this step.' };
  return { id: `${id}~junction`, type: 'prompt', name: `${name}-disabled`, position, data };
}

export function buildGraph(flow: Flow): Graph {
  const junctions = new Map<string, WorkflowNode>();
  const graph = graphWith(flow, junctions);
  // The paths that were walked before a junction was found have bridged it.
  return junctions.size > 0 ? graphWith(flow, junctions) : graph;
}

/** Adds to `junctions`, which are by the id of their disabled step. */
function graphWith(flow: Flow, junctions: Map<string, WorkflowNode>): Graph {
  const nodes = nodesById(flow);
  const steps = new Map<string, WorkflowNode>();
  for (const node of nodes.values()) {
    if (!isDecor(node) && !(isStep(node) && isDisabled(flow, node))) steps.set(node.id, node);
  }
  const soundWires = flow.connections.filter(({ to }) => {
    const target = nodes.get(to);
    return target !== undefined && takesInput(target);
  });
  const wiresFrom = groupBy(soundWires, ({ from }) => from);
  const wiresByPort = (node: WorkflowNode): Connection[][] => {
    const byPort = groupBy(wiresFrom.get(node.id) ?? [], ({ fromPort }) => fromPort);
    return portsOf(node).map(({ id }) => byPort.get(id) ?? []);
  };

  /** A disabled step neither decides, fails nor repeats, so the bridge takes its first ordinary way on. */
  function wiresPast(id: string): Connection[] {
    const node = nodeOf(flow, id);
    const roles = portsOf(node).map(({ role }) => role);
    const ways = wiresByPort(node).filter((_, index) => roles[index] === 'next' || roles[index] === 'choice');
    return ways.find((wires) => wires.length > 0) ?? [];
  }

  const chainEnds = new Map<string, Hop>();

  /** Past the disabled steps that have one way on. It is remembered, since many wires may enter one long chain. */
  function pastChain(entry: Hop): Hop {
    if (steps.has(entry.to)) return entry;
    const trail = new Map<string, Connection>();
    let at = entry.to;
    while (!steps.has(at) && !chainEnds.has(at) && !trail.has(at)) {
      const [wire, ...others] = wiresPast(at);
      if (!wire || others.length > 0) break;
      trail.set(at, wire);
      at = wire.to;
    }
    let end = chainEnds.get(at) ?? { to: at };
    for (const [id, wire] of [...trail].reverse()) {
      end = joined(wire, end);
      chainEnds.set(id, end);
    }
    return joined(entry, end);
  }

  const arrivals = new Map<string, number>();

  function junctionAt(id: string): WorkflowNode | undefined {
    const waysIn = (arrivals.get(id) ?? 0) + 1;
    arrivals.set(id, waysIn);
    if (junctions.has(id) || waysIn < 3) return junctions.get(id);
    const waysOut = wiresPast(id).length;
    if (waysOut > 1 && waysIn * waysOut > MAX_PAIRS_BRIDGED) junctions.set(id, junctionFor(nodeOf(flow, id)));
    return junctions.get(id);
  }

  function transitionsOf(portWires: Connection[], junction?: WorkflowNode): Transition[] {
    const transitions: Transition[] = [];
    const seen = new Set<string>();
    for (const connection of portWires) {
      const pending = [pastChain(connection)];
      for (const hop of pending) {
        const { to, maxIterations, whenExhausted } = hop;
        if (seen.has(to)) continue;
        seen.add(to);
        const target = steps.get(to) ?? junctionAt(to);
        const [from, port] = junction ? [junction.id, OUTPUT_PORT] : [connection.from, connection.fromPort];
        if (target) transitions.push({ from, port, to: target.id, maxIterations, whenExhausted, connection });
        // A port has only one way for when it is spent.
        const onward = target ? [] : wiresPast(to).filter((wire) => !(whenExhausted && wire.whenExhausted));
        for (const wire of onward) pending.push(pastChain(joined(hop, wire)));
      }
    }
    return transitions;
  }

  const outgoing = new Map<string, Transition[]>();
  for (const node of steps.values())
    outgoing.set(
      node.id,
      wiresByPort(node).flatMap((wires) => transitionsOf(wires)),
    );
  for (const [id, junction] of junctions) {
    steps.set(junction.id, junction);
    outgoing.set(junction.id, transitionsOf(wiresPast(id), junction));
  }
  return { start: flow.nodes.find(isStart), steps, outgoing };
}

export const transitionsFrom = (graph: Graph, nodeId: string): Transition[] => graph.outgoing.get(nodeId) ?? [];

/** A step's transitions, port by port. */
export function transitionsByPort(graph: Graph, nodeId: string): Map<string, Transition[]> {
  return groupBy(transitionsFrom(graph, nodeId), ({ port }) => port);
}

/** It is taken only in place of a bounded transition from the same port, once that is spent. */
export const isWhenExhausted = ({ whenExhausted }: Transition): boolean => whenExhausted === true;

/** The ways to leave a step, each as the transitions that run in parallel. A port has a second way for when it is spent. */
export function waysOn(graph: Graph, nodeId: string): Transition[][] {
  return [...transitionsByPort(graph, nodeId).values()].flatMap((transitions) => {
    if (!transitions.some(isWhenExhausted)) return [transitions];
    const usual = transitions.filter((transition) => !isWhenExhausted(transition));
    const spent = transitions.filter((one) => isWhenExhausted(one) || one.maxIterations === undefined);
    return usual.length > 0 ? [usual, spent] : [spent];
  });
}

/** Whether a path can end well at this step: it has no port, or one that leads nowhere. Such a failure fails the run. */
export function canStopAt(graph: Graph, node: WorkflowNode): boolean {
  const wired = transitionsByPort(graph, node.id);
  return wired.size === 0 || portsOf(node).some((port) => !wired.has(port.id) && !isFailure(port));
}

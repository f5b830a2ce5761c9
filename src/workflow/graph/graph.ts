import type { Connection, Flow } from '../document.ts';
import { isDisabled, nodeOf, nodesById } from '../flows.ts';
import { OUTPUT_PORT } from '../kinds/kind.ts';
import { isDecor, isFailure, isStart, isStep, portsOf, takesInput, type WorkflowNode } from '../node.ts';
import { groupBy } from '../values.ts';

/** A way by which a run gets from one step to the next: a wire, or several in a row past disabled steps. */
export interface Transition {
  from: string;
  port: string;
  to: string;
  maxIterations?: number;
  whenExhausted?: boolean;
  /** The wire that leaves `from`. If the transition skips a disabled step, this wire does not end at `to`. */
  connection: Connection;
}

/** A flow as it runs. It has no groups, notes or broken wires, and its transitions skip disabled steps. */
export interface Graph {
  start: WorkflowNode | undefined;
  steps: ReadonlyMap<string, WorkflowNode>;
  /** By step, in the order of its ports. */
  outgoing: ReadonlyMap<string, Transition[]>;
}

/** A wire, or several in a row, without the step that it starts from. */
type Hop = Pick<Connection, 'to' | 'maxIterations' | 'whenExhausted'>;

/** Combines two consecutive hops. If both have an iteration limit, the second wins. */
const joinHops = (first: Hop, second: Hop): Hop => ({
  to: second.to,
  maxIterations: second.maxIterations ?? first.maxIterations,
  whenExhausted: first.whenExhausted || second.whenExhausted,
});

/**
 * Skipping a disabled step takes a transition for each pair of a wire in and a wire out. Above this many pairs, a
 * junction step replaces it instead.
 */
const MAX_PAIRS_BRIDGED = 100;

/** With fewer paths in, a junction would hardly save a transition. */
const MIN_PATHS_INTO_JUNCTION = 3;

/** The junctions, each under the id of the disabled step that it replaces. */
type Junctions = Map<string, WorkflowNode>;
type FindJunction = (disabledStepId: string) => WorkflowNode | undefined;

/** A step that does nothing. It has its own id, so that the disabled step's hooks and phase do not apply to it. */
function junctionFor({ id, name, position }: WorkflowNode): WorkflowNode {
  const data = { label: `${name} (disabled)`, prompt: 'Do nothing in this step.' };
  return { id: `${id}~junction`, type: 'prompt', name: `${name}-disabled`, position, data };
}

/** Builds the graph of a flow. A disabled step is skipped, or replaced by a junction if many paths cross there. */
export function buildGraph(flow: Flow): Graph {
  const junctions: Junctions = new Map();
  const graph = buildWithJunctions(flow, junctions);
  // That call has filled `junctions`. Paths that it built before it found a junction skip it, so it is called again.
  return junctions.size > 0 ? buildWithJunctions(flow, junctions) : graph;
}

interface Wiring {
  /** The wires that leave a step, as one list for each of its ports. */
  wiresByPort(node: WorkflowNode): Connection[][];
  /** The wires by which a run passes a disabled step. */
  bypassWires(id: string): Connection[];
}

/** Indexes the wires of a flow, except those that lead to nothing that takes an input. */
function wiringOf(flow: Flow): Wiring {
  const nodes = nodesById(flow);
  const validWires = flow.connections.filter(({ to }) => {
    const target = nodes.get(to);
    return target !== undefined && takesInput(target);
  });
  const wiresFrom = groupBy(validWires, ({ from }) => from);

  function wiresByPort(node: WorkflowNode): Connection[][] {
    const byPort = groupBy(wiresFrom.get(node.id) ?? [], ({ fromPort }) => fromPort);
    return portsOf(node).map(({ id }) => byPort.get(id) ?? []);
  }

  // A disabled step does not decide, fail or repeat, so the run continues by its first ordinary port that has a wire.
  function bypassWires(id: string): Connection[] {
    const node = nodeOf(flow, id);
    const isOrdinaryPort = portsOf(node).map(({ role }) => role === 'next' || role === 'choice');
    return wiresByPort(node).find((wires, index) => isOrdinaryPort[index] && wires.length > 0) ?? [];
  }

  return { wiresByPort, bypassWires };
}

/**
 * Returns a function that extends a hop past the disabled steps that have one outgoing wire. It remembers where each
 * such chain ends, as many wires may enter one long chain.
 */
function disabledChainSkipper(steps: Graph['steps'], { bypassWires }: Wiring): (entry: Hop) => Hop {
  const chainEnds = new Map<string, Hop>();
  return (entry) => {
    if (steps.has(entry.to)) return entry;
    // This walks forwards to a step that runs, to a chain whose end is known, or once round a cycle.
    const skipped = new Map<string, Connection>();
    let at = entry.to;
    while (!steps.has(at) && !chainEnds.has(at) && !skipped.has(at)) {
      const [wire, ...others] = bypassWires(at);
      if (!wire || others.length > 0) break;
      skipped.set(at, wire);
      at = wire.to;
    }
    // Going backwards gives each skipped step its own hop to the end of the chain.
    let end = chainEnds.get(at) ?? { to: at };
    for (const [id, wire] of [...skipped].reverse()) {
      end = joinHops(wire, end);
      chainEnds.set(id, end);
    }
    return joinHops(entry, end);
  };
}

/**
 * Returns a function that counts one more path into a disabled step, and returns the step's junction once it needs one.
 * A new junction is added to `junctions`.
 */
function junctionFinder(flow: Flow, { bypassWires }: Wiring, junctions: Junctions): FindJunction {
  const inCounts = new Map<string, number>();
  return (id) => {
    if (junctions.has(id)) return junctions.get(id);
    const inCount = (inCounts.get(id) ?? 0) + 1;
    inCounts.set(id, inCount);
    if (inCount < MIN_PATHS_INTO_JUNCTION) return undefined;
    const outCount = bypassWires(id).length;
    // Skipping the step takes `inCount * outCount` transitions, and a junction takes only `inCount + outCount`.
    const needsJunction = outCount > 1 && inCount * outCount > MAX_PAIRS_BRIDGED;
    if (!needsJunction) return undefined;
    const junction = junctionFor(nodeOf(flow, id));
    junctions.set(id, junction);
    return junction;
  };
}

/** Returns a function that turns the wires of one port into transitions to `steps` and to junctions. */
function transitionBuilder(
  steps: Graph['steps'],
  wiring: Wiring,
  junctionAt: FindJunction,
): (portWires: Connection[]) => Transition[] {
  const skipDisabledChain = disabledChainSkipper(steps, wiring);

  /** Follows a wire, through any disabled steps, to each step that it reaches and that is not in `seen` yet. */
  function follow(connection: Connection, seen: Set<string>): Transition[] {
    const { from, fromPort: port } = connection;
    const transitions: Transition[] = [];
    // The loop also visits the hops that it adds.
    const pending = [skipDisabledChain(connection)];
    for (const hop of pending) {
      const { to, maxIterations, whenExhausted } = hop;
      if (seen.has(to)) continue;
      seen.add(to);
      const target = steps.get(to) ?? junctionAt(to);
      if (target) {
        transitions.push({ from, port, to: target.id, maxIterations, whenExhausted, connection });
        continue;
      }
      // `to` is a disabled step, so the hop is extended by each wire that leaves it.
      // A port has only one path for when its limit is reached, so two such wires are never joined.
      const onward = wiring.bypassWires(to).filter((wire) => !(whenExhausted && wire.whenExhausted));
      for (const wire of onward) pending.push(skipDisabledChain(joinHops(hop, wire)));
    }
    return transitions;
  }

  return (portWires) => {
    // A port gets one transition to each step, however many of its wires lead there.
    const seen = new Set<string>();
    return portWires.flatMap((connection) => follow(connection, seen));
  };
}

/** Builds the graph, and adds to `junctions` any further ones that it needs. */
function buildWithJunctions(flow: Flow, junctions: Junctions): Graph {
  const steps = new Map<string, WorkflowNode>();
  for (const node of nodesById(flow).values()) {
    const isSkipped = isDecor(node) || (isStep(node) && isDisabled(flow, node));
    if (!isSkipped) steps.set(node.id, node);
  }
  const wiring = wiringOf(flow);
  const transitionsOf = transitionBuilder(steps, wiring, junctionFinder(flow, wiring, junctions));

  const outgoing = new Map<string, Transition[]>();
  for (const node of steps.values()) {
    const transitions = wiring.wiresByPort(node).flatMap((wires) => transitionsOf(wires));
    outgoing.set(node.id, transitions);
  }
  // `transitionsOf` may find further junctions, and this loop visits those too.
  for (const [disabledId, junction] of junctions) {
    steps.set(junction.id, junction);
    const fromJunction = (transition: Transition): Transition => ({
      ...transition,
      from: junction.id,
      port: OUTPUT_PORT,
    });
    outgoing.set(junction.id, transitionsOf(wiring.bypassWires(disabledId)).map(fromJunction));
  }
  return { start: flow.nodes.find(isStart), steps, outgoing };
}

export const transitionsFrom = (graph: Graph, nodeId: string): Transition[] => graph.outgoing.get(nodeId) ?? [];

/** A step's transitions, port by port. */
export function transitionsByPort(graph: Graph, nodeId: string): Map<string, Transition[]> {
  return groupBy(transitionsFrom(graph, nodeId), ({ port }) => port);
}

/** Such a transition replaces a limited transition from the same port, once the limit is reached. */
export const isWhenExhausted = ({ whenExhausted }: Transition): boolean => whenExhausted === true;

/** At the limit, the `whenExhausted` wire replaces the limited one, and the port's unlimited wires are still taken. */
export const isTakenAtLimit = (one: Transition): boolean => isWhenExhausted(one) || one.maxIterations === undefined;

/**
 * Lists the alternative exits of a step, each as the transitions that run in parallel. A port with a
 * `whenExhausted` wire has two exits: the usual one, and one for when its limit is reached.
 */
export function exitsFrom(graph: Graph, nodeId: string): Transition[][] {
  return [...transitionsByPort(graph, nodeId).values()].flatMap((transitions) => {
    if (!transitions.some(isWhenExhausted)) return [transitions];
    const usual = transitions.filter((transition) => !isWhenExhausted(transition));
    const atLimit = transitions.filter(isTakenAtLimit);
    return usual.length > 0 ? [usual, atLimit] : [atLimit];
  });
}

/**
 * Whether a path can end successfully at this step: it has no wires, or an unwired port other than a failure port.
 */
export function canStopAt(graph: Graph, node: WorkflowNode): boolean {
  const wired = transitionsByPort(graph, node.id);
  return wired.size === 0 || portsOf(node).some((port) => !wired.has(port.id) && !isFailure(port));
}

/** The step `first`, and all steps that the transitions from `next` lead to, directly or not. */
export function reachedFrom(first: string, next: (id: string) => Transition[]): Set<string> {
  const reached = new Set([first]);
  // The loop also visits the steps that it adds.
  for (const id of reached) {
    for (const { to } of next(id)) reached.add(to);
  }
  return reached;
}

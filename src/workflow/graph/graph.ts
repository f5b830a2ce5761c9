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

/** A transition that is being built: where its wires lead so far, which may be a disabled step, and their limit. */
type PartialTransition = Pick<Connection, 'to' | 'maxIterations' | 'whenExhausted'>;

/** Continues `first` by `second`. If both have an iteration limit, the second wins. */
const extend = (first: PartialTransition, second: PartialTransition): PartialTransition => ({
  to: second.to,
  maxIterations: second.maxIterations ?? first.maxIterations,
  whenExhausted: first.whenExhausted || second.whenExhausted,
});

const MAX_TRANSITIONS_TO_SKIP_STEP = 100;

/** Skipping a disabled step takes a transition for each pair of a way in and a way out. */
function isTooCostlyToSkip(inCount: number, outCount: number): boolean {
  // A no-op step takes `inCount + outCount` transitions, which saves little or nothing if either is small.
  const noOpStepSavesTransitions = inCount > 2 && outCount > 1;
  return noOpStepSavesTransitions && inCount * outCount > MAX_TRANSITIONS_TO_SKIP_STEP;
}

/** The no-op steps, each under the id of the disabled step that it replaces. */
type NoOpSteps = Map<string, WorkflowNode>;

/** A step that does nothing. It has its own id, so that the disabled step's hooks and phase do not apply to it. */
function createNoOpStep({ id, name, position }: WorkflowNode): WorkflowNode {
  const data = { label: `${name} (disabled)`, prompt: 'Do nothing in this step.' };
  return { id: `${id}~junction`, type: 'prompt', name: `${name}-disabled`, position, data };
}

/**
 * Builds the graph of a flow. A disabled step is skipped. But skipping one with 20 wires in and 20 out would take 400
 * transitions, so such a step is replaced by a no-op step.
 */
export function buildGraph(flow: Flow): Graph {
  const { graph, noOpSteps } = buildWithNoOpSteps(flow, new Map());
  // The transitions that were built before a no-op step proved necessary still skip it, so all are built again.
  return noOpSteps.size > 0 ? buildWithNoOpSteps(flow, noOpSteps).graph : graph;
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
 * Returns a function that extends a transition past the disabled steps that have one outgoing wire. It remembers
 * where each row of such steps ends, as many wires may enter one long row.
 */
function disabledRowSkipper(
  steps: Graph['steps'],
  { bypassWires }: Wiring,
): (entry: PartialTransition) => PartialTransition {
  const toEndOfRow = new Map<string, PartialTransition>();
  return (entry) => {
    if (steps.has(entry.to)) return entry;
    // This walks forwards to a step that runs, to a row whose end is known, or once round a cycle.
    const skipped = new Map<string, Connection>();
    let at = entry.to;
    while (!steps.has(at) && !toEndOfRow.has(at) && !skipped.has(at)) {
      const [wire, ...others] = bypassWires(at);
      if (!wire || others.length > 0) break;
      skipped.set(at, wire);
      at = wire.to;
    }
    // Going backwards gives each skipped step the way from there to the end.
    let rest = toEndOfRow.get(at) ?? { to: at };
    for (const [id, wire] of [...skipped].reverse()) {
      rest = extend(wire, rest);
      toEndOfRow.set(id, rest);
    }
    return extend(entry, rest);
  };
}

/**
 * Returns a function that turns the wires of one port into transitions. A wire into a disabled step is followed on to
 * the enabled `steps` after it, unless `replaceIfCostly` gives a step to go to instead.
 */
function transitionBuilder(
  steps: Graph['steps'],
  wiring: Wiring,
  replaceIfCostly: (disabledId: string) => WorkflowNode | undefined,
): (portWires: Connection[]) => Transition[] {
  const skipDisabledWithOneWire = disabledRowSkipper(steps, wiring);

  /** Extends a transition that ends at a disabled step, once for each wire that leaves that step. */
  function continuationsOf(partial: PartialTransition): PartialTransition[] {
    // A port has only one path for when its limit is reached, so a transition never has two such wires.
    const onward = wiring.bypassWires(partial.to).filter((wire) => !(partial.whenExhausted && wire.whenExhausted));
    return onward.map((wire) => skipDisabledWithOneWire(extend(partial, wire)));
  }

  /** Follows a wire, through any disabled steps, to each step that it reaches and that is not in `seen` yet. */
  function follow(connection: Connection, seen: Set<string>): Transition[] {
    const { from, fromPort: port } = connection;
    const transitions: Transition[] = [];
    // The loop also visits the entries that it adds.
    const pending = [skipDisabledWithOneWire(connection)];
    for (const partial of pending) {
      const { to, maxIterations, whenExhausted } = partial;
      if (seen.has(to)) continue;
      seen.add(to);
      const target = steps.get(to) ?? replaceIfCostly(to);
      if (target) transitions.push({ from, port, to: target.id, maxIterations, whenExhausted, connection });
      else for (const continuation of continuationsOf(partial)) pending.push(continuation);
    }
    return transitions;
  }

  return (portWires) => {
    // A port gets one transition to each step, however many of its wires lead there.
    const seen = new Set<string>();
    return portWires.flatMap((connection) => follow(connection, seen));
  };
}

function enabledStepsOf(flow: Flow): Map<string, WorkflowNode> {
  const steps = new Map<string, WorkflowNode>();
  for (const node of nodesById(flow).values()) {
    const isSkipped = isDecor(node) || (isStep(node) && isDisabled(flow, node));
    if (!isSkipped) steps.set(node.id, node);
  }
  return steps;
}

/**
 * Builds the graph. A disabled step that would take too many transitions to skip is replaced by a no-op step, which
 * does nothing. Returns the `known` no-op steps too, with any more that proved necessary.
 */
function buildWithNoOpSteps(flow: Flow, known: NoOpSteps): { graph: Graph; noOpSteps: NoOpSteps } {
  const steps = enabledStepsOf(flow);
  const wiring = wiringOf(flow);
  const noOpSteps = new Map(known);
  const inCounts = new Map<string, number>();

  /** Counts one more transition into a disabled step, and returns its no-op step if it has one by now. */
  function replaceIfCostly(disabledId: string): WorkflowNode | undefined {
    const inCount = (inCounts.get(disabledId) ?? 0) + 1;
    inCounts.set(disabledId, inCount);
    if (!noOpSteps.has(disabledId) && isTooCostlyToSkip(inCount, wiring.bypassWires(disabledId).length)) {
      noOpSteps.set(disabledId, createNoOpStep(nodeOf(flow, disabledId)));
    }
    return noOpSteps.get(disabledId);
  }
  const transitionsOf = transitionBuilder(steps, wiring, replaceIfCostly);

  const outgoing = new Map<string, Transition[]>();
  for (const node of steps.values()) {
    const transitions = wiring.wiresByPort(node).flatMap((wires) => transitionsOf(wires));
    outgoing.set(node.id, transitions);
  }
  // A no-op step's own wires may lead to a disabled step that needs one too. This loop also visits those additions.
  for (const [disabledId, noOpStep] of noOpSteps) {
    steps.set(noOpStep.id, noOpStep);
    const fromNoOpStep = (transition: Transition): Transition => ({
      ...transition,
      from: noOpStep.id,
      port: OUTPUT_PORT,
    });
    outgoing.set(noOpStep.id, transitionsOf(wiring.bypassWires(disabledId)).map(fromNoOpStep));
  }
  return { graph: { start: flow.nodes.find(isStart), steps, outgoing }, noOpSteps };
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

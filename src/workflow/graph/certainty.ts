import { failureOf, type WorkflowNode } from '../node.ts';
import { canStopAt, exitsFrom, type Graph, type Transition } from './graph.ts';
import type { RunningOrder } from './order.ts';

/** A set of steps, with one bit for each step that the caller asks about. `|` is the union and `&` the intersection. */
type StepBits = bigint;
/** Returns the set that holds only this step, or the empty set if the step has no bit. */
type BitOf = (stepId: string) => StepBits;

const NONE: StepBits = 0n;
const ALL: StepBits = -1n;

const unionOf = (sets: StepBits[]): StepBits => sets.reduce((union, set) => union | set, NONE);
const intersectionOf = (sets: StepBits[]): StepBits => sets.reduce((common, set) => common & set, ALL);

interface CertainSteps {
  /** Whether `other` has run on every path to `step`. */
  runsBefore(other: string, step: string): boolean;
  /** Whether every run that reaches `step` also runs `other`, although no path leads from `other` to `step`. */
  runsInParallel(other: string, step: string): boolean;
}

/** Computes, for each step, which of the steps `askedAbout` are certain to run if a run reaches it. */
export function certainSteps(graph: Graph, order: RunningOrder, askedAbout: ReadonlySet<string>): CertainSteps {
  const bitPositions = new Map([...askedAbout].map((id, index) => [id, BigInt(index)]));
  function bitOf(stepId: string): StepBits {
    const position = bitPositions.get(stepId);
    return position === undefined ? NONE : 1n << position;
  }
  const includes = (set: StepBits | undefined, stepId: string): boolean => ((set ?? NONE) & bitOf(stepId)) !== NONE;

  const certain = certainByStep(graph, order, bitOf);
  const ancestors = ancestorsByStep(order, bitOf);
  const isCertain = (other: string, step: string): boolean => includes(certain.get(step), other);
  const leadsTo = (other: string, step: string): boolean => includes(ancestors.get(step), other);
  return {
    runsBefore: (other, step) => isCertain(other, step) && leadsTo(other, step),
    runsInParallel: (other, step) => isCertain(other, step) && !leadsTo(other, step),
  };
}

/** For each step, the steps from which a path leads to it. */
function ancestorsByStep(order: RunningOrder, bitOf: BitOf): Map<string, StepBits> {
  const ancestors = new Map<string, StepBits>();
  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id) ?? [];
    const byArrival = arrivals.map(({ from }) => bitOf(from) | (ancestors.get(from) ?? NONE));
    ancestors.set(id, unionOf(byArrival));
  }
  return ancestors;
}

/** For each step, the steps that every run through it includes, as a bit set. */
function certainByStep(graph: Graph, order: RunningOrder, bitOf: BitOf): Map<string, StepBits> {
  const certainAfter = certainToFollow(graph, order, bitOf);
  const certain = new Map<string, StepBits>();
  function certainWith(arrival: Transition): StepBits {
    const upToArrival = bitOf(arrival.from) | (certain.get(arrival.from) ?? NONE);
    const afterArrival = certainAfter.get(arrival) ?? NONE;
    return upToArrival | afterArrival;
  }

  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id) ?? [];
    // Nothing is certain at a step with no arrivals, such as the Start.
    if (arrivals.length === 0) continue;
    // A run may take any of the arrivals, so only what all of them guarantee is certain.
    certain.set(id, intersectionOf(arrivals.map(certainWith)));
  }
  return certain;
}

/** One way to leave a step, and the steps that are certain to run after it. */
interface ExitWithCertainSteps {
  transitions: Transition[];
  certain: StepBits;
}

/** The steps that are certain to run after a step, whichever of its forward exits a run takes. */
function certainAfterStep(graph: Graph, node: WorkflowNode, exits: ExitWithCertainSteps[]): StepBits {
  if (canStopAt(graph, node)) return NONE;
  // A step that only loops back, as in a retry, must not rule out the steps after its loop.
  if (exits.length === 0) return ALL;
  return intersectionOf(exits.map(({ certain }) => certain));
}

/** For each transition, the steps that are certain to run once it is taken, along it or in parallel, as a bit set. */
function certainToFollow(graph: Graph, order: RunningOrder, bitOf: BitOf): Map<Transition, StepBits> {
  const byTransition = new Map<Transition, StepBits>();
  const certainFromStepOn = new Map<string, StepBits>();
  for (const node of order.steps.toReversed()) {
    const exits = forwardExitsFrom(graph, order, node.id).map((transitions) => ({
      transitions,
      // A run takes all transitions of an exit in parallel, so the steps after any of them are certain.
      certain: unionOf(transitions.map(({ to }) => certainFromStepOn.get(to) ?? NONE)),
    }));
    certainFromStepOn.set(node.id, bitOf(node.id) | certainAfterStep(graph, node, exits));
    for (const { transitions, certain } of exits) {
      // A transition that is taken both before and at its port's limit is in two exits, and gets what both guarantee.
      for (const one of transitions) byTransition.set(one, (byTransition.get(one) ?? ALL) & certain);
    }
  }
  return byTransition;
}

/** A step's exits without the transitions that loop back. An exit that has no others is left out. */
function forwardExitsFrom(graph: Graph, order: RunningOrder, stepId: string): Transition[][] {
  return exitsFrom(graph, stepId)
    .map((transitions) => transitions.filter((transition) => !order.loops.has(transition)))
    .filter((transitions) => transitions.length > 0);
}

/** Whether some run completes without any of the `avoided` steps. */
export function canFinishWithout(graph: Graph, avoided: ReadonlySet<string>): boolean {
  return graph.start !== undefined && stepsThatCanFinish(graph, avoided).has(graph.start.id);
}

/**
 * The steps from which a run can complete without any of the `avoided` steps. The wires of one exit run in parallel, so
 * an exit counts only if a run can complete from every one of its targets.
 */
export function stepsThatCanFinish(graph: Graph, avoided: ReadonlySet<string>): Set<string> {
  // A run that reaches an End that fails it does not complete, so such an End is avoided too.
  const allowed = [...graph.steps.values()].filter((node) => !avoided.has(node.id) && !failureOf(node));
  const canFinish = new Set(allowed.filter((node) => canStopAt(graph, node)).map(({ id }) => id));
  const exitsByTarget = pendingExitsByTarget(graph, allowed);
  // This works backwards from the ends. The loop also visits the steps that it adds.
  for (const id of canFinish) {
    for (const exit of exitsByTarget.get(id) ?? []) {
      exit.pendingTargets--;
      if (exit.pendingTargets === 0) canFinish.add(exit.from);
    }
  }
  return canFinish;
}

interface PendingExit {
  from: string;
  /** How many of its targets are not yet known to be able to finish. */
  pendingTargets: number;
}

/** Lists each exit of `nodes` under each of its targets. The targets share one object, and so one count. */
export function pendingExitsByTarget(graph: Graph, nodes: WorkflowNode[]): Map<string, PendingExit[]> {
  const byTarget = new Map<string, PendingExit[]>();
  for (const { id } of nodes) {
    for (const transitions of exitsFrom(graph, id)) {
      const exit = { from: id, pendingTargets: transitions.length };
      for (const { to } of transitions) {
        if (!byTarget.has(to)) byTarget.set(to, []);
        byTarget.get(to)?.push(exit);
      }
    }
  }
  return byTarget;
}

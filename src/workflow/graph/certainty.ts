import { failureOf, type WorkflowNode } from '../node.ts';
import { canStopAt, exitsFrom, type Graph, type Transition } from './graph.ts';
import type { RunningOrder } from './order.ts';

/**
 * A set of watched steps, which are those that a caller will ask about. It has one bit for each, so `|` is the union
 * and `&` is the intersection.
 */
type StepSet = bigint;
/** Returns the set that holds only this step, or the empty set if the step is not watched. */
type SetOf = (stepId: string) => StepSet;

const NONE: StepSet = 0n;
const ALL: StepSet = -1n;

const unionOf = (sets: StepSet[]): StepSet => sets.reduce((union, set) => union | set, NONE);
const intersectionOf = (sets: StepSet[]): StepSet => sets.reduce((common, set) => common & set, ALL);

interface CertainSteps {
  /** Whether `watchedStep` has run on every path to `step`. */
  runsBefore(watchedStep: string, step: string): boolean;
  /**
   * Whether every run that reaches `step` also runs `watchedStep`, although no path leads from `watchedStep` to
   * `step`.
   */
  runsInParallel(watchedStep: string, step: string): boolean;
}

/** Computes, for each step, which of the `watched` steps are certain to run if a run reaches it. */
export function certainSteps(graph: Graph, order: RunningOrder, watched: ReadonlySet<string>): CertainSteps {
  const bitPositions = new Map([...watched].map((id, index) => [id, BigInt(index)]));
  function setOf(stepId: string): StepSet {
    const position = bitPositions.get(stepId);
    return position === undefined ? NONE : 1n << position;
  }
  const includes = (set: StepSet | undefined, stepId: string): boolean => ((set ?? NONE) & setOf(stepId)) !== NONE;

  const certain = certainByStep(graph, order, setOf);
  const ancestors = ancestorsByStep(order, setOf);
  const isCertain = (watchedStep: string, step: string): boolean => includes(certain.get(step), watchedStep);
  const leadsTo = (watchedStep: string, step: string): boolean => includes(ancestors.get(step), watchedStep);
  return {
    runsBefore: (watchedStep, step) => isCertain(watchedStep, step) && leadsTo(watchedStep, step),
    runsInParallel: (watchedStep, step) => isCertain(watchedStep, step) && !leadsTo(watchedStep, step),
  };
}

/** For each step, the watched steps from which a path leads to it. */
function ancestorsByStep(order: RunningOrder, setOf: SetOf): Map<string, StepSet> {
  const ancestors = new Map<string, StepSet>();
  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id) ?? [];
    const byArrival = arrivals.map(({ from }) => setOf(from) | (ancestors.get(from) ?? NONE));
    ancestors.set(id, unionOf(byArrival));
  }
  return ancestors;
}

/** For each step, the watched steps that every run through it includes. */
function certainByStep(graph: Graph, order: RunningOrder, setOf: SetOf): Map<string, StepSet> {
  const certainAfter = certainToFollow(graph, order, setOf);
  const certain = new Map<string, StepSet>();
  function certainWith(arrival: Transition): StepSet {
    const upToArrival = setOf(arrival.from) | (certain.get(arrival.from) ?? NONE);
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

/** For each transition, the watched steps that are certain to run once it is taken, along it or in parallel. */
function certainToFollow(graph: Graph, order: RunningOrder, setOf: SetOf): Map<Transition, StepSet> {
  const certainAfter = new Map<Transition, StepSet>();
  // For each step: the watched steps that are certain to run from there on, including itself.
  const certainFromStep = new Map<string, StepSet>();
  for (const node of order.steps.toReversed()) {
    // If a run can end at this step, no later step is certain.
    let onEveryExit = canStopAt(graph, node) ? NONE : ALL;
    for (const transitions of exitsFrom(graph, node.id)) {
      const onward = transitions.filter((transition) => !order.loops.has(transition));
      // An exit that only loops back returns to this step later, so it rules nothing out.
      if (onward.length === 0) continue;
      // The transitions of one exit run in parallel, so the steps after any of them are certain.
      const onThisExit = unionOf(onward.map(({ to }) => certainFromStep.get(to) ?? NONE));
      for (const transition of onward) {
        // A transition may be in both the usual exit and the exit at a limit. Only what both guarantee is certain.
        const onOtherExit = certainAfter.get(transition) ?? ALL;
        certainAfter.set(transition, onOtherExit & onThisExit);
      }
      onEveryExit &= onThisExit;
    }
    certainFromStep.set(node.id, onEveryExit | setOf(node.id));
  }
  return certainAfter;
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

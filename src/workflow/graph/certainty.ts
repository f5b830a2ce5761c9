import { failureOf, type WorkflowNode } from '../node.ts';
import { canStopAt, exitsFrom, type Graph, type Transition } from './graph.ts';
import type { RunningOrder } from './order.ts';

/**
 * The watched steps are those that a caller will ask about. A set of them is a bigint with one bit for each, so `|` is
 * the union and `&` is the intersection. This one contains them all.
 */
const ALL = -1n;

const unionOf = (sets: bigint[]): bigint => sets.reduce((union, set) => union | set, 0n);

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
  const bits = new Map([...watched].map((id, index) => [id, BigInt(index)]));
  const bitOf = (id: string): bigint => {
    const index = bits.get(id);
    return index === undefined ? 0n : 1n << index;
  };
  const certainAfter = certainToFollow(graph, order, bitOf);
  // For each step: the watched steps that every run through it includes, and those from which a path leads to it.
  const certain = new Map<string, bigint>();
  const ancestors = new Map<string, bigint>();

  for (const { id } of order.steps) {
    const arrivals = order.incoming.get(id) ?? [];
    // An intersection starts from the full set. A step with no arrivals, such as the Start, has no certain steps.
    let certainHere = arrivals.length > 0 ? ALL : 0n;
    let ancestorsHere = 0n;
    for (const arrival of arrivals) {
      const { from } = arrival;
      const certainByThisArrival = (certain.get(from) ?? 0n) | bitOf(from) | (certainAfter.get(arrival) ?? 0n);
      // A step is certain only if it is so by every arrival, but one arrival is enough to make it an ancestor.
      certainHere &= certainByThisArrival;
      ancestorsHere |= (ancestors.get(from) ?? 0n) | bitOf(from);
    }
    certain.set(id, certainHere);
    ancestors.set(id, ancestorsHere);
  }
  const has = (sets: Map<string, bigint>, step: string, member: string): boolean =>
    ((sets.get(step) ?? 0n) & bitOf(member)) !== 0n;
  return {
    runsBefore: (watchedStep, step) => has(certain, step, watchedStep) && has(ancestors, step, watchedStep),
    runsInParallel: (watchedStep, step) => has(certain, step, watchedStep) && !has(ancestors, step, watchedStep),
  };
}

/** For each transition, the watched steps that are certain to run once it is taken, along it or in parallel. */
function certainToFollow(graph: Graph, order: RunningOrder, bitOf: (id: string) => bigint): Map<Transition, bigint> {
  const certainAfter = new Map<Transition, bigint>();
  // For each step: the watched steps that are certain to run from there on, including itself.
  const certainFromStep = new Map<string, bigint>();
  for (const node of order.steps.toReversed()) {
    // If a run can end at this step, no later step is certain.
    let onEveryExit = canStopAt(graph, node) ? 0n : ALL;
    for (const transitions of exitsFrom(graph, node.id)) {
      const onward = transitions.filter((transition) => !order.loops.has(transition));
      // An exit that only loops back returns to this step later, so it rules nothing out.
      if (onward.length === 0) continue;
      // The transitions of one exit run in parallel, so the steps after any of them are certain.
      const onThisExit = unionOf(onward.map(({ to }) => certainFromStep.get(to) ?? 0n));
      for (const transition of onward) {
        // A transition may be in both the usual exit and the exit at a limit. Only what both guarantee is certain.
        const onOtherExit = certainAfter.get(transition) ?? ALL;
        certainAfter.set(transition, onOtherExit & onThisExit);
      }
      onEveryExit &= onThisExit;
    }
    certainFromStep.set(node.id, onEveryExit | bitOf(node.id));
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

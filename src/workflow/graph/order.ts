import type { Flow } from '../document.ts';
import { loopOf, resolvedCallOf, type WorkflowNode } from '../node.ts';
import { buildGraph, type Graph, type Transition, transitionsFrom } from './graph.ts';

export interface RunningOrder {
  /** Every step that the start reaches. Each comes after all steps that lead to it, not counting loops. */
  steps: WorkflowNode[];
  /** The transitions that return to an earlier step. */
  loops: ReadonlySet<Transition>;
  /** By step: the transitions that lead to it, not counting loops. */
  incoming: ReadonlyMap<string, Transition[]>;
}

interface ClassifiedTransitions extends Pick<RunningOrder, 'loops' | 'incoming'> {
  /** The steps from which a run can finish without taking a loop. */
  canEndWithoutLoop: ReadonlySet<string>;
}

/** Sorts the steps topologically: a step is listed once every forward transition into it has been passed. */
export function runningOrder(graph: Graph): RunningOrder {
  const classified = classifyTransitions(graph);
  const { loops, incoming } = classified;
  const missingArrivals = new Map([...incoming].map(([id, transitions]) => [id, transitions.length]));
  const steps: WorkflowNode[] = [];
  // A stack keeps each branch's steps together.
  const ready = graph.start ? [graph.start] : [];
  for (let step = ready.pop(); step; step = ready.pop()) {
    steps.push(step);
    // The target that is pushed last is listed first.
    for (const { to } of onwardFrom(graph, step, classified).reverse()) {
      const missing = (missingArrivals.get(to) ?? 0) - 1;
      missingArrivals.set(to, missing);
      const target = graph.steps.get(to);
      if (missing === 0 && target) ready.push(target);
    }
  }
  return { steps, loops, incoming };
}

/** A step's forward transitions, in the order in which their targets should be listed. */
function onwardFrom(
  graph: Graph,
  step: WorkflowNode,
  { loops, canEndWithoutLoop }: ClassifiedTransitions,
): Transition[] {
  const onward = transitionsFrom(graph, step.id).filter((transition) => !loops.has(transition));
  // The order of the ports puts the body of a for-each first, and also the steps of a called workflow.
  if (loopOf(step) || resolvedCallOf(step)?.body) return onward;
  // A branch that only loops back, such as a retry, comes first, so that the way to the end is listed last.
  const onlyLoopingBack = onward.filter(({ to }) => !canEndWithoutLoop.has(to));
  const leadingToEnd = onward.filter(({ to }) => canEndWithoutLoop.has(to));
  return [...onlyLoopingBack, ...leadingToEnd];
}

/** Steps in running order, then whatever else is on the canvas. */
export function nodesInOrder(flow: Flow): WorkflowNode[] {
  return [...new Set([...runningOrder(buildGraph(flow)).steps, ...flow.nodes])];
}

/**
 * Walks depth first from the start. A transition to a step on the current path is a loop. The same walk finds the steps
 * from which a run can reach an end without taking a loop.
 */
function classifyTransitions(graph: Graph): ClassifiedTransitions {
  const canEndWithoutLoop = new Set<string>();
  const loops = new Set<Transition>();
  const incoming = new Map<string, Transition[]>();
  // The path is a stack of our own, because a long flow would overflow the call stack.
  const path = graph.start ? [{ id: graph.start.id, nextIndex: 0 }] : [];
  const onPath = new Set(path.map(({ id }) => id));
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const leaving = transitionsFrom(graph, top.id);
    const transition = leaving[top.nextIndex++];
    if (!transition) {
      // All transitions of this step have been followed.
      if (leaving.length === 0 || leaving.some(({ to }) => canEndWithoutLoop.has(to))) canEndWithoutLoop.add(top.id);
      onPath.delete(top.id);
      path.pop();
    } else if (onPath.has(transition.to)) {
      loops.add(transition);
    } else if (incoming.has(transition.to)) {
      incoming.get(transition.to)?.push(transition);
    } else {
      incoming.set(transition.to, [transition]);
      onPath.add(transition.to);
      path.push({ id: transition.to, nextIndex: 0 });
    }
  }
  return { loops, incoming, canEndWithoutLoop };
}

export const forwardTransitions = (graph: Graph, order: RunningOrder, id: string): Transition[] =>
  transitionsFrom(graph, id).filter((transition) => !order.loops.has(transition));

import type { Flow, FlowId } from '../workflow/document.ts';
import { buildGraph, transitionsByPort } from '../workflow/graph/graph.ts';
import { findJoins } from '../workflow/graph/joins.ts';
import { runningOrder } from '../workflow/graph/order.ts';
import { isKnown, type KnownNode, subjectOf, titleOf } from '../workflow/node.ts';
import { excerpt } from '../workflow/values.ts';

export interface Jump {
  /** A step's number. */
  to: number;
  /** The id of the wire that it leaves by. */
  wire: string;
  loops: boolean;
  maxIterations?: number;
}

export interface PlannedStep {
  node: KnownNode;
  /** The start is 0. */
  number: number;
  title: string;
  /** By port; an unwired one is absent. Several jumps from one port run in parallel. */
  exits: Map<string, Jump[]>;
  /** The parallel paths that meet here, each as the steps by which it may arrive. */
  waitsFor: number[][];
}

/** A flow's steps in running order. */
export interface Plan {
  flowId: FlowId;
  steps: PlannedStep[];
  hasParallelPaths: boolean;
}

export function planFlow(flow: Flow, flowId: FlowId): Plan {
  const graph = buildGraph(flow);
  const order = runningOrder(graph);
  const joins = findJoins(graph, order);
  const numbers = new Map(order.steps.map(({ id }, index) => [id, index]));
  const numberOf = (id: string): number => numbers.get(id) ?? 0;
  let hasParallelPaths = false;

  const steps = order.steps.filter(isKnown).map((node): PlannedStep => {
    const exits = new Map<string, Jump[]>();
    for (const [port, transitions] of transitionsByPort(graph, node.id)) {
      hasParallelPaths ||= transitions.length > 1;
      const jumps = transitions.map((transition) => ({
        to: numberOf(transition.to),
        wire: transition.connection.id,
        loops: order.loops.has(transition),
        maxIterations: transition.maxIterations,
      }));
      exits.set(port, jumps);
    }
    const waitsFor = (joins.get(node.id)?.paths ?? [])
      .map((path) => [...new Set(path.map(({ from }) => numberOf(from)))].sort((a, b) => a - b))
      .sort((a, b) => (a[0] ?? 0) - (b[0] ?? 0));
    return { node, number: numberOf(node.id), title: excerpt(readableTitle(node), 100), exits, waitsFor };
  });
  return { flowId, steps, hasParallelPaths };
}

/** Older files name a step after its id, such as `agent-1763412`, which tells a reader nothing. */
export function readableTitle(node: KnownNode): string {
  const title = titleOf(node);
  if (!(title === node.id ? /[-_]\d+$/ : /-\d{10,}$/).test(title)) return title;
  return excerpt(subjectOf(node) ?? '', 50) || title;
}

import type { Connection, Flow } from '../document.ts';
import { isDisabled, nodesById } from '../flows.ts';
import { kindOf, portsOf, takesInput, type WorkflowNode } from '../node.ts';
import { groupBy } from '../values.ts';

export interface Transition {
  from: string;
  port: string;
  to: string;
  maxIterations?: number;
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

export function buildGraph(flow: Flow): Graph {
  const nodes = nodesById(flow);
  const steps = new Map<string, WorkflowNode>();
  for (const node of nodes.values()) {
    const { role } = kindOf(node);
    if (role !== 'decor' && !(role === 'step' && isDisabled(flow, node))) steps.set(node.id, node);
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

  /** A disabled decision decides nothing, so the bridge takes its first wired port. */
  const wiresPast = (node: WorkflowNode): Connection[] => wiresByPort(node).find((wires) => wires.length > 0) ?? [];

  function transitionsOf(portWires: Connection[]): Transition[] {
    const transitions: Transition[] = [];
    const seen = new Set<string>();
    for (const connection of portWires) {
      const pending = [connection];
      for (const { to, maxIterations } of pending) {
        const target = nodes.get(to);
        if (!target || seen.has(to)) continue;
        seen.add(to);
        if (steps.has(to))
          transitions.push({ from: connection.from, port: connection.fromPort, to, maxIterations, connection });
        else
          pending.push(
            ...wiresPast(target).map((wire) => ({ ...wire, maxIterations: wire.maxIterations ?? maxIterations })),
          );
      }
    }
    return transitions;
  }

  const outgoing = new Map<string, Transition[]>();
  for (const node of steps.values()) outgoing.set(node.id, wiresByPort(node).flatMap(transitionsOf));
  return { start: flow.nodes.find(({ type }) => type === 'start'), steps, outgoing };
}

export const transitionsFrom = (graph: Graph, nodeId: string): Transition[] => graph.outgoing.get(nodeId) ?? [];

/** A step's transitions, port by port. Several on one port run in parallel. */
export function transitionsByPort(graph: Graph, nodeId: string): Map<string, Transition[]> {
  return groupBy(transitionsFrom(graph, nodeId), ({ port }) => port);
}

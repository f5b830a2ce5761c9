import { nodesById } from '../flows.ts';
import { type Graph, isWhenExhausted, transitionsByPort } from '../graph/graph.ts';
import { isChoice, isEnd, isFailure, isKnown, isStart, portsOf, takesInput, type WorkflowNode } from '../node.ts';
import { finding, type Problem } from '../problem.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkWires({ flow, graph, reached }: FlowContext): Iterable<Problem> {
  const nodes = nodesById(flow);
  for (const wire of flow.connections) {
    const from = nodes.get(wire.from);
    const to = nodes.get(wire.to);
    if (from && !to && reached.has(from.id) && !transitionsByPort(graph, from.id).has(wire.fromPort)) {
      // Git merges cleanly when one branch leads a wire to a step that the other removes.
      yield onNode(from, finding('WIRE_TARGET_MISSING', { id: wire.to }));
    } else if (!from || !to) {
      const found = finding('WIRE_DANGLING', { id: from ? wire.to : wire.from });
      const known = from ?? to;
      yield known ? onNode(known, found) : found;
    } else if (!takesInput(to)) {
      yield onNode(to, finding('WIRE_TARGET_INVALID'));
    } else if (isKnown(from) && !portsOf(from).some(({ id }) => id === wire.fromPort)) {
      yield onNode(from, finding('WIRE_PORT_UNKNOWN', { port: wire.fromPort }));
    }
  }
}

export function* checkPaths({ flow, graph, order, reached }: FlowContext): Iterable<Problem> {
  const [start, ...moreStarts] = flow.nodes.filter(isStart);
  if (!start) {
    yield finding('START_MISSING');
    return;
  }
  for (const extra of moreStarts) yield onNode(extra, finding('START_DUPLICATE'));
  if (!order.steps.some(isEnd)) yield finding('END_UNREACHABLE');
  for (const node of graph.steps.values()) {
    if (reached.has(node.id)) yield* checkExits(graph, node);
    else if (!isStart(node)) yield onNode(node, finding('UNREACHABLE'));
  }
}

function* checkExits(graph: Graph, node: WorkflowNode): Iterable<Problem> {
  const wired = transitionsByPort(graph, node.id);
  for (const wires of wired.values()) {
    const hasLimit = wires.some(({ maxIterations, whenExhausted }) => maxIterations && !whenExhausted);
    if (!hasLimit && wires.some(isWhenExhausted)) yield onNode(node, finding('WIRE_NEVER_TAKEN'));
  }
  for (const port of portsOf(node)) {
    // An unwired failure port fails the run, and a for-each has a check of its own for its body.
    if (wired.has(port.id) || isFailure(port) || port.role === 'each') continue;
    if (isChoice(port)) yield onNode(node, finding('BRANCH_UNWIRED', { label: port.label ?? port.id }));
    else yield onNode(node, finding('DEAD_END'));
  }
}

import type { Connection } from '../document.ts';
import { nodesById } from '../flows.ts';
import { type Graph, isWhenExhausted, transitionsByPort } from '../graph/graph.ts';
import {
  findPort,
  isChoice,
  isEnd,
  isFailure,
  isKnown,
  isStart,
  portsOf,
  takesInput,
  type WorkflowNode,
} from '../node.ts';
import { finding, type Problem } from '../problem.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkWires(context: FlowContext): Iterable<Problem> {
  for (const wire of context.flow.connections) {
    const problem = problemOfWire(wire, context);
    if (problem) yield problem;
  }
}

function problemOfWire(wire: Connection, { flow, graph, reached }: FlowContext): Problem | undefined {
  const from = nodesById(flow).get(wire.from);
  const to = nodesById(flow).get(wire.to);
  if (!from) {
    const dangling = finding('WIRE_DANGLING', { id: wire.from });
    return to ? onNode(to, dangling) : dangling;
  }
  if (!to) {
    // This can follow a git merge, in which one branch added the wire and the other removed its target. It cuts a run
    // short if the run can get here and no other wire of the port leads to a step.
    const cutsRunShort = reached.has(from.id) && !transitionsByPort(graph, from.id).has(wire.fromPort);
    return onNode(from, finding(cutsRunShort ? 'WIRE_TARGET_MISSING' : 'WIRE_DANGLING', { id: wire.to }));
  }
  if (!takesInput(to)) return onNode(to, finding('WIRE_TARGET_INVALID'));
  const isPortUnknown = isKnown(from) && !findPort(from, wire.fromPort);
  return isPortUnknown ? onNode(from, finding('WIRE_PORT_UNKNOWN', { port: wire.fromPort })) : undefined;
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

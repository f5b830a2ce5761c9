import { nodesById } from '../flows.ts';
import { transitionsByPort } from '../graph/graph.ts';
import { isKnown, portsOf, takesInput } from '../node.ts';
import { error, type Problem, warning } from '../problem.ts';
import { type FlowContext, onNode } from './context.ts';

export function* checkWires({ flow }: FlowContext): Iterable<Problem> {
  const nodes = nodesById(flow);
  for (const wire of flow.connections) {
    const from = nodes.get(wire.from);
    const to = nodes.get(wire.to);
    if (!from || !to) {
      const finding = warning(
        'WIRE_DANGLING',
        `A wire names the step "${from ? wire.to : wire.from}", which does not exist, and is ignored. Restore the step or remove the wire.`,
      );
      const known = from ?? to;
      yield known ? onNode(known, finding) : finding;
    } else if (!takesInput(to)) {
      yield onNode(
        to,
        warning(
          'WIRE_TARGET_INVALID',
          'It takes no incoming wire, so the one that ends here is ignored. Remove the wire.',
        ),
      );
    } else if (isKnown(from) && !portsOf(from).some(({ id }) => id === wire.fromPort)) {
      yield onNode(
        from,
        warning(
          'WIRE_PORT_UNKNOWN',
          `A wire leaves by the port "${wire.fromPort}", which does not exist, and is ignored. Reconnect or remove the wire.`,
        ),
      );
    }
  }
}

export function* checkPaths({ flow, graph, order, reached }: FlowContext): Iterable<Problem> {
  const [start, ...moreStarts] = flow.nodes.filter(({ type }) => type === 'start');
  if (!start) {
    yield error('START_MISSING', 'There is no start. Add a Start step.');
    return;
  }
  for (const extra of moreStarts)
    yield onNode(extra, error('START_DUPLICATE', 'A flow has one start. Delete this one.'));
  if (!order.steps.some(({ type }) => type === 'end')) {
    yield warning('END_UNREACHABLE', 'No path leads to an end. Connect the last step to an End step.');
  }
  for (const node of graph.steps.values()) {
    if (!reached.has(node.id)) {
      if (node.type !== 'start')
        yield onNode(
          node,
          warning('UNREACHABLE', 'No path from the start leads here, so it is not exported. Connect it.'),
        );
      continue;
    }
    const wired = transitionsByPort(graph, node.id);
    for (const { label } of portsOf(node).filter(({ id }) => !wired.has(id))) {
      yield label === undefined
        ? onNode(node, warning('DEAD_END', 'Nothing follows, so the path stops here. Connect it to a step or an end.'))
        : onNode(node, warning('BRANCH_UNWIRED', `"${label}" leads nowhere, so the path stops there. Connect it.`));
    }
  }
}

import type { Flow, FlowId, Workflow } from '../document.ts';
import { allFlows, findFlow, flowOf, nodeOf } from '../flows.ts';
import { boundsOf, rectOf } from '../geometry.ts';
import { buildGraph, transitionsFrom } from '../graph/graph.ts';
import { runningOrder } from '../graph/order.ts';
import { layOutFlow } from '../layout.ts';
import { isEnd, isStart, isStep, type WorkflowNode } from '../node.ts';
import { freeSpot, STEP_GAP, spotAfter, withLayout } from '../placement.ts';
import { moveNodesTo, openGap } from './arrange.ts';
import { amongNodes } from './file-order.ts';
import { editFlow } from './flow.ts';

export function tidy(workflow: Workflow, flowId?: FlowId): Workflow {
  return editFlow(workflow, flowId, (flow) => ({ nodes: withLayout(flow, layOutFlow(flow)).nodes }));
}

/** Steps that were added with no wire wait in a column at the left. This gives those now connected a place in the flow. */
export function placeConnected(before: Workflow, after: Workflow): Workflow {
  return allFlows(after).reduce((result, { flowId }) => placeIn(result, findFlow(before, flowId), flowId), after);
}

function placeIn(workflow: Workflow, earlier: Flow | undefined, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  if (flow.connections === earlier?.connections) return workflow;
  const graph = buildGraph(flow);
  const { steps, incoming, loops } = runningOrder(graph);
  const settled = new Set(earlier && runningOrder(buildGraph(earlier)).steps.map(({ id }) => id));
  const left = boundsOf(flow.nodes.map((node) => rectOf(flow, node))).x;
  const xOf = (id: string): number => rectOf(flow, nodeOf(flow, id)).x;
  // So does an end that the flow has grown past while nothing led to it.
  const waits = (node: WorkflowNode): boolean =>
    xOf(node.id) === left ||
    (isEnd(node) && (incoming.get(node.id) ?? []).some(({ from }) => xOf(from) >= xOf(node.id)));
  const waiting = new Set(
    steps.filter((node) => !isStart(node) && !settled.has(node.id) && waits(node)).map(({ id }) => id),
  );
  if (waiting.size === 0) return workflow;
  // With no step that anybody has placed, there is no arrangement to keep.
  if (!steps.some((node) => isStep(node) && settled.has(node.id))) return tidy(workflow, flowId);

  function placedAfter(id: string): string[] {
    const ahead = new Set([id]);
    for (const step of ahead) {
      if (!waiting.has(step)) continue;
      for (const transition of transitionsFrom(graph, step)) if (!loops.has(transition)) ahead.add(transition.to);
    }
    return [...ahead].filter((step) => !waiting.has(step));
  }

  return [...waiting].reduce((result, id) => {
    const now = flowOf(result, flowId);
    const spots = (incoming.get(id) ?? []).map(({ from, port }) => spotAfter(now, nodeOf(now, from), port));
    const wanted = { ...rectOf(now, nodeOf(now, id)), ...spots.reduce((a, b) => (b.x > a.x ? b : a)) };
    const nextX = Math.min(...placedAfter(id).map((next) => rectOf(now, nodeOf(now, next)).x));
    // One step finds room below the others, which then need not move.
    const roomy =
      waiting.size === 1
        ? result
        : openGap(result, Math.max(nextX, wanted.x - STEP_GAP.x), wanted.x + wanted.width + STEP_GAP.x - nextX, flowId);
    const placed = moveNodesTo(roomy, new Map([[id, freeSpot(flowOf(roomy, flowId), wanted)]]), flowId);
    return editFlow(placed, flowId, (next) => ({
      nodes: amongNodes(
        next.nodes.filter((node) => node.id !== id),
        [nodeOf(next, id)],
      ),
    }));
  }, workflow);
}

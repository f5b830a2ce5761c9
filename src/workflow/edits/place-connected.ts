import type { Flow, FlowId, Workflow } from '../document.ts';
import { allFlows, findFlow, flowOf, nodeOf } from '../flows.ts';
import { boundsOf, rectOf } from '../geometry.ts';
import { buildGraph, transitionsFrom } from '../graph/graph.ts';
import { runningOrder } from '../graph/order.ts';
import { isEnd, isStart, isStep, type WorkflowNode } from '../node.ts';
import { freeSpot, STEP_GAP, spotAfter } from '../placement.ts';
import { moveNodesTo, openGap } from './arrange.ts';
import { tidy } from './auto-layout.ts';
import { amongNodes } from './file-order.ts';
import { editFlow } from './flow.ts';

/**
 * Steps that were added with no wire wait in a column at the left. This moves those that are now connected into
 * the flow.
 */
export function placeConnected(before: Workflow, after: Workflow): Workflow {
  if (before.autoLayout || after.autoLayout) return after;
  return allFlows(after).reduce((result, { flowId }) => placeIn(result, findFlow(before, flowId), flowId), after);
}

function placeIn(workflow: Workflow, earlier: Flow | undefined, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  if (flow.connections === earlier?.connections) return workflow;
  const graph = buildGraph(flow);
  const { steps, incoming, loops } = runningOrder(graph);
  const alreadyConnected = new Set(earlier && runningOrder(buildGraph(earlier)).steps.map(({ id }) => id));
  const left = boundsOf(flow.nodes.map((node) => rectOf(flow, node))).x;
  const xOf = (id: string): number => rectOf(flow, nodeOf(flow, id)).x;
  function needsPlace(node: WorkflowNode): boolean {
    if (isStart(node) || alreadyConnected.has(node.id)) return false;
    if (xOf(node.id) === left) return true;
    // An end also needs a new place if the flow grew past it while nothing led to it.
    const arriving = incoming.get(node.id) ?? [];
    return isEnd(node) && arriving.some(({ from }) => xOf(from) >= xOf(node.id));
  }
  const waiting = new Set(steps.filter(needsPlace).map(({ id }) => id));
  if (waiting.size === 0) return workflow;
  // If no step was connected before, there is no arrangement to keep.
  if (!steps.some((node) => isStep(node) && alreadyConnected.has(node.id))) return tidy(workflow, flowId);

  /** The nearest steps after this one that already have a place. */
  function placedAfter(id: string): string[] {
    const ahead = new Set([id]);
    for (const step of ahead) {
      if (!waiting.has(step)) continue;
      for (const transition of transitionsFrom(graph, step)) if (!loops.has(transition)) ahead.add(transition.to);
    }
    return [...ahead].filter((step) => !waiting.has(step));
  }

  function placeStep(result: Workflow, id: string): Workflow {
    const current = flowOf(result, flowId);
    const spots = (incoming.get(id) ?? []).map(({ from, port }) => spotAfter(current, nodeOf(current, from), port));
    const rightmost = spots.reduce((a, b) => (b.x > a.x ? b : a));
    const wanted = { ...rectOf(current, nodeOf(current, id)), ...rightmost };
    const nextX = Math.min(...placedAfter(id).map((next) => rectOf(current, nodeOf(current, next)).x));
    const gapX = Math.max(nextX, wanted.x - STEP_GAP.x);
    const gapWidth = wanted.x + wanted.width + STEP_GAP.x - nextX;
    const withRoom = openGap(result, gapX, gapWidth, flowId);
    const spot = freeSpot(flowOf(withRoom, flowId), wanted);
    const placed = moveNodesTo(withRoom, new Map([[id, spot]]), flowId);
    return editFlow(placed, flowId, (next) => {
      const others = next.nodes.filter((node) => node.id !== id);
      return { nodes: amongNodes(others, [nodeOf(next, id)]) };
    });
  }

  return [...waiting].reduce(placeStep, workflow);
}

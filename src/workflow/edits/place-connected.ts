import type { Flow, FlowId, Workflow } from '../document.ts';
import { allFlows, findFlow, flowOf, nodeOf } from '../flows.ts';
import { boundsOfNodes, rectOf } from '../geometry.ts';
import { buildGraph, type Graph, type Transition, transitionsFrom } from '../graph/graph.ts';
import { type RunningOrder, runningOrder } from '../graph/order.ts';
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
  let result = after;
  for (const { flowId } of allFlows(after)) result = placeConnectedInFlow(result, findFlow(before, flowId), flowId);
  return result;
}

/** `earlier` is the same flow before the edit. It is undefined if the edit created the flow. */
function placeConnectedInFlow(workflow: Workflow, earlier: Flow | undefined, flowId: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  if (flow.connections === earlier?.connections) return workflow;
  const graph = buildGraph(flow);
  const order = runningOrder(graph);
  const alreadyConnected = new Set(earlier && runningOrder(buildGraph(earlier)).steps.map(({ id }) => id));
  const newlyConnected = order.steps.filter((node) => !isStart(node) && !alreadyConnected.has(node.id));
  const waiting = stepsOutOfPlace(flow, order, newlyConnected);
  if (waiting.size === 0) return workflow;
  // If no step was connected before, there is no arrangement to keep.
  if (!order.steps.some((node) => isStep(node) && alreadyConnected.has(node.id))) return tidy(workflow, flowId);

  let result = workflow;
  for (const id of waiting) {
    const nextIds = nearestPlacedAfter(id, graph, order, waiting);
    result = placeBetween(result, id, order.incoming.get(id) ?? [], nextIds, flowId);
  }
  return result;
}

/**
 * The ids of the `candidates` that need a new position. A step that an agent adds unwired is put at the flow's left
 * edge, so one that is still there needs one. So does an end that is not to the right of the steps that lead to it.
 */
function stepsOutOfPlace(flow: Flow, { incoming }: RunningOrder, candidates: WorkflowNode[]): Set<string> {
  const leftEdge = boundsOfNodes(flow).x;
  const xOf = (id: string): number => rectOf(flow, nodeOf(flow, id)).x;
  function isOutOfPlace(node: WorkflowNode): boolean {
    if (xOf(node.id) === leftEdge) return true;
    const arrivals = incoming.get(node.id) ?? [];
    return isEnd(node) && arrivals.some(({ from }) => xOf(from) >= xOf(node.id));
  }
  return new Set(candidates.filter(isOutOfPlace).map(({ id }) => id));
}

/** The nearest steps after this one that are not `waiting` for a place. */
function nearestPlacedAfter(id: string, graph: Graph, { loops }: RunningOrder, waiting: Set<string>): string[] {
  const ahead = new Set([id]);
  for (const step of ahead) {
    if (!waiting.has(step)) continue;
    for (const transition of transitionsFrom(graph, step)) {
      if (!loops.has(transition)) ahead.add(transition.to);
    }
  }
  return [...ahead].filter((step) => !waiting.has(step));
}

/** Moves a step to the right of the steps that lead to it. The steps in `nextIds` make room. */
function placeBetween(
  workflow: Workflow,
  id: string,
  arrivals: Transition[],
  nextIds: string[],
  flowId: FlowId,
): Workflow {
  const flow = flowOf(workflow, flowId);
  const spots = arrivals.map(({ from, port }) => spotAfter(flow, nodeOf(flow, from), port));
  const rightmost = spots.reduce((a, b) => (b.x > a.x ? b : a));
  const wanted = { ...rectOf(flow, nodeOf(flow, id)), ...rightmost };
  const nextX = Math.min(...nextIds.map((next) => rectOf(flow, nodeOf(flow, next)).x));
  // If the next steps are far enough away, or there are none and `nextX` is Infinity, this is not positive and no gap
  // opens.
  const gapWidth = wanted.x + wanted.width + STEP_GAP.x - nextX;
  // The gap never opens before the right edge of the previous steps, so that they stay where they are.
  const previousRightEdge = wanted.x - STEP_GAP.x;
  const gapX = Math.max(nextX, previousRightEdge);
  const withRoom = openGap(workflow, gapX, gapWidth, flowId);
  const spot = freeSpot(flowOf(withRoom, flowId), wanted);
  const moved = moveNodesTo(withRoom, new Map([[id, spot]]), flowId);
  // The step also moves beside its new neighbour in the file.
  return editFlow(moved, flowId, (current) => {
    const others = current.nodes.filter((node) => node.id !== id);
    return { nodes: amongNodes(others, [nodeOf(current, id)]) };
  });
}

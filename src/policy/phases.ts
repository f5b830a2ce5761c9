import type { Flow } from '../workflow/document.ts';
import { coveredNodeIds, groupOf, phaseOf } from '../workflow/flows.ts';
import { buildGraph, canStopAt, type Graph, transitionsByPort, transitionsFrom } from '../workflow/graph/graph.ts';
import { type RunningOrder, runningOrder } from '../workflow/graph/order.ts';
import { failureOf, isStep, type WorkflowNode } from '../workflow/node.ts';
import { groupBy } from '../workflow/values.ts';

/** The main flow as it runs, for finding where a phase starts and ends. */
export interface PhasedFlow {
  flow: Flow;
  graph: Graph;
  order: RunningOrder;
  /** The steps that a hook can follow, in running order. */
  steps: WorkflowNode[];
  /** The steps of each phase that a run can reach. */
  phases: Map<string, WorkflowNode[]>;
}

const NO_PHASE = '';

export function phasedFlowOf(flow: Flow): PhasedFlow {
  const graph = buildGraph(flow);
  const order = runningOrder(graph);
  const steps = order.steps.filter(isStep);
  const phases = groupBy(steps, (node) => phaseOf(flow, node) ?? NO_PHASE);
  phases.delete(NO_PHASE);
  return { flow, graph, order, steps, phases };
}

/**
 * The ids of the steps after which a run can complete without another step of the phase. The walk goes backwards, so
 * the steps that follow a step are decided before it.
 */
function stepsThatCanBeLast({ graph, order }: PhasedFlow, inPhase: Set<string>): Set<string> {
  const canBeLast = new Set<string>();
  for (const node of order.steps.toReversed()) {
    const failsTheRun = failureOf(node) !== undefined;
    if (failsTheRun) continue;
    const ports = [...transitionsByPort(graph, node.id).values()];
    // All wires from one port run in parallel, so each of them must be able to finish outside the phase.
    const leavesPhase = ports.some((port) => port.every(({ to }) => canBeLast.has(to) && !inPhase.has(to)));
    if (canStopAt(graph, node) || leavesPhase) canBeLast.add(node.id);
  }
  return canBeLast;
}

/** Returns the ids of the steps, each replaced by the id of its group if that whole group is in the phase. */
function groupOrStepIds(flow: Flow, steps: WorkflowNode[], phase: string): string[] {
  const inOtherPhase = flow.nodes.filter((node) => node.phase && phaseOf(flow, node) !== phase);
  const mixedGroupIds = new Set(inOtherPhase.map(({ parentId }) => parentId));
  return steps.map((step) => {
    const group = groupOf(flow, step);
    const isGroupInPhase = group && phaseOf(flow, group) === phase && !mixedGroupIds.has(group.id);
    return isGroupInPhase ? group.id : step.id;
  });
}

/** Where the hooks of a phase go: after each step that can be its last in a run, or after the group that is the phase. */
export function endsOfPhase(phasedFlow: PhasedFlow, phase: string): string[] {
  const members = phasedFlow.phases.get(phase) ?? [];
  const inPhase = new Set(members.map(({ id }) => id));
  const canBeLast = stepsThatCanBeLast(phasedFlow, inPhase);
  const ends = members.filter(({ id }) => canBeLast.has(id));
  // If no run can complete after the phase, its hooks still need a place, so they go after its final step.
  const lastSteps = ends.length > 0 ? ends : members.slice(-1);
  return [...new Set(groupOrStepIds(phasedFlow.flow, lastSteps, phase))];
}

/**
 * Returns the given steps (for a group, its members) and all steps after or before them. Loop wires are not
 * followed.
 */
export function reachOf(
  { flow, graph, order }: PhasedFlow,
  nodeIds: string[],
  direction: 'after' | 'before',
): Set<string> {
  const reached = new Set(nodeIds.flatMap((id) => coveredNodeIds(flow, id)));
  for (const id of reached) {
    if (direction === 'before') {
      for (const { from } of order.incoming.get(id) ?? []) reached.add(from);
    } else {
      for (const next of transitionsFrom(graph, id)) if (!order.loops.has(next)) reached.add(next.to);
    }
  }
  return reached;
}

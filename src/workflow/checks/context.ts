import type { Flow, FlowId, Workflow } from '../document.ts';
import type { Graph } from '../graph/graph.ts';
import type { RunningOrder } from '../graph/order.ts';
import { titleOf, type WorkflowNode } from '../node.ts';
import type { Finding, Problem } from '../problem.ts';
import { excerpt } from '../values.ts';

export interface FlowContext {
  workflow: Workflow;
  flowId: FlowId;
  flow: Flow;
  graph: Graph;
  order: RunningOrder;
  /** The steps that a run can reach. */
  reached: ReadonlySet<string>;
}

export function onNode(node: WorkflowNode, finding: Finding): Problem {
  return { ...finding, message: `${excerpt(titleOf(node), 60)}: ${finding.message}`, nodeId: node.id };
}

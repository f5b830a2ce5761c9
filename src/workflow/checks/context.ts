import type { Flow, FlowId, Workflow } from '../document.ts';
import type { Graph } from '../graph/graph.ts';
import type { RunningOrder } from '../graph/order.ts';
import type { CheckArguments } from '../mcp/arguments/fields.ts';
import { titleOf, type WorkflowNode } from '../node.ts';
import { type Finding, type Problem, withPlace } from '../problem.ts';
import type { References } from '../references.ts';
import { excerpt } from '../values.ts';

export interface FlowContext {
  workflow: Workflow;
  flowId: FlowId;
  flow: Flow;
  graph: Graph;
  checkArguments: CheckArguments;
  order: RunningOrder;
  references: References;
  /** The steps that a run can reach. */
  reached: ReadonlySet<string>;
}

export function onNode(node: WorkflowNode, found: Finding): Problem {
  return withPlace(found, excerpt(titleOf(node), 60), { nodeId: node.id });
}

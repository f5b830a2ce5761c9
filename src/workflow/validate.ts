import { checkHooks } from './checks/hooks.ts';
import { checkNodes } from './checks/nodes.ts';
import { checkRequiredChecks } from './checks/required-checks.ts';
import { checkVariables } from './checks/variables.ts';
import { checkPaths, checkWires } from './checks/wiring.ts';
import type { Workflow } from './document.ts';
import { allFlows } from './flows.ts';
import { buildGraph } from './graph/graph.ts';
import { runningOrder } from './graph/order.ts';
import { isValidName } from './names.ts';
import { finding, type Problem, placed } from './problem.ts';
import { isBlank } from './values.ts';

const FLOW_CHECKS = [checkNodes, checkWires, checkPaths, checkVariables];
const MAIN_FLOW_CHECKS = [...FLOW_CHECKS, checkHooks, checkRequiredChecks];

/** The one validator of the editor, the command line and the agent API. Errors come first. */
export function validateWorkflow(workflow: Workflow): Problem[] {
  const problems = [...checkSettings(workflow)];
  for (const { flowId, flow } of allFlows(workflow)) {
    const graph = buildGraph(flow);
    const order = runningOrder(graph);
    const context = { workflow, flowId, flow, graph, order, reached: new Set(order.steps.map(({ id }) => id)) };
    const place = 'name' in flow && flowId !== undefined ? `In sub-flow "${flow.name}"` : '';
    for (const check of flowId === undefined ? MAIN_FLOW_CHECKS : FLOW_CHECKS) {
      for (const problem of check(context)) {
        problems.push(flowId === undefined ? problem : placed(problem, place, { flowId }));
      }
    }
  }
  return problems.sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
}

export function* checkSettings({ name, inputs = [] }: Workflow): Iterable<Problem> {
  if (isBlank(name)) yield finding('WORKFLOW_NAME_EMPTY');
  const seen = new Set<string>();
  for (const input of inputs) {
    if (!isValidName(input.name)) {
      yield finding('INPUT_NAME_INVALID', { name: input.name });
    } else if (seen.has(input.name)) {
      yield finding('INPUT_NAME_DUPLICATE', { name: input.name });
    }
    seen.add(input.name);
  }
}

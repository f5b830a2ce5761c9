import type { Workflow } from '../document.ts';
import { allFlows, callersBySubFlow, flowsInUse } from '../flows.ts';
import { buildGraph } from '../graph/graph.ts';
import { runningOrder } from '../graph/order.ts';
import type { CheckArguments } from '../mcp/arguments/fields.ts';
import { finding, type Problem, placed } from '../problem.ts';
import { referencesIn, withForeignAsText } from '../references.ts';
import { checkDirectSteps } from './direct.ts';
import { checkForEach } from './for-each.ts';
import { checkHooks } from './hooks.ts';
import { checkLoops } from './loops.ts';
import { checkNodes } from './nodes.ts';
import { checkRequiredChecks } from './required-checks.ts';
import { checkBranchRules } from './rules.ts';
import { checkSettings } from './settings.ts';
import { checkInstructions, checkVariables } from './variables.ts';
import { checkPaths, checkWires } from './wiring.ts';

const FLOW_CHECKS = [
  checkNodes,
  checkWires,
  checkPaths,
  checkLoops,
  checkVariables,
  checkBranchRules,
  checkForEach,
  checkDirectSteps,
];
const MAIN_FLOW_CHECKS = [...FLOW_CHECKS, checkInstructions, checkHooks, checkRequiredChecks];

/** `validateWorkflow` without its heavy imports, the search for secrets and Ajv. The caller brings the check of a tool's arguments. */
export function runChecks(written: Workflow, checkArguments: CheckArguments): Problem[] {
  const workflow = withForeignAsText(written);
  const problems = [...checkSettings(workflow)];
  const [used, callers] = [flowsInUse(workflow), callersBySubFlow(workflow)];
  for (const { flowId, flow } of allFlows(workflow)) {
    const place = 'name' in flow && flowId !== undefined ? `In sub-flow "${flow.name}"` : '';
    // What is not exported blocks nothing.
    if (!used.has(flow)) {
      if (!callers.has(flowId)) problems.push(placed(finding('SUB_FLOW_UNUSED'), place, { flowId }));
      continue;
    }
    const graph = buildGraph(flow);
    const order = runningOrder(graph);
    const reached = new Set(order.steps.map(({ id }) => id));
    const context = {
      workflow,
      flowId,
      flow,
      graph,
      order,
      reached,
      checkArguments,
      references: referencesIn(workflow, flow),
    };
    for (const check of flowId === undefined ? MAIN_FLOW_CHECKS : FLOW_CHECKS) {
      for (const problem of check(context)) {
        problems.push(flowId === undefined ? problem : placed(problem, place, { flowId }));
      }
    }
  }
  return problems.sort((a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'));
}

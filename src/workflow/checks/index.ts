import type { Flow, FlowId, Workflow } from '../document.ts';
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
import { checkResults } from './results.ts';
import { checkStepRules } from './rules.ts';
import { checkSettings } from './settings.ts';
import { checkInstructions, checkVariables } from './variables.ts';
import { checkPaths, checkWires } from './wiring.ts';

const FLOW_CHECKS = [
  checkNodes,
  checkWires,
  checkPaths,
  checkLoops,
  checkVariables,
  checkStepRules,
  checkForEach,
  checkDirectSteps,
];
const MAIN_FLOW_CHECKS = [...FLOW_CHECKS, checkInstructions, checkResults, checkHooks, checkRequiredChecks];

/** `validateWorkflow` without its heavy imports, the search for secrets and Ajv. The caller brings the check of a tool's arguments. */
export function runChecks(written: Workflow, checkArguments: CheckArguments): Problem[] {
  const workflow = withForeignAsText(written);
  const problems = [...checkSettings(workflow)];
  const used = flowsInUse(workflow);
  const callers = callersBySubFlow(workflow);
  for (const { flowId, flow } of allFlows(workflow)) {
    const isSubFlow = flowId !== undefined && 'name' in flow;
    const withPlace = (problem: Problem): Problem =>
      isSubFlow ? placed(problem, `In sub-flow "${flow.name}"`, { flowId }) : problem;
    // A sub-flow that is not exported blocks nothing, so its steps are not checked.
    if (used.has(flow)) {
      for (const problem of checkFlow(workflow, flow, flowId, checkArguments)) problems.push(withPlace(problem));
    } else if (!callers.has(flowId)) {
      problems.push(withPlace(finding('SUB_FLOW_UNUSED')));
    }
  }
  return problems.sort(errorsFirst);
}

const errorsFirst = (a: Problem, b: Problem): number => Number(b.severity === 'error') - Number(a.severity === 'error');

function* checkFlow(workflow: Workflow, flow: Flow, flowId: FlowId, checkArguments: CheckArguments): Iterable<Problem> {
  const graph = buildGraph(flow);
  const order = runningOrder(graph);
  const reached = new Set(order.steps.map(({ id }) => id));
  const references = referencesIn(workflow, flow);
  const context = { workflow, flowId, flow, graph, order, reached, checkArguments, references };
  const checks = flowId === undefined ? MAIN_FLOW_CHECKS : FLOW_CHECKS;
  for (const check of checks) yield* check(context);
}

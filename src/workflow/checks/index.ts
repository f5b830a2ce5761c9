import type { SubFlow, Workflow } from '../document.ts';
import { callersBySubFlow, flowsInUse } from '../flows.ts';
import { buildGraph } from '../graph/graph.ts';
import { runningOrder } from '../graph/order.ts';
import type { CheckArguments } from '../mcp/arguments/fields.ts';
import { finding, type Problem, withPlace } from '../problem.ts';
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

/**
 * Like `validateWorkflow` for one workflow, but without the two parts that are heavy to import. It does not search for
 * secrets, and the caller supplies `checkArguments`, which needs Ajv.
 */
export function runChecks(original: Workflow, checkArguments: CheckArguments): Problem[] {
  const workflow = withForeignAsText(original);
  const problems = [
    ...checkSettings(workflow),
    ...checkFlow(workflow, checkArguments),
    ...checkSubFlows(workflow, checkArguments),
  ];
  return problems.sort(errorsFirst);
}

const errorsFirst = (a: Problem, b: Problem): number => Number(b.severity === 'error') - Number(a.severity === 'error');

function* checkSubFlows(workflow: Workflow, checkArguments: CheckArguments): Iterable<Problem> {
  const inUse = flowsInUse(workflow);
  const callers = callersBySubFlow(workflow);
  for (const subFlow of workflow.subAgentFlows ?? []) {
    const inSubFlow = (problem: Problem): Problem =>
      withPlace(problem, `In sub-flow "${subFlow.name}"`, { flowId: subFlow.id });
    // A sub-flow that is not in use is not exported, so its steps are not checked. It is reported only if no step names
    // it at all, not even a disabled one.
    if (inUse.has(subFlow)) {
      for (const problem of checkFlow(workflow, checkArguments, subFlow)) yield inSubFlow(problem);
    } else if (!callers.has(subFlow.id)) {
      yield inSubFlow(finding('SUB_FLOW_UNUSED'));
    }
  }
}

/** Checks `subFlow`, or the main flow if none is given. */
function* checkFlow(workflow: Workflow, checkArguments: CheckArguments, subFlow?: SubFlow): Iterable<Problem> {
  const flow = subFlow ?? workflow;
  const graph = buildGraph(flow);
  const order = runningOrder(graph);
  const reached = new Set(order.steps.map(({ id }) => id));
  const references = referencesIn(workflow, flow);
  const context = { workflow, flowId: subFlow?.id, flow, graph, order, reached, checkArguments, references };
  const checks = subFlow ? FLOW_CHECKS : MAIN_FLOW_CHECKS;
  for (const check of checks) yield* check(context);
}

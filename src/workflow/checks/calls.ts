// The checks that need the workflows that a workflow calls.

import { type CalledWorkflows, calledWorkflow, enabledCalls } from '../calls/called.ts';
import { inputTextsOf } from '../calls/inputs.ts';
import { withCallResults } from '../calls/results.ts';
import { obstacleToExpansion } from '../calls/size.ts';
import type { Workflow } from '../document.ts';
import { allFlows } from '../flows.ts';
import { enabledHooks, textsOfHook } from '../hooks.ts';
import type { WorkflowCall } from '../kinds/workflow-call.ts';
import { closestName } from '../names.ts';
import { actionOf, commandOf, isWorkflowCall, textsOf } from '../node.ts';
import { bangCommandsOf } from '../opened-text.ts';
import { type Finding, finding, type Problem } from '../problem.ts';
import { findVariables } from '../variables.ts';
import { onNode } from './context.ts';

// The editor's worker loads this module on demand, and gets this function with it.
export { unreadNames } from '../calls/called.ts';

/** Checks one workflow, without those that it calls. */
type CheckOne = (workflow: Workflow) => Problem[];

const isError = ({ severity }: Finding): boolean => severity === 'error';

/** Checks a workflow and its calls. An error in a called workflow is reported on the call. Errors come first. */
export function checkWithCalls(root: Workflow, called: CalledWorkflows, checkOne: CheckOne): Problem[] {
  const obstacle = obstacleToExpansion(root, called);
  const firstErrors = new Map<Workflow, Problem | undefined>();

  function firstErrorIn(callee: Workflow): Problem | undefined {
    if (!firstErrors.has(callee)) firstErrors.set(callee, problemsOf(callee).find(isError));
    return firstErrors.get(callee);
  }

  function* checkCall(call: WorkflowCall): Iterable<Finding> {
    const name = call.workflow;
    const callee = calledWorkflow(called, name);
    if (!callee) {
      yield whyUnavailable(called, name);
      return;
    }
    // The obstacle is a circle of calls, where checking the callees would never end, or calls too large or too deep.
    const error = obstacle ? undefined : firstErrorIn(callee);
    if (error) yield finding('CALL_INVALID', { name, cause: error.message });
    yield* checkInputs(call, callee);
    yield* checkIgnoredSettings(name, callee);
  }

  function problemsOf(workflow: Workflow): Problem[] {
    const ofCalls = enabledCalls(workflow).flatMap((node) => {
      const findings = [...checkCall(node.data)];
      if (obstacle?.nodeId === node.id) findings.unshift(obstacle.found);
      return findings.map((found) => onNode(node, found));
    });
    const own = checkOne(withCallResults(workflow, called));
    return [...ofCalls.filter(isError), ...own, ...ofCalls.filter((problem) => !isError(problem))];
  }

  return problemsOf(root);
}

/** Says whether a called workflow's file is missing or could not be read. */
function whyUnavailable(called: CalledWorkflows, name: string): Finding {
  const entry = Object.hasOwn(called, name) ? called[name] : undefined;
  const cause = entry && 'cause' in entry ? entry.cause : undefined;
  return cause ? finding('CALL_INVALID.unreadable', { name, cause }) : finding('CALL_MISSING', { name });
}

/** The inputs that a command, a tool call or another call cannot do without. An empty text there could do harm. */
function inputsThatNeedValues(callee: Workflow): Set<string> {
  const nodes = allFlows(callee).flatMap(({ flow }) => flow.nodes);
  const stepsWithArguments = nodes.filter((node) => commandOf(node) || actionOf(node) || isWorkflowCall(node));
  const texts = [...stepsWithArguments.flatMap(textsOf), ...enabledHooks(callee).flatMap(textsOfHook)];
  const uses = texts.flatMap(findVariables).filter(({ scope, optional }) => scope === 'inputs' && !optional);
  return new Set(uses.map(({ name }) => name));
}

function* checkInputs(call: WorkflowCall, callee: Workflow): Iterable<Finding> {
  const { inputs = [] } = callee;
  const names = inputs.map(({ name }) => name);
  for (const input of Object.keys(call.inputs ?? {})) {
    if (names.includes(input)) continue;
    yield finding('CALL_INPUT_UNKNOWN', { name: call.workflow, input, meant: closestName(input, names) });
  }
  const texts = inputTextsOf(call, callee);
  const unset = inputs.filter(({ name }) => !texts.has(name));
  const needValues = unset.length > 0 ? inputsThatNeedValues(callee) : new Set();
  for (const { name: input, required } of unset) {
    if (required || needValues.has(input)) yield finding('CALL_INPUT_MISSING', { name: call.workflow, input });
  }
}

/** Reports the callee's settings that have no effect, because they apply to a whole session, which is the caller's. */
function* checkIgnoredSettings(name: string, callee: Workflow): Iterable<Finding> {
  const { slashCommandOptions: options = {} } = callee;
  const settings: string[] = [];
  if (Object.keys(options.hooks ?? {}).length > 0) settings.push('shell hooks');
  if (options.model && options.model !== 'default') settings.push('model');
  if (options.context === 'fork') settings.push('separate context');
  if (options.allowedTools) settings.push('allowed tools');
  if (bangCommandsOf(callee).length > 0) settings.push('its ! commands');
  if (settings.length > 0) yield finding('CALL_SETTINGS_IGNORED', { name, settings });
}

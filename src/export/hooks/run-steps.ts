import type { RunCommand, RunStep } from '../../engine/plan.ts';
import type { Workflow } from '../../workflow/document.ts';
import { groupOf } from '../../workflow/flows.ts';
import { callOf, DEFAULT_HOOK_TIMEOUT_SECONDS, enabledHooks } from '../../workflow/hooks.ts';
import { implicitFieldsOf } from '../../workflow/implicit-fields.ts';
import { recheckOf } from '../../workflow/kinds/shell.ts';
import { callableName, isReadOnly } from '../../workflow/mcp/tools.ts';
import {
  actionOf,
  asksUser,
  commandOf,
  directCallOf,
  failureOf,
  isDecision,
  isDirect,
  isKnown,
  isPrompt,
  loopOf,
  multipleChoiceOf,
  onlyIfOf,
  outputsOf,
  resolvedCallOf,
  skillRunBy,
  type WorkflowNode,
} from '../../workflow/node.ts';
import { CHOSEN, type Output } from '../../workflow/results.ts';
import { unlessEmpty } from '../../workflow/values.ts';
import { stepPath, type Variable } from '../../workflow/variables.ts';
import type { Plan, PlannedStep } from '../plan.ts';
import { CHOICES_FORM, resultFormOf } from './result-forms.ts';
import { exitFieldsOf, idAt, loopAround, type RouteLookups, routeLookupsOf } from './run-routes.ts';
import { isDoneByAgent, isEdgeOfCall, listVariableOf, type UsedResults, usedResultsOf } from './used-results.ts';

const questionOf = (node: WorkflowNode): string | undefined =>
  isKnown(node) && node.type === 'askUserQuestion' ? node.data.questionText : undefined;

/**
 * The fields of a step's result. A rehearsal may treat a call to a workflow as one step, whose fields are then the
 * results of that workflow.
 */
function runOutputsOf(node: WorkflowNode): Output[] {
  const fields = isEdgeOfCall(node) ? undefined : resolvedCallOf(node)?.fields;
  return fields?.map((field) => ({ ...field, type: field.type ?? 'string' })) ?? outputsOf(node);
}

function runCommandOf(node: WorkflowNode): RunCommand | undefined {
  const written = commandOf(node);
  if (!written) return undefined;
  const { command, env, cwd, timeoutSeconds, required } = written;
  // For a command from format 1.4.0, the author may not have said whether it is a check. `recheck` then stays unset,
  // which is how the engine recognises such a command.
  const isUndecided = written.recheckUndecided && written.recheck === undefined;
  return { command, env, cwd, timeoutSeconds, required, recheck: isUndecided ? undefined : recheckOf(written) };
}

function runDirectCallOf(node: WorkflowNode): RunStep['direct'] {
  const action = actionOf(node);
  const direct = directCallOf(node);
  if (!action || !direct) return undefined;
  const timeoutSeconds = direct.timeoutSeconds ?? DEFAULT_HOOK_TIMEOUT_SECONDS;
  return { call: callOf(action), timeoutSeconds, readOnly: isReadOnly(action) || undefined };
}

/**
 * The exact call that the agent makes for an MCP step. Only `detailed` mode fixes both the tool and its arguments, and
 * Runsheet makes a direct step's call itself.
 */
function agentCallOf(node: WorkflowNode): RunStep['agentCall'] {
  const action = actionOf(node);
  if (action?.mode !== 'detailed' || isDirect(node)) return undefined;
  return { tool: callableName(action.serverId, action.toolName ?? ''), arguments: action.parameterValues ?? {} };
}

function usedImplicitFields(node: WorkflowNode, { allVariablePaths }: UsedResults): string[] {
  const names = implicitFieldsOf(node).map(({ name }) => name);
  return names.filter((name) => allVariablePaths.has(stepPath(node.name, name)));
}

/**
 * A step's `onlyIf` for the run plan. `judgedFirst` means that the agent must report whether the condition holds before
 * the step begins. That is needed if Runsheet does the step itself, or fires a hook before it.
 */
function runOnlyIfOf(workflow: Workflow, node: WorkflowNode, { steps }: Plan): RunStep['onlyIf'] {
  const onlyIf = onlyIfOf(node);
  if (!onlyIf) return undefined;
  if (onlyIf.rule) return { rule: onlyIf.rule };
  const hasHookBefore = enabledHooks(workflow).some(
    ({ when }) => when.event === 'beforeStep' && when.nodeId === node.id,
  );
  // The items of a parallel for-each begin together, so their hooks fire before the agent can judge any of them.
  const isParallelItem = steps.some((step) => loopOf(step.node)?.parallel && step.body?.has(node.id));
  const judgedFirst = !isDoneByAgent(node) || (hasHookBefore && !isParallelItem);
  return { condition: onlyIf.condition, judgedFirst: judgedFirst || undefined };
}

/** The steps as a tracked run stores them. `usedByRunsheet` holds the variables that Runsheet itself fills in. */
export function runStepsOf(workflow: Workflow, plan: Plan, usedByRunsheet: Variable[]): RunStep[] {
  const routes = routeLookupsOf(plan);
  const used = usedResultsOf(workflow, plan, usedByRunsheet);
  return plan.steps.map((step) => runStepOf(workflow, step, routes, used));
}

/**
 * One step of the run plan. False flags and empty lists become undefined, which keeps them out of the exported file.
 */
function runStepOf(workflow: Workflow, step: PlannedStep, routes: RouteLookups, used: UsedResults): RunStep {
  const { plan, loops } = routes;
  const { node } = step;
  const { body, secretInputs, returns } = resolvedCallOf(node) ?? {};
  const waitsFor = step.waitsFor.map((path) => path.map((number) => idAt(plan, number)));
  // The end of a call runs each time that the call does, even if parallel paths meet there.
  const isEndOfCall = returns !== undefined;
  const isJoinThatRunsOnce = loops.joinsThatRunOnce.has(node.id) && !isEndOfCall;
  return {
    id: node.id,
    name: node.name,
    word: step.word,
    title: step.title,
    group: groupOf(workflow, node)?.id,
    asksUser: asksUser(node) || undefined,
    question: questionOf(node),
    unordered: isUnordered(node, plan) || undefined,
    ...outputFieldsOf(node, used),
    implicitFields: unlessEmpty(usedImplicitFields(node, used)),
    options: multipleChoiceOf(node),
    onlyIf: runOnlyIfOf(workflow, node, plan),
    command: runCommandOf(node),
    direct: runDirectCallOf(node),
    agentCall: agentCallOf(node),
    skill: skillRunBy(node),
    fails: failureOf(node),
    forEach: runForEachOf(step),
    call: body && { body, secretInputs },
    returns: returns && { call: returns.callId, results: returns.results },
    loop: loopAround(node.id, routes),
    waitsFor: unlessEmpty(waitsFor),
    runsOnce: isJoinThatRunsOnce || undefined,
    ...exitFieldsOf(step, routes),
  };
}

/** The agent may pass over a section of an opened skill, or come back to it, unless the user gave it a condition. */
function isUnordered(node: WorkflowNode, { byTitle: keepsAuthorsLayout }: Plan): boolean {
  const isSectionOfOpenedSkill = keepsAuthorsLayout && node.verbatim && isPrompt(node);
  return Boolean(isSectionOfOpenedSkill) && !node.onlyIf;
}

/** Says who uses a step's result: Runsheet (`needsOutput`), or only the agent's later steps (`wantsOutput`). */
function outputFieldsOf(
  node: WorkflowNode,
  used: UsedResults,
): Pick<RunStep, 'needsOutput' | 'outputForm' | 'wantsOutput' | 'outputs'> {
  if (mustReportResult(node, used)) return { needsOutput: true, ...reportFormatOf(node, used) };
  return { wantsOutput: isResultForAgent(node, used) || undefined, outputs: unlessEmpty(runOutputsOf(node)) };
}

/** Whether the agent produces a result that Runsheet uses. Runsheet always uses a for-each's, which is its items. */
function mustReportResult(node: WorkflowNode, { resultsForRunsheet }: UsedResults): boolean {
  const isForEach = loopOf(node) !== undefined;
  return isDoneByAgent(node) && (isForEach || resultsForRunsheet.has(node.id));
}

/** How the agent must write a result: with the step's declared `outputs`, or else in a form such as `yes|no|OTHER`. */
function reportFormatOf(node: WorkflowNode, used: UsedResults): Pick<RunStep, 'outputForm' | 'outputs'> {
  // The result must be the list of chosen labels, even if the step declares outputs.
  if (needsChosenOptions(node, used)) return { outputForm: CHOICES_FORM };
  const outputs = runOutputsOf(node);
  if (outputs.length > 0) return { outputs };
  // Every for-each reports a list of items, so the plan need not say so.
  if (loopOf(node)) return {};
  return { outputForm: resultFormOf(node.name, used.usesByRunsheet) };
}

function isResultForAgent(node: WorkflowNode, { resultsForAgent }: UsedResults): boolean {
  const isForEachOverVariable = listVariableOf(node) !== undefined;
  const onlyDirectsTheRun = isForEachOverVariable || isDecision(node);
  return !onlyDirectsTheRun && resultsForAgent.has(node.id);
}

/** Whether a multiple-choice question's `{{steps.NAME.chosen}}` is used. It is taken from the reported labels. */
function needsChosenOptions(node: WorkflowNode, { usesByRunsheet }: UsedResults): boolean {
  if (!multipleChoiceOf(node)) return false;
  return usesByRunsheet.variables.some(({ path }) => path === stepPath(node.name, CHOSEN));
}

function runForEachOf({ node, body = new Set() }: PlannedStep): RunStep['forEach'] {
  const loop = loopOf(node);
  if (!loop) return undefined;
  return { list: listVariableOf(node)?.raw, parallel: loop.parallel, maxItems: loop.maxItems, body: [...body] };
}

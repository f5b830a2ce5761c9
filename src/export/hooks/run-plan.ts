import { hasHookBetween } from '../../engine/decisions.ts';
import {
  canBatchDecision,
  isAutomatic,
  PLAN_VERSION,
  type RunMcpHook,
  type RunPlan,
  type RunStep,
} from '../../engine/plan.ts';
import { secretTextsOf } from '../../workflow/calls/inputs.ts';
import { defaultOf, type Workflow, type WorkflowInput } from '../../workflow/document.ts';
import {
  callOf,
  DEFAULT_HOOK_TIMEOUT_SECONDS,
  enabledHooks,
  isCalledByRunsheet,
  isToolEvent,
  type McpHook,
  textsOfHook,
} from '../../workflow/hooks.ts';
import { implicitFieldOf } from '../../workflow/implicit-fields.ts';
import type { McpAction, ToolSnapshot } from '../../workflow/mcp/action.ts';
import { callableName, isReadOnly, toolsOf } from '../../workflow/mcp/tools.ts';
import { actionUses } from '../../workflow/mcp/uses.ts';
import { isGroup, textsOf, titleOf } from '../../workflow/node.ts';
import { OUTCOME } from '../../workflow/results.ts';
import { toolExpression } from '../../workflow/tool-patterns.ts';
import { unlessEmpty } from '../../workflow/values.ts';
import { findVariables, stepPath, type Variable } from '../../workflow/variables.ts';
import { type Plan, wordFor } from '../plan.ts';
import { withoutNeedlessReports } from './needed-reports.ts';
import { callingStepOfToolHook, narrowedAction } from './parts.ts';
import { onlyTargetOf } from './run-routes.ts';
import { runStepsOf } from './run-steps.ts';
import { variablesOfRunsheet } from './used-results.ts';

/** The plan by which Runsheet runs a workflow, tracked or not. `files` are the paths of its attached files, by name. */
export function runPlanOf(workflow: Workflow, plan: Plan, name: string, files?: RunPlan['files']): RunPlan {
  const usedByRunsheet = variablesOfRunsheet(workflow, plan);
  const hooks = enabledHooks(workflow).map((hook, index) => runHookOf(hook, index, plan));
  const steps = withBatchedDecisions(runStepsOf(workflow, plan, usedByRunsheet), hooks);
  const runPlan: RunPlan = {
    protocol: PLAN_VERSION,
    name,
    workflow: { id: workflow.id, name: workflow.name },
    inputs: (workflow.inputs ?? []).map((input) => runInputOf(input, usedByRunsheet)),
    hooks,
    tools: unlessEmpty(toolsCalledBySteps(workflow)),
    steps,
    alwaysSkipped: alwaysSkippedIn(workflow, plan),
    groups: Object.fromEntries(workflow.nodes.filter(isGroup).map((group) => [group.id, titleOf(group)])),
    byTitle: plan.byTitle || undefined,
    secretResults: secretTextsOf(workflow.results),
    files,
  };
  const reportsEveryStep = workflow.tracking;
  return reportsEveryStep ? runPlan : withoutNeedlessReports(runPlan);
}

/** Claude Code's names for the MCP tools that the enabled steps may call. */
function toolsCalledBySteps(workflow: Workflow): string[] {
  const usesInSteps = actionUses(workflow).filter(({ place, enabled }) => enabled && place.nodeId !== undefined);
  const names = usesInSteps.flatMap(({ action }) => toolNames(action, toolsOf(action)));
  return [...new Set(names)];
}

/** An input is `needed` if Runsheet has to fill it in and nothing else can give it a value. */
function runInputOf(input: WorkflowInput, usedByRunsheet: Variable[]): RunPlan['inputs'][number] {
  const fallback = defaultOf(input);
  const isUsed = usedByRunsheet.some(({ path, optional }) => path === `inputs.${input.name}` && !optional);
  const isNeeded = input.required && fallback === undefined && isUsed;
  return { name: input.name, default: fallback, needed: isNeeded || undefined };
}

/** The names of the steps that are not in the plan, but whose outcome some text uses. */
function alwaysSkippedIn(workflow: Workflow, { steps }: Plan): string[] | undefined {
  const planned = new Set(steps.map(({ node }) => node.id));
  const leftOut = workflow.nodes.filter((node) => !planned.has(node.id) && implicitFieldOf(node, OUTCOME));
  if (leftOut.length === 0) return undefined;
  const texts = [...steps.flatMap(({ node }) => textsOf(node)), ...enabledHooks(workflow).flatMap(textsOfHook)];
  const usedPaths = new Set(texts.flatMap(findVariables).map(({ path }) => path));
  const names = leftOut.map(({ name }) => name).filter((name) => usedPaths.has(stepPath(name, OUTCOME)));
  return unlessEmpty(names);
}

/**
 * Sets `carries` on each step whose report can also give the branch of the decision after it, which saves a model turn.
 * The step must lead only to that decision, and nothing may have to happen between the two.
 */
function withBatchedDecisions(steps: RunStep[], hooks: RunMcpHook[]): RunStep[] {
  const byId = new Map(steps.map((step) => [step.id, step]));

  function canIncludeNextDecision(step: RunStep): boolean {
    // Such a step may end without a report: Runsheet does it, takes its tool call as the report, or skips it.
    if (isAutomatic(step) || step.agentCall || step.onlyIf) return false;
    const target = onlyTargetOf(step);
    const next = target && byId.get(target.step);
    if (!next || !canBatchDecision(next)) return false;
    const isJoin = next.waitsFor !== undefined;
    return !isJoin && !hasHookBetween(hooks, step, next);
  }

  return steps.map((step) => (canIncludeNextDecision(step) ? { ...step, carries: true } : step));
}

/** Claude Code's names for some of an action's tools. If the action lists none, a wildcard for all of its server's. */
function toolNames(action: McpAction, tools: ToolSnapshot[]): string[] {
  if (toolsOf(action).length === 0) return [`${callableName(action.serverId, '')}*`];
  return tools.map(({ name }) => callableName(action.serverId, name));
}

/** A hook as the run plan stores it. `index` is its position among the enabled hooks. */
function runHookOf(hook: McpHook, index: number, plan: Plan): RunMcpHook {
  const { id, name, required, when, timeoutSeconds = DEFAULT_HOOK_TIMEOUT_SECONDS } = hook;
  const callingStep = callingStepOfToolHook(plan, hook);
  return {
    id,
    word: wordFor(id, index + 1),
    name,
    required,
    when: { event: when.event, nodeId: when.nodeId, tool: when.tool },
    during: callingStep?.node.id,
    matches: isToolEvent(when.event) ? toolExpression(when.tool ?? '') : undefined,
    timeoutSeconds,
    call: callOf(hook.action),
    expect: isCalledByRunsheet(hook) ? hook.expect : undefined,
    agent: isCalledByRunsheet(hook) ? undefined : agentInstructionsOf(hook),
  };
}

/** What the agent is told about a hook that it carries out itself. */
function agentInstructionsOf(hook: McpHook): RunMcpHook['agent'] {
  const { reason, inputs, outputs, failureCriteria } = hook;
  const action = narrowedAction(hook);
  const tools = toolsOf(action);
  const unapprovedTools = tools.filter((tool) => !isReadOnly(tool) && !action.preApprovedTools?.includes(tool.name));
  // In the other modes, the author has chosen the tool, so the agent is not told to ask before calling it.
  const agentChoosesTool = action.mode === 'fullNaturalLanguage';
  const toConfirm = agentChoosesTool ? toolNames(action, unapprovedTools) : [];
  return { tools: toolNames(action, tools), toConfirm, reason, inputs, outputs, failureCriteria };
}

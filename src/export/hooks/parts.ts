import type { Workflow } from '../../workflow/document.ts';
import { nodesById } from '../../workflow/flows.ts';
import { isStepEvent, isToolEvent, type McpHook, triggerInWords, withoutServer } from '../../workflow/hooks.ts';
import type { McpAction } from '../../workflow/mcp/action.ts';
import { safeName } from '../../workflow/mcp/callable-name.ts';
import { toolsOf, withAvailableTools } from '../../workflow/mcp/tools.ts';
import { isGroup, isStart, resolvedCallOf, titleOf } from '../../workflow/node.ts';
import type { Problem } from '../../workflow/problem.ts';
import type { ExportFile } from '../markdown/print.ts';
import type { Block } from '../markdown/tree.ts';
import type { Plan, PlannedStep } from '../plan.ts';
import type { StepNotes } from '../sections.ts';
import { CALL, HOOK, ROUTING, words } from '../wording.ts';

/** What MCP hooks and tracking add to an export. */
export interface ReportAndHookParts {
  /** These go before the steps. */
  blocks: Block[];
  notes?: StepNotes;
  /** The actions that the agent carries out, and so needs permission for. */
  actions?: McpAction[];
  /** Claude Code's hooks by event. They also keep the tools in `allowedRules` approved after the first turn. */
  claudeHooks?(allowedRules: string[]): Record<string, unknown[]>;
  files?: ExportFile[];
  problems: Problem[];
}

/** The hook's action, with the agent's choice narrowed to the hook's own `tools` where it lists some. */
export function narrowedAction({ action, tools = [] }: McpHook): McpAction {
  if (action.mode !== 'fullNaturalLanguage' || tools.length === 0) return action;
  // A manifest may give a tool its full name in Claude Code, under another name for the server.
  const names = new Set(tools.map(withoutServer));
  // Claude Code writes the tool `files.read` as `files_read`, so names are compared in that form.
  const toolsBySafeName = new Map(toolsOf(action).map((tool) => [safeName(tool.name), tool]));
  // A tool that the action has no snapshot of is listed by its name alone.
  const allowed = [...names].map((name) => toolsBySafeName.get(safeName(name)) ?? { name });
  return withAvailableTools(action, allowed);
}

/** The tool, step or group that a hook fires on, as the export names it. A workflow's start or end has none. */
function subjectOf(
  { when }: McpHook,
  workflow: Workflow,
  { steps, byTitle: callsStepsByTitle }: Plan,
): string | undefined {
  const { event, nodeId, tool } = when;
  const node = isStepEvent(event) && nodeId !== undefined ? nodesById(workflow).get(nodeId) : undefined;
  if (!node) return tool;

  // A hook on a group covers the group's members. The plan holds only the steps that can run.
  const coveredSteps = steps.filter((step) => step.node === node || step.node.parentId === node.id);
  if (coveredSteps.length === 0) return 'a step that never runs';
  if (isStart(node)) return 'the start';
  if (callsStepsByTitle) return JSON.stringify(titleOf(node));
  const stepNames = coveredSteps.map(({ word }) => word).join(', ');
  return isGroup(node) ? words(HOOK.group, titleOf(node), stepNames) : words(ROUTING.step, stepNames);
}

/** A called workflow's hook on a tool fires only while that workflow runs. This returns the step that calls it. */
export function callingStepOfToolHook({ steps }: Plan, { id, when }: McpHook): PlannedStep | undefined {
  if (!isToolEvent(when.event)) return undefined;
  return steps.findLast(({ node }) => resolvedCallOf(node)?.hookIds?.includes(id));
}

/** Says in words when a hook fires. */
export function describeTrigger(hook: McpHook, workflow: Workflow, plan: Plan): string {
  const trigger = triggerInWords(hook.when.event, subjectOf(hook, workflow, plan));
  const callingStep = callingStepOfToolHook(plan, hook);
  return callingStep ? words(CALL.during, trigger, callingStep.word) : trigger;
}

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
export interface TrackingParts {
  /** These go before the steps. */
  blocks: Block[];
  notes?: StepNotes;
  /** The actions that the agent carries out, and so needs permission for. */
  actions?: McpAction[];
  /** Claude Code's hooks by event, which keep the `allowed` tools approved. */
  claudeHooks?(allowed: string[]): Record<string, unknown[]>;
  files?: ExportFile[];
  problems: Problem[];
}

/** The hook's action, with the agent's choice narrowed to the hook's own `tools` where it lists some. */
export function narrowedAction({ action, tools = [] }: McpHook): McpAction {
  if (action.mode !== 'fullNaturalLanguage' || tools.length === 0) return action;
  // A manifest may give a tool its full name in Claude Code, under another name for the server.
  const names = new Set(tools.map(withoutServer));
  const toolsBySafeName = new Map(toolsOf(action).map((tool) => [safeName(tool.name), tool]));
  // A tool that the action has no snapshot of is listed by its name alone.
  const allowed = [...names].map((name) => toolsBySafeName.get(safeName(name)) ?? { name });
  return withAvailableTools(action, allowed);
}

/** The tool, step or group that a hook fires on, as the export names it. */
function subjectOf({ when }: McpHook, workflow: Workflow, { steps, byTitle }: Plan): string | undefined {
  const node = isStepEvent(when.event) ? nodesById(workflow).get(when.nodeId ?? '') : undefined;
  if (!node) return when.tool;
  const coveredSteps = steps.filter((step) => step.node === node || step.node.parentId === node.id);
  const names = coveredSteps.map(({ word }) => word);
  if (names.length === 0) return 'a step that never runs';
  if (byTitle && !isStart(node)) return JSON.stringify(titleOf(node));
  if (isGroup(node)) return words(HOOK.group, titleOf(node), names.join(', '));
  return isStart(node) ? 'the start' : words(ROUTING.step, names.join());
}

/** For a called workflow's hook on a tool, returns the call during which it fires. */
export function callOfToolHook({ steps }: Plan, { id, when }: McpHook): PlannedStep | undefined {
  if (!isToolEvent(when.event)) return undefined;
  return steps.findLast(({ node }) => resolvedCallOf(node)?.hookIds?.includes(id));
}

/** When a hook fires, with steps by their names. */
export function describeTrigger(hook: McpHook, workflow: Workflow, plan: Plan): string {
  const trigger = triggerInWords(hook.when.event, subjectOf(hook, workflow, plan));
  const call = callOfToolHook(plan, hook);
  return call ? words(CALL.during, trigger, call.word) : trigger;
}

import type { Flow, Workflow } from '../../../workflow/document.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { contextVariables, isStepEvent, type McpHook, triggerInWords } from '../../../workflow/hooks.ts';
import type { McpAction } from '../../../workflow/mcp/action.ts';
import { titleOf } from '../../../workflow/node.ts';
import { toolExpression } from '../../../workflow/tool-patterns.ts';
import { itemOptions, startOptions, type TypedOption, variableOptions } from '../../store/variables.ts';

export type Trigger = McpHook['when'];

const DESCRIPTIONS: Record<string, string> = {
  'workflow.name': 'The name of this workflow',
  'step.name': 'The name of the step',
  'tool.name': 'The tool that is called',
  'tool.input': 'Its arguments; add .FIELD for one',
  'tool.output': 'What it returned',
  'git.branch': 'The current git branch',
  'git.user': 'The user’s name in git',
  timestamp: 'The time, in ISO 8601',
};

/** The fields of Claude Code's own tools that hooks most often want. */
const TOOL_FIELDS = {
  file_path: ['Read', 'Edit', 'Write'],
  command: ['Bash'],
  url: ['WebFetch'],
  query: ['WebSearch'],
};

/** The `tool.input.FIELD` variables of the built-in tools that a pattern matches. */
function toolInputOptions(pattern: string): TypedOption[] {
  const expression = toolExpression(pattern);
  if (!expression) return [];
  const options: TypedOption[] = [];
  for (const [field, tools] of Object.entries(TOOL_FIELDS)) {
    const matched = tools.filter((tool) => new RegExp(expression).test(tool));
    if (matched.length > 0) options.push({ path: `tool.input.${field}`, detail: `Of ${matched.join(', ')}` });
  }
  return options;
}

/** The variables that a hook can use on this trigger. */
export function variablesOn(workflow: Workflow, { event, nodeId, tool = '' }: Trigger): TypedOption[] {
  const eventVariables: TypedOption[] = [];
  for (const path of contextVariables(event)) {
    eventVariables.push({ path, detail: DESCRIPTIONS[path] ?? '' });
    if (path === 'tool.input') eventVariables.push(...toolInputOptions(tool));
  }
  const mainFlow: Flow = workflow;
  // No step has run at the start of a run, so a hook there cannot use a step's result.
  const workflowVariables = event === 'workflowStart' ? startOptions(workflow) : variableOptions(workflow, mainFlow);
  return [...eventVariables, ...itemOptions(workflow, mainFlow, nodeId), ...workflowVariables];
}

export function triggerTitle(workflow: Workflow, { event, nodeId = '', tool }: Trigger): string {
  if (!isStepEvent(event)) return triggerInWords(event, tool);
  const node = nodesById(workflow).get(nodeId);
  return triggerInWords(event, node ? `“${titleOf(node)}”` : 'a deleted step');
}

export const callTitle = ({ serverId, toolName }: McpAction): string =>
  toolName ? `${serverId} · ${toolName}` : serverId;

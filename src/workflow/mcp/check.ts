import { closestName } from '../names.ts';
import { error, type Finding, warning } from '../problem.ts';
import { isBlank } from '../values.ts';
import { wholeVariable } from '../variables.ts';
import type { McpAction, ToolParameter } from './action.ts';
import { allowsType, parametersOf } from './tools.ts';

export const MIN_DESCRIPTION_LENGTH = 10;
export const MIN_TASK_LENGTH = 20;
// Each key is compared with every parameter.
const MAX_SLIPS = 20;

/** Characters as a person counts them, after trimming. */
export const trimmedLength = (text: string): number => [...text.trim()].length;

export function* checkAction(action: McpAction): Iterable<Finding> {
  if (isBlank(action.serverId)) yield error('MCP_SERVER_MISSING', 'No server is chosen. Choose one in the MCP wizard.');
  if (action.mode === 'fullNaturalLanguage') {
    yield* checkTask(action);
    return;
  }
  if (!isBlank(action.serverId) && isBlank(action.toolName)) {
    yield error('MCP_TOOL_MISSING', 'No tool is chosen. Choose one in the MCP wizard.');
  }
  yield* action.mode === 'detailed' ? checkArguments(action) : checkDescription(action);
}

/** Whether the author's part is whole, and suits the tool as it was stored. */
export function fitsSnapshot(action: McpAction): boolean {
  return [...checkAction(action)].every(({ code }) => code === 'MCP_FULL_NL_NO_TOOLS');
}

function* checkArguments({ parameters, inputSchema = {}, parameterValues = {} }: McpAction): Iterable<Finding> {
  const declared = parameters?.length ? parameters : parametersOf(inputSchema);
  yield* checkSlips(declared, parameterValues);
  for (const { name, type, required } of declared) {
    const value = parameterValues[name];
    if (!Object.hasOwn(parameterValues, name)) {
      if (required) yield error('MCP_PARAM_REQUIRED', `The required parameter "${name}" has no value. Fill it in.`);
    } else if (value !== null && !wholeVariable(value) && !allowsType(type, jsonType(value))) {
      yield warning(
        'MCP_PARAM_TYPE',
        `The value of "${name}" is not of the type ${type}. Correct it in the MCP wizard.`,
      );
    }
  }
}

/** A schema may allow other keys, but a server silently ignores one that was meant as a parameter. */
function* checkSlips(declared: ToolParameter[], values: Record<string, unknown>): Iterable<Finding> {
  const names = new Set(declared.map(({ name }) => name));
  const unset = [...names].filter((name) => !Object.hasOwn(values, name));
  for (const key of Object.keys(values)
    .filter((other) => !names.has(other))
    .slice(0, MAX_SLIPS)) {
    const meant = closestName(key, unset);
    if (meant) yield warning('MCP_PARAM_UNKNOWN', `The tool has no parameter "${key}". Did you mean "${meant}"?`);
  }
}

function jsonType(value: unknown): string {
  return Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
}

function* checkDescription({ naturalLanguageParamConfig: config }: McpAction): Iterable<Finding> {
  if (!config) {
    yield error('MCP_NL_CONFIG_MISSING', 'The arguments are not described. Say what the agent should pass.');
  } else if (trimmedLength(config.description) < MIN_DESCRIPTION_LENGTH) {
    yield error(
      'MCP_NL_DESC_TOO_SHORT',
      `The description is too short. Write at least ${MIN_DESCRIPTION_LENGTH} characters.`,
    );
  }
}

function* checkTask({ fullNaturalLanguageConfig: config, toolName }: McpAction): Iterable<Finding> {
  if (toolName) {
    yield error(
      'MCP_FULL_NL_TOOL_SET',
      `The agent chooses the tool in this mode, yet "${toolName}" is set. Clear the tool or change the mode.`,
    );
  }
  if (!config) {
    yield error('MCP_FULL_NL_CONFIG_MISSING', 'There is no task. Say what the agent should achieve.');
    return;
  }
  if (trimmedLength(config.taskDescription) < MIN_TASK_LENGTH) {
    yield error('MCP_TASK_DESC_TOO_SHORT', `The task is too short. Write at least ${MIN_TASK_LENGTH} characters.`);
  }
  if (config.availableTools.length === 0) {
    yield warning(
      'MCP_FULL_NL_NO_TOOLS',
      "The server's tools are not stored, so the export cannot list them. Finish the MCP wizard with the server running.",
    );
  }
}

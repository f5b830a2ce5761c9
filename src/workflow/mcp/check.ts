import { closestName } from '../names.ts';
import { type Finding, finding } from '../problem.ts';
import { isBlank } from '../values.ts';
import { wholeVariable } from '../variables.ts';
import type { McpAction, ToolParameter } from './action.ts';
import { allowsType, parametersOf } from './tools.ts';

export const MIN_DESCRIPTION_LENGTH = 10;
export const MIN_TASK_LENGTH = 20;
// Each key is compared with every parameter.
const MAX_KEYS_COMPARED = 20;

/** Characters as a person counts them, after trimming. */
export const trimmedLength = (text: string): number => [...text.trim()].length;

export function* checkAction(action: McpAction): Iterable<Finding> {
  if (isBlank(action.serverId)) yield finding('MCP_SERVER_MISSING');
  if (action.mode === 'fullNaturalLanguage') {
    yield* checkTask(action);
    return;
  }
  if (!isBlank(action.serverId) && isBlank(action.toolName)) yield finding('MCP_TOOL_MISSING');
  yield* action.mode === 'detailed' ? checkArguments(action) : checkDescription(action);
}

/** Whether the author's part is whole, and suits the tool as it was stored. */
export function fitsSnapshot(action: McpAction): boolean {
  return [...checkAction(action)].every(({ code }) => code === 'MCP_FULL_NL_NO_TOOLS');
}

function* checkArguments({ parameters, inputSchema = {}, parameterValues = {} }: McpAction): Iterable<Finding> {
  const declared = parameters?.length ? parameters : parametersOf(inputSchema);
  yield* checkMisspelledKeys(declared, parameterValues);
  for (const { name, type, required } of declared) {
    const value = parameterValues[name];
    if (!Object.hasOwn(parameterValues, name)) {
      if (required) yield finding('MCP_PARAM_REQUIRED', { name });
    } else if (value !== null && !wholeVariable(value) && !allowsType(type, jsonType(value))) {
      yield finding('MCP_PARAM_TYPE', { name, type });
    }
  }
}

/** A schema may allow other keys, but a server silently ignores one that was meant as a parameter. */
function* checkMisspelledKeys(declared: ToolParameter[], values: Record<string, unknown>): Iterable<Finding> {
  const names = new Set(declared.map(({ name }) => name));
  const unset = [...names].filter((name) => !Object.hasOwn(values, name));
  for (const key of Object.keys(values)
    .filter((other) => !names.has(other))
    .slice(0, MAX_KEYS_COMPARED)) {
    const meant = closestName(key, unset);
    if (meant) yield finding('MCP_PARAM_UNKNOWN', { name: key, meant });
  }
}

function jsonType(value: unknown): string {
  return Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
}

function* checkDescription({ naturalLanguageParamConfig: config }: McpAction): Iterable<Finding> {
  if (!config) {
    yield finding('MCP_NL_CONFIG_MISSING');
  } else if (trimmedLength(config.description) < MIN_DESCRIPTION_LENGTH) {
    yield finding('MCP_NL_DESC_TOO_SHORT', { min: MIN_DESCRIPTION_LENGTH });
  }
}

function* checkTask({ fullNaturalLanguageConfig: config, toolName }: McpAction): Iterable<Finding> {
  if (toolName) yield finding('MCP_FULL_NL_TOOL_SET', { tool: toolName });
  if (!config) {
    yield finding('MCP_FULL_NL_CONFIG_MISSING');
    return;
  }
  if (trimmedLength(config.taskDescription) < MIN_TASK_LENGTH)
    yield finding('MCP_TASK_DESC_TOO_SHORT', { min: MIN_TASK_LENGTH });
  if (config.availableTools.length === 0) yield finding('MCP_FULL_NL_NO_TOOLS');
}

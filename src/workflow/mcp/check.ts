import { error, type Finding, warning } from '../problem.ts';
import { isBlank } from '../values.ts';
import type { McpAction } from './action.ts';

export const MIN_DESCRIPTION_LENGTH = 10;
export const MIN_TASK_LENGTH = 20;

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

function* checkArguments({ parameters = [], parameterValues = {} }: McpAction): Iterable<Finding> {
  for (const { name, required } of parameters) {
    if (required && !Object.hasOwn(parameterValues, name)) {
      yield error('MCP_PARAM_REQUIRED', `The required parameter "${name}" has no value. Fill it in.`);
    }
  }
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

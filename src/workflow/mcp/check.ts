import { type Finding, finding } from '../problem.ts';
import { isBlank } from '../values.ts';
import type { McpAction } from './action.ts';

export const MIN_DESCRIPTION_LENGTH = 10;
export const MIN_TASK_LENGTH = 20;

/** The number of code points after trimming. */
export const trimmedLength = (text: string): number => [...text.trim()].length;

/** Checks everything except a detailed action's values, which `checkValues` checks. */
export function* checkAction(action: McpAction): Iterable<Finding> {
  if (isBlank(action.serverId)) yield finding('MCP_SERVER_MISSING');
  if (action.mode === 'fullNaturalLanguage') {
    yield* checkTask(action);
    return;
  }
  // A tool is chosen from a server, so a missing tool is reported only once there is a server.
  if (!isBlank(action.serverId) && isBlank(action.toolName)) yield finding('MCP_TOOL_MISSING');
  if (action.mode === 'naturalLanguageParam') yield* checkDescription(action);
}

function* checkDescription({ naturalLanguageParamConfig: config }: McpAction): Iterable<Finding> {
  if (!config) {
    yield finding('MCP_NL_CONFIG_MISSING');
  } else if (trimmedLength(config.description) < MIN_DESCRIPTION_LENGTH) {
    yield finding('MCP_NL_DESC_TOO_SHORT', { min: MIN_DESCRIPTION_LENGTH });
  }
}

/** Checks an action that describes a task, and leaves the choice of the tool to the agent. */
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

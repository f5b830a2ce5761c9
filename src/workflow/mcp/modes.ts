import { patched, withoutUndefined } from '../values.ts';
import type { McpAction, McpMode } from './action.ts';

type ToolChoice = Pick<McpAction, 'toolName' | 'toolDescription' | 'parameters' | 'inputSchema' | 'annotations'>;

function toolOf({ toolName, toolDescription, parameters, inputSchema, annotations }: ToolChoice): ToolChoice {
  return { toolName: toolName ?? '', toolDescription, parameters, inputSchema, annotations };
}

/** A patch that clears an action's tool. */
const NO_TOOL: ToolChoice = {
  toolName: '',
  toolDescription: undefined,
  parameters: undefined,
  inputSchema: undefined,
  annotations: undefined,
};

/** Changes the mode. The old mode's settings are preserved, and the new mode's earlier settings are restored. */
export function switchMode<Action extends McpAction>(action: Action, mode: McpMode, now: string): Action {
  if (mode === action.mode) return action;
  const emptied = {
    parameterValues: undefined,
    naturalLanguageParamConfig: undefined,
    fullNaturalLanguageConfig: undefined,
    staleTools: undefined,
  };
  return patched<McpAction>(action, {
    ...emptied,
    ...preserveCurrentMode(action, now),
    ...restoreMode(action, mode, now),
    mode,
  }) as Action;
}

/** A patch that stores the current mode's settings. It is empty if nothing has been set in that mode. */
function preserveCurrentMode(action: McpAction, now: string): Partial<McpAction> {
  const { serverId, parameterValues = {}, naturalLanguageParamConfig, fullNaturalLanguageConfig } = action;
  // A pre-approval for exact arguments must not cover arguments that an agent chooses, so each mode has its own.
  const serverAndApprovals = withoutUndefined({ serverId, preApprovedTools: action.preApprovedTools });
  const tool = withoutUndefined(toolOf(action));
  switch (action.mode) {
    case 'detailed':
      if (!action.toolName && Object.keys(parameterValues).length === 0) return {};
      return { preservedDetailedConfig: { ...serverAndApprovals, ...tool, parameterValues, timestamp: now } };
    case 'naturalLanguageParam':
      if (!action.toolName && !naturalLanguageParamConfig?.description) return {};
      return {
        preservedNaturalLanguageParamConfig: {
          ...serverAndApprovals,
          ...tool,
          // The file format requires a description, and an action that has only a tool may have no config.
          description: '',
          ...naturalLanguageParamConfig,
        },
      };
    case 'fullNaturalLanguage':
      if (!fullNaturalLanguageConfig?.taskDescription && !fullNaturalLanguageConfig?.availableTools.length) return {};
      return { preservedFullNaturalLanguageConfig: { ...serverAndApprovals, ...fullNaturalLanguageConfig } };
  }
}

/** The fields that the action has in `mode`, taken from what was preserved for that mode. */
function restoreMode(action: McpAction, mode: McpMode, now: string): Partial<McpAction> {
  switch (mode) {
    case 'detailed':
      return restoreDetailed(action);
    case 'naturalLanguageParam':
      return restoreNaturalLanguageParam(action, now);
    case 'fullNaturalLanguage':
      return restoreFullNaturalLanguage(action, now);
  }
}

function restoreDetailed(action: McpAction): Partial<McpAction> {
  const { preservedDetailedConfig: preserved, preservedNaturalLanguageParamConfig } = action;
  const { parameterValues = {}, preApprovedTools } = preserved ?? {};
  return {
    ...restoreTool(action, preserved, preservedNaturalLanguageParamConfig),
    parameterValues,
    preApprovedTools,
    preservedDetailedConfig: undefined,
  };
}

function restoreNaturalLanguageParam(action: McpAction, now: string): Partial<McpAction> {
  const { preservedNaturalLanguageParamConfig: preserved, preservedDetailedConfig } = action;
  const settings = preserved ?? { description: '', timestamp: now };
  // These fields were preserved along with the config, but belong on the action itself.
  const { serverId, toolName, toolDescription, parameters, inputSchema, annotations, preApprovedTools, ...config } =
    settings;
  return {
    ...restoreTool(action, preserved, preservedDetailedConfig),
    preApprovedTools,
    naturalLanguageParamConfig: config,
    preservedNaturalLanguageParamConfig: undefined,
  };
}

function restoreFullNaturalLanguage(action: McpAction, now: string): Partial<McpAction> {
  const settings = action.preservedFullNaturalLanguageConfig ?? {
    taskDescription: '',
    availableTools: [],
    timestamp: now,
  };
  const { serverId = action.serverId, preApprovedTools, ...config } = settings;
  return {
    serverId,
    preApprovedTools,
    ...NO_TOOL,
    fullNaturalLanguageConfig: config,
    preservedFullNaturalLanguageConfig: undefined,
  };
}

type PreservedTool = ToolChoice & { serverId?: string };

/**
 * The server and tool for the mode that the user switches to. That is the tool which that mode had before,
 * or else the action's present tool, or else the one that the other mode with a fixed tool had.
 */
function restoreTool(
  action: McpAction,
  savedForNewMode?: PreservedTool,
  savedForOtherMode?: PreservedTool,
): PreservedTool {
  const firstWithTool = [savedForNewMode, action, savedForOtherMode].find((candidate) => candidate?.toolName);
  const source = firstWithTool ?? savedForNewMode ?? action;
  // In an older file, a preserved config has no server, and of its tool only the name. If the action has that same
  // tool, the rest comes from the action.
  const isFromOlderFile = source.serverId === undefined;
  const canCompleteFromAction = isFromOlderFile && source.toolName === action.toolName;
  const tool = toolOf(canCompleteFromAction ? { ...action, ...source } : source);
  return { serverId: source.serverId ?? action.serverId, ...tool };
}

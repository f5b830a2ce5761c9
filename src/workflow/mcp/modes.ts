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

/** Brings back what the user had set when they last left this mode. The `preserved…` fields hold such settings. */
function restoreNaturalLanguageParam(action: McpAction, now: string): Partial<McpAction> {
  const { preservedNaturalLanguageParamConfig: preserved, preservedDetailedConfig } = action;
  return {
    ...restoreTool(action, preserved, preservedDetailedConfig),
    preApprovedTools: preserved?.preApprovedTools,
    naturalLanguageParamConfig: preserved ? withoutServerAndTool(preserved) : { description: '', timestamp: now },
    preservedNaturalLanguageParamConfig: undefined,
  };
}

function withoutServerAndTool(
  preserved: NonNullable<McpAction['preservedNaturalLanguageParamConfig']>,
): McpAction['naturalLanguageParamConfig'] {
  const { serverId, toolName, toolDescription, parameters, inputSchema, annotations, preApprovedTools, ...config } =
    preserved;
  return config;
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
 * The server and tool after a switch to `detailed` or `naturalLanguageParam`. That is the tool that the new mode had
 * when the user last left it, or else the present tool, or else the one that the other of those two modes had.
 */
function restoreTool(
  action: McpAction,
  savedForNewMode?: PreservedTool,
  savedForOtherMode?: PreservedTool,
): PreservedTool {
  const firstWithTool = [savedForNewMode, action, savedForOtherMode].find((candidate) => candidate?.toolName);
  // If none has a tool, only the server is left to restore.
  return completeServerAndTool(firstWithTool ?? savedForNewMode ?? action, action);
}

/** An older file saved only a tool's name. The server then comes from the action, as does the rest of the same tool. */
function completeServerAndTool(saved: PreservedTool, action: McpAction): PreservedTool {
  if (saved.serverId !== undefined) return { serverId: saved.serverId, ...toolOf(saved) };
  const isSameTool = saved.toolName === action.toolName;
  return { serverId: action.serverId, ...toolOf(isSameTool ? { ...action, ...saved } : saved) };
}

import { patched, withoutUndefined } from '../values.ts';
import type { McpAction, McpMode } from './action.ts';

type ToolChoice = Pick<McpAction, 'toolName' | 'toolDescription' | 'parameters' | 'inputSchema' | 'annotations'>;

function toolOf({ toolName, toolDescription, parameters, inputSchema, annotations }: ToolChoice): ToolChoice {
  return { toolName: toolName ?? '', toolDescription, parameters, inputSchema, annotations };
}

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
    ...preserve(action, now),
    ...restore(action, mode, now),
    mode,
  }) as Action;
}

/** An empty patch removes the keys whose value is undefined. */

/** The field that keeps the present mode's settings. It is left out if nothing has been set in that mode. */
function preserve(action: McpAction, now: string): Partial<McpAction> {
  const { serverId, parameterValues = {}, naturalLanguageParamConfig, fullNaturalLanguageConfig } = action;
  // A pre-approval for exact arguments must not cover arguments that an agent chooses, so each mode has its own.
  const own = withoutUndefined({ serverId, preApprovedTools: action.preApprovedTools });
  const tool = withoutUndefined(toolOf(action));
  switch (action.mode) {
    case 'detailed':
      if (!action.toolName && Object.keys(parameterValues).length === 0) return {};
      return { preservedDetailedConfig: { ...own, ...tool, parameterValues, timestamp: now } };
    case 'naturalLanguageParam':
      if (!action.toolName && !naturalLanguageParamConfig?.description) return {};
      return {
        preservedNaturalLanguageParamConfig: { ...own, ...tool, description: '', ...naturalLanguageParamConfig },
      };
    case 'fullNaturalLanguage':
      if (!fullNaturalLanguageConfig?.taskDescription && !fullNaturalLanguageConfig?.availableTools.length) return {};
      return { preservedFullNaturalLanguageConfig: { ...own, ...fullNaturalLanguageConfig } };
  }
}

/** The fields that the action has in `mode`, taken from what was preserved for that mode. */
function restore(action: McpAction, mode: McpMode, now: string): Partial<McpAction> {
  switch (mode) {
    case 'detailed':
      return restoreDetailed(action);
    case 'naturalLanguageParam':
      return restoreDescribed(action, now);
    case 'fullNaturalLanguage':
      return restoreTask(action, now);
  }
}

function restoreDetailed(action: McpAction): Partial<McpAction> {
  const { preservedDetailedConfig: preserved, preservedNaturalLanguageParamConfig: other } = action;
  const { parameterValues = {}, preApprovedTools } = preserved ?? {};
  return {
    ...restoreTool(action, preserved, other),
    parameterValues,
    preApprovedTools,
    preservedDetailedConfig: undefined,
  };
}

function restoreDescribed(action: McpAction, now: string): Partial<McpAction> {
  const { preservedNaturalLanguageParamConfig: preserved, preservedDetailedConfig: other } = action;
  const settings = preserved ?? { description: '', timestamp: now };
  // The fields of the server and the tool are named only to leave them out of `config`.
  const { serverId, toolName, toolDescription, parameters, inputSchema, annotations, preApprovedTools, ...config } =
    settings;
  return {
    ...restoreTool(action, preserved, other),
    preApprovedTools,
    naturalLanguageParamConfig: config,
    preservedNaturalLanguageParamConfig: undefined,
  };
}

function restoreTask(action: McpAction, now: string): Partial<McpAction> {
  const settings = action.preservedFullNaturalLanguageConfig ?? {
    taskDescription: '',
    availableTools: [],
    timestamp: now,
  };
  const { serverId = action.serverId, preApprovedTools, ...config } = settings;
  return {
    serverId,
    preApprovedTools,
    ...toolOf({}),
    fullNaturalLanguageConfig: config,
    preservedFullNaturalLanguageConfig: undefined,
  };
}

type PreservedTool = ToolChoice & { serverId?: string };

/** The server and tool that a mode had. A mode that has none starts from the tool that was last chosen in another. */
function restoreTool(action: McpAction, ofThisMode?: PreservedTool, ofOtherMode?: PreservedTool): PreservedTool {
  const firstWithTool = [ofThisMode, action, ofOtherMode].find((candidate) => candidate?.toolName);
  const source = firstWithTool ?? ofThisMode ?? action;
  // In an older file, a preserved config has only the tool's name, so the rest comes from the action.
  const isSameTool = source.serverId === undefined && source.toolName === action.toolName;
  const tool = toolOf(isSameTool ? { ...action, ...source } : source);
  return { serverId: source.serverId ?? action.serverId, ...tool };
}

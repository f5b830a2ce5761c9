import { patched } from '../values.ts';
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

function preserve(action: McpAction, now: string): Partial<McpAction> {
  const { serverId, parameterValues = {}, naturalLanguageParamConfig, fullNaturalLanguageConfig } = action;
  // A pre-approval for exact arguments must not cover arguments that an agent chooses, so each mode has its own.
  const own = patched({ serverId, preApprovedTools: action.preApprovedTools }, {});
  const tool = patched(toolOf(action), {});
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

function restore(action: McpAction, mode: McpMode, now: string): Partial<McpAction> {
  if (mode === 'fullNaturalLanguage') {
    const fresh: McpAction['preservedFullNaturalLanguageConfig'] = {
      taskDescription: '',
      availableTools: [],
      timestamp: now,
    };
    const {
      serverId = action.serverId,
      preApprovedTools,
      ...config
    } = action.preservedFullNaturalLanguageConfig ?? fresh;
    return {
      serverId,
      preApprovedTools,
      ...toolOf({}),
      fullNaturalLanguageConfig: config,
      preservedFullNaturalLanguageConfig: undefined,
    };
  }
  const { preservedDetailedConfig: detailed, preservedNaturalLanguageParamConfig: described } = action;
  // A mode that is entered for the first time starts from the tool that was last chosen.
  const candidates = mode === 'detailed' ? [detailed, action, described] : [described, action, detailed];
  const source = candidates.find((candidate) => candidate?.toolName) ?? candidates[0] ?? action;
  const server = source.serverId ?? action.serverId;
  // In an older file, a preserved config has only the tool's name, so the rest comes from the action.
  const isSameTool = source.serverId === undefined && source.toolName === action.toolName;
  const tool = { serverId: server, ...toolOf(isSameTool ? { ...action, ...source } : source) };
  if (mode === 'detailed') {
    const { parameterValues = {}, preApprovedTools } = detailed ?? {};
    return { ...tool, parameterValues, preApprovedTools, preservedDetailedConfig: undefined };
  }
  const { serverId, toolName, toolDescription, parameters, inputSchema, annotations, preApprovedTools, ...config } =
    described ?? {
      description: '',
      timestamp: now,
    };
  return {
    ...tool,
    preApprovedTools,
    naturalLanguageParamConfig: config,
    preservedNaturalLanguageParamConfig: undefined,
  };
}

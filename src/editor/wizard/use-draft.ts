import { useState } from 'react';
import type { McpAction, McpMode, ToolSnapshot } from '../../workflow/mcp/action.ts';
import { findMisfits } from '../../workflow/mcp/arguments/check.ts';
import { startingArguments } from '../../workflow/mcp/arguments/values.ts';
import { acceptDrift } from '../../workflow/mcp/drift.ts';
import { switchMode } from '../../workflow/mcp/modes.ts';
import { toolsOf, withAvailableTools, withTool } from '../../workflow/mcp/tools.ts';
import { patched } from '../../workflow/values.ts';
import { liveDrift } from '../servers/health.ts';
import { useServers } from '../servers/store.ts';

export interface Draft {
  action: McpAction;
  change(action: McpAction): void;
  chooseMode(mode: McpMode): void;
  chooseServer(name: string): void;
  chooseTool(tool: ToolSnapshot): void;
}

/** `action` with the server, tool and values of `source`. The author's own words stay. */
function withChoiceOf(action: McpAction, source: McpAction): McpAction {
  const { serverId, toolName, toolDescription, parameters, inputSchema, annotations, preApprovedTools } = source;
  const chosen = patched(action, {
    ...{ serverId, toolName, toolDescription, parameters, inputSchema, annotations, preApprovedTools },
    parameterValues: action.mode === 'detailed' ? (source.parameterValues ?? {}) : undefined,
  });
  return action.mode === 'fullNaturalLanguage' ? withAvailableTools(chosen, toolsOf(source)) : chosen;
}

/** A tool that replaces one that is gone has often only been renamed, so it takes the saved values that fit it. */
function inheritedValues(saved: McpAction, { serverId }: McpAction, tool: ToolSnapshot): McpAction['parameterValues'] {
  const isGone = saved.serverId === serverId && liveDrift(useServers.getState(), saved)?.status === 'missing';
  return isGone ? acceptDrift({ ...saved, toolName: tool.name }, [tool], findMisfits).action.parameterValues : {};
}

/** The action being edited. Looking at another mode, server or tool loses nothing: going back brings it all back. */
export function useDraft(initial: McpAction): Draft {
  // Modes are tried from `base`, so that passing over one leaves no trace in the file.
  const [{ action, base }, setState] = useState({ action: initial, base: initial });
  const [earlier] = useState<McpAction[]>([]);
  const change = (next: McpAction): void => setState({ action: next, base: next });

  function recall(serverId: string, toolName?: string): McpAction | undefined {
    earlier.push(action);
    return earlier.findLast(
      (one) => one.mode === action.mode && one.serverId === serverId && (!toolName || one.toolName === toolName),
    );
  }

  return {
    action,
    change,
    chooseMode: (mode) => setState({ action: switchMode(base, mode, new Date().toISOString()), base }),
    chooseServer(serverId) {
      change(withChoiceOf(action, recall(serverId) ?? { serverId, mode: action.mode, toolName: '' }));
    },
    chooseTool(tool) {
      const parameterValues = {
        ...startingArguments(tool.inputSchema ?? {}),
        ...inheritedValues(initial, action, tool),
      };
      const known = recall(action.serverId, tool.name);
      change(withChoiceOf(action, known ?? { ...withTool(action, tool), parameterValues }));
    },
  };
}

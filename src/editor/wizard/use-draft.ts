import { useState } from 'react';
import type { McpAction, McpMode, ServerTool, ToolSnapshot } from '../../workflow/mcp/action.ts';
import type { Dropped } from '../../workflow/mcp/arguments/refit.ts';
import { startingArguments } from '../../workflow/mcp/arguments/values.ts';
import { moveToTool } from '../../workflow/mcp/drift.ts';
import { switchMode } from '../../workflow/mcp/modes.ts';
import { toolsOf, withAvailableTools, withTool } from '../../workflow/mcp/tools.ts';
import { patched } from '../../workflow/values.ts';

export interface ActionDraft {
  action: McpAction;
  /** The values that do not fit the chosen tool. */
  dropped: Dropped[];
  /** The author has entered something, beyond choosing a mode, a server and a tool. */
  hasTyped: boolean;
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
    staleTools: source.staleTools,
    parameterValues: action.mode === 'detailed' ? (source.parameterValues ?? {}) : undefined,
  });
  return action.mode === 'fullNaturalLanguage' ? withAvailableTools(chosen, toolsOf(source)) : chosen;
}

interface State {
  action: McpAction;
  /** Each mode switch starts from this, so that briefly selecting a mode leaves nothing in the file. */
  base: McpAction;
  /** Each tool switch takes its values from this, so that briefly selecting a tool loses none. */
  source: McpAction;
  dropped: Dropped[];
}

const inMode = (action: McpAction, mode: McpMode): McpAction => switchMode(action, mode, new Date().toISOString());

function withPreset(action: McpAction, { server, tool }: ServerTool): McpAction {
  const onServer = { ...action, serverId: server };
  if (action.mode === 'fullNaturalLanguage') return onServer;
  const parameterValues = action.mode === 'detailed' ? startingArguments(tool.inputSchema ?? {}) : undefined;
  return patched(withTool(onServer, tool), { parameterValues });
}

/** The action being edited. Switching to another mode, server or tool and back restores all values. */
export function useDraft(initial: McpAction, mode = initial.mode, preset?: ServerTool): ActionDraft {
  const withMode = (base: McpAction, next: McpMode): State => {
    const switched = inMode(base, next);
    const action = preset && !base.serverId ? withPreset(switched, preset) : switched;
    return { action, base, source: action, dropped: [] };
  };
  const [{ action, base, source, dropped }, setState] = useState(() => withMode(initial, mode));
  const [hasTyped, setTyped] = useState(false);
  const [visited] = useState<State[]>([]);

  function choose(serverId: string, toolName: string | undefined, fresh: Pick<State, 'action' | 'dropped'>): void {
    visited.push({ action, base, source, dropped });
    const previous = visited.findLast(
      ({ action: one }) =>
        one.mode === action.mode && one.serverId === serverId && (!toolName || one.toolName === toolName),
    );
    const chosen = withChoiceOf(action, (previous ?? fresh).action);
    setState({
      action: chosen,
      base: chosen,
      source: previous?.source ?? source,
      dropped: (previous ?? fresh).dropped,
    });
  }

  return {
    action,
    dropped,
    hasTyped,
    change(next) {
      setTyped(true);
      setState({ action: next, base: next, source: next, dropped });
    },
    chooseMode: (next) => setState(withMode(base, next)),
    chooseServer(serverId) {
      // It may be the same server under another name, so keep a tool that has been set up.
      const isSetUp = action.mode !== 'fullNaturalLanguage' && source.toolName;
      const kept = isSetUp ? action : { mode: action.mode, toolName: '' };
      choose(serverId, undefined, { action: { ...kept, serverId, preApprovedTools: undefined }, dropped });
    },
    chooseTool(tool) {
      const moved = moveToTool({ ...source, serverId: action.serverId, preApprovedTools: undefined }, tool);
      const parameterValues = { ...startingArguments(tool.inputSchema ?? {}), ...moved.action.parameterValues };
      choose(action.serverId, tool.name, { ...moved, action: { ...moved.action, parameterValues } });
    },
  };
}

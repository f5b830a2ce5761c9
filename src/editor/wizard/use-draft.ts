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
  const chosen = patched(action, {
    serverId: source.serverId,
    toolName: source.toolName,
    toolDescription: source.toolDescription,
    parameters: source.parameters,
    inputSchema: source.inputSchema,
    annotations: source.annotations,
    preApprovedTools: source.preApprovedTools,
    staleTools: source.staleTools,
    parameterValues: action.mode === 'detailed' ? (source.parameterValues ?? {}) : undefined,
  });
  return action.mode === 'fullNaturalLanguage' ? withAvailableTools(chosen, toolsOf(source)) : chosen;
}

interface State {
  action: McpAction;
  /** Each mode switch starts from this, so that briefly selecting a mode leaves nothing in the file. */
  beforeModeSwitch: McpAction;
  /** Each tool switch takes its values from this, so that briefly selecting a tool loses none. */
  beforeToolSwitch: McpAction;
  dropped: Dropped[];
}

function withPreset(action: McpAction, { server, tool }: ServerTool): McpAction {
  const onServer = { ...action, serverId: server };
  if (action.mode === 'fullNaturalLanguage') return onServer;
  const parameterValues = action.mode === 'detailed' ? startingArguments(tool.inputSchema ?? {}) : undefined;
  return patched(withTool(onServer, tool), { parameterValues });
}

/** The state just after a switch to `mode`. The preset applies only to an action that has no server yet. */
function stateInMode(beforeModeSwitch: McpAction, mode: McpMode, preset: ServerTool | undefined): State {
  const switched = switchMode(beforeModeSwitch, mode, new Date().toISOString());
  const action = preset && !beforeModeSwitch.serverId ? withPreset(switched, preset) : switched;
  return { action, beforeModeSwitch, beforeToolSwitch: action, dropped: [] };
}

/** The action being edited. Switching to another mode, server or tool and back restores all values. */
export function useDraft(initial: McpAction, mode = initial.mode, preset?: ServerTool): ActionDraft {
  const [state, setState] = useState(() => stateInMode(initial, mode, preset));
  const [hasTyped, setTyped] = useState(false);
  const [earlierStates] = useState<State[]>([]);
  const { action, beforeModeSwitch, beforeToolSwitch, dropped } = state;

  /**
   * Switches to a server or tool. If it was chosen before in this mode, it gets back the values that it had then.
   * Otherwise it gets those of `firstVisit`. Without `toolName`, an earlier choice of any tool of that server counts.
   */
  function switchTo(
    serverId: string,
    toolName: string | undefined,
    firstVisit: Pick<State, 'action' | 'dropped'>,
  ): void {
    earlierStates.push(state);
    const isSameChoice = (other: McpAction): boolean =>
      other.mode === action.mode && other.serverId === serverId && (!toolName || other.toolName === toolName);
    const lastVisit = earlierStates.findLast((earlier) => isSameChoice(earlier.action));
    const visit = lastVisit ?? firstVisit;
    const chosen = withChoiceOf(action, visit.action);
    setState({
      action: chosen,
      beforeModeSwitch: chosen,
      beforeToolSwitch: lastVisit?.beforeToolSwitch ?? beforeToolSwitch,
      dropped: visit.dropped,
    });
  }

  return {
    action,
    dropped,
    hasTyped,
    change(next) {
      setTyped(true);
      setState({ action: next, beforeModeSwitch: next, beforeToolSwitch: next, dropped });
    },
    chooseMode: (next) => setState(stateInMode(beforeModeSwitch, next, preset)),
    chooseServer(serverId) {
      // It may be the same server under another name, so keep a tool that has been set up.
      const hasTool = action.mode !== 'fullNaturalLanguage' && beforeToolSwitch.toolName;
      const kept = hasTool ? action : { mode: action.mode, toolName: '' };
      switchTo(serverId, undefined, { action: { ...kept, serverId, preApprovedTools: undefined }, dropped });
    },
    chooseTool(tool) {
      // The values that fit the new tool are carried over. A pre-approval is not.
      const source = { ...beforeToolSwitch, serverId: action.serverId, preApprovedTools: undefined };
      const moved = moveToTool(source, tool);
      const parameterValues = { ...startingArguments(tool.inputSchema ?? {}), ...moved.action.parameterValues };
      const firstVisit = { action: { ...moved.action, parameterValues }, dropped: moved.dropped };
      switchTo(action.serverId, tool.name, firstVisit);
    },
  };
}

import { useRef, useState } from 'react';
import type { McpAction, McpMode, ServerTool, ToolSnapshot } from '../../workflow/mcp/action.ts';
import type { Dropped } from '../../workflow/mcp/arguments/refit.ts';
import { startingArguments } from '../../workflow/mcp/arguments/starting-values.ts';
import { moveToTool } from '../../workflow/mcp/drift.ts';
import { switchMode } from '../../workflow/mcp/modes.ts';
import { toolsOf, withAvailableTools, withTool } from '../../workflow/mcp/tools.ts';
import { patched } from '../../workflow/values.ts';

const agentChoosesTool = ({ mode }: McpAction): boolean => mode === 'fullNaturalLanguage';
const authorSetsArguments = ({ mode }: McpAction): boolean => mode === 'detailed';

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
    parameterValues: authorSetsArguments(action) ? (source.parameterValues ?? {}) : undefined,
  });
  return agentChoosesTool(action) ? withAvailableTools(chosen, toolsOf(source)) : chosen;
}

interface State {
  action: McpAction;
  /** Each mode switch starts from this, so that briefly selecting a mode leaves nothing in the file. */
  baseForModeSwitch: McpAction;
  /** Each tool switch takes its values from this, so that briefly selecting a tool loses none. */
  baseForToolSwitch: McpAction;
  dropped: Dropped[];
}

/** `action` on the preset's server, with as much of the preset's tool and its starting arguments as the mode uses. */
function withPreset(action: McpAction, { server, tool }: ServerTool): McpAction {
  const onServer = { ...action, serverId: server };
  if (agentChoosesTool(action)) return onServer;
  const parameterValues = authorSetsArguments(action) ? startingArguments(tool.inputSchema ?? {}) : undefined;
  return patched(withTool(onServer, tool), { parameterValues });
}

/** The state just after a switch to `mode`. The preset applies only to an action that has no server yet. */
function stateInMode(baseForModeSwitch: McpAction, mode: McpMode, preset: ServerTool | undefined): State {
  const switched = switchMode(baseForModeSwitch, mode, new Date().toISOString());
  const action = preset && !baseForModeSwitch.serverId ? withPreset(switched, preset) : switched;
  return { action, baseForModeSwitch, baseForToolSwitch: action, dropped: [] };
}

/**
 * The action being edited. Switching to another mode, server or tool and back restores all values. For that, a switch
 * of mode or tool starts from a stored base, and not from the result of the previous switch, which may have lost some.
 */
export function useDraft(initial: McpAction, mode = initial.mode, preset?: ServerTool): ActionDraft {
  const [state, setState] = useState(() => stateInMode(initial, mode, preset));
  const [hasTyped, setTyped] = useState(false);
  const earlierStates = useRef<State[]>([]);
  const { action, baseForModeSwitch, baseForToolSwitch, dropped } = state;

  /**
   * Switches to a server or tool. If it was chosen before in this mode, it gets back the values that it had then.
   * Otherwise it gets those of `firstVisit`. Without `toolName`, an earlier choice of any tool of that server counts.
   */
  function switchTo(
    { serverId, toolName }: { serverId: string; toolName?: string },
    firstVisit: Pick<State, 'action' | 'dropped'>,
  ): void {
    earlierStates.current.push(state);
    const isSameChoice = (other: McpAction): boolean =>
      other.mode === action.mode && other.serverId === serverId && (!toolName || other.toolName === toolName);
    const lastVisit = earlierStates.current.findLast((earlier) => isSameChoice(earlier.action));
    const visit = lastVisit ?? firstVisit;
    const chosen = withChoiceOf(action, visit.action);
    setState({
      action: chosen,
      baseForModeSwitch: chosen,
      baseForToolSwitch: lastVisit?.baseForToolSwitch ?? baseForToolSwitch,
      dropped: visit.dropped,
    });
  }

  return {
    action,
    dropped,
    hasTyped,
    change(next) {
      setTyped(true);
      setState({ action: next, baseForModeSwitch: next, baseForToolSwitch: next, dropped });
    },
    chooseMode: (next) => setState(stateInMode(baseForModeSwitch, next, preset)),
    chooseServer(serverId) {
      // It may be the same server under another name, so a tool that has been set up is kept. Its pre-approval is not.
      const keepsTool = !agentChoosesTool(action) && Boolean(baseForToolSwitch.toolName);
      const carriedOver = keepsTool ? action : { mode: action.mode, toolName: '' };
      const firstVisit = { action: { ...carriedOver, serverId, preApprovedTools: undefined }, dropped };
      switchTo({ serverId }, firstVisit);
    },
    chooseTool(tool) {
      // The values that fit the new tool are carried over. A pre-approval is not.
      const source = { ...baseForToolSwitch, serverId: action.serverId, preApprovedTools: undefined };
      const moved = moveToTool(source, tool);
      const parameterValues = { ...startingArguments(tool.inputSchema ?? {}), ...moved.action.parameterValues };
      const firstVisit = { action: { ...moved.action, parameterValues }, dropped: moved.dropped };
      switchTo({ serverId: action.serverId, toolName: tool.name }, firstVisit);
    },
  };
}

import { useRef, useState } from 'react';
import type { McpAction, McpMode, ServerTool, ToolSnapshot } from '../../workflow/mcp/action.ts';
import type { Dropped } from '../../workflow/mcp/arguments/refit.ts';
import { startingArguments } from '../../workflow/mcp/arguments/starting-values.ts';
import { moveToTool } from '../../workflow/mcp/drift.ts';
import { switchMode } from '../../workflow/mcp/modes.ts';
import { toolsOf, withAvailableTools, withTool } from '../../workflow/mcp/tools.ts';
import { isSameJson, patched } from '../../workflow/values.ts';

const agentChoosesTool = ({ mode }: McpAction): boolean => mode === 'fullNaturalLanguage';
const authorSetsArguments = ({ mode }: McpAction): boolean => mode === 'detailed';

export interface ActionDraft {
  action: McpAction;
  /** The arguments that were not carried over to the chosen tool, because they do not fit it. */
  droppedArguments: Dropped[];
  /** The author has entered something, beyond choosing a mode, a server and a tool. */
  hasTyped: boolean;
  /** The action differs from the one that the draft started with. */
  isChanged(): boolean;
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
  actionBeforeModeSwitches: McpAction;
  /** Each tool switch takes its values from this, so that briefly selecting a tool loses none. */
  actionBeforeToolSwitches: McpAction;
  droppedArguments: Dropped[];
}

/** `action` on the preset's server, with as much of the preset's tool and its starting arguments as the mode uses. */
function withPreset(action: McpAction, { server, tool }: ServerTool): McpAction {
  const onServer = { ...action, serverId: server };
  if (agentChoosesTool(action)) return onServer;
  const parameterValues = authorSetsArguments(action) ? startingArguments(tool.inputSchema ?? {}) : undefined;
  return patched(withTool(onServer, tool), { parameterValues });
}

/** The state just after a switch to `mode`. The preset applies only to an action that has no server yet. */
function stateInMode(actionBeforeModeSwitches: McpAction, mode: McpMode, preset: ServerTool | undefined): State {
  const switched = switchMode(actionBeforeModeSwitches, mode, new Date().toISOString());
  const action = preset && !actionBeforeModeSwitches.serverId ? withPreset(switched, preset) : switched;
  return { action, actionBeforeModeSwitches, actionBeforeToolSwitches: action, droppedArguments: [] };
}

/** The state just after a switch to the server, tool and values of `source`. */
function stateWithChoice(state: State, source: McpAction, droppedArguments: Dropped[]): State {
  const action = withChoiceOf(state.action, source);
  return {
    action,
    actionBeforeModeSwitches: action,
    actionBeforeToolSwitches: state.actionBeforeToolSwitches,
    droppedArguments,
  };
}

/** Whether the action has a tool that was saved, preset or filled in. One that was only clicked in the list is not. */
function hasToolSetUp({ action, actionBeforeToolSwitches }: State): boolean {
  return !agentChoosesTool(action) && Boolean(actionBeforeToolSwitches.toolName);
}

function stateOnNewServer(state: State, serverId: string): State {
  const { action, droppedArguments } = state;
  // It may be the same server under another name, so a tool that has been set up is kept. Its pre-approval is not.
  const carriedOver = hasToolSetUp(state) ? action : { mode: action.mode, toolName: '' };
  return stateWithChoice(state, { ...carriedOver, serverId, preApprovedTools: undefined }, droppedArguments);
}

function stateWithNewTool(state: State, tool: ToolSnapshot): State {
  // The values that fit the new tool are carried over. A pre-approval is not.
  const source = { ...state.actionBeforeToolSwitches, serverId: state.action.serverId, preApprovedTools: undefined };
  const moved = moveToTool(source, tool);
  const parameterValues = { ...startingArguments(tool.inputSchema ?? {}), ...moved.action.parameterValues };
  return stateWithChoice(state, { ...moved.action, parameterValues }, moved.dropped);
}

/**
 * If this server and tool were chosen before in the present mode, returns a state with the values that they had then.
 * Without `toolName`, any tool of the server counts.
 */
function restoredState(state: State, earlierStates: State[], serverId: string, toolName?: string): State | undefined {
  const isSameChoice = (other: McpAction): boolean =>
    other.mode === state.action.mode && other.serverId === serverId && (!toolName || other.toolName === toolName);
  const earlier = earlierStates.findLast(({ action }) => isSameChoice(action));
  if (!earlier) return undefined;
  return {
    ...stateWithChoice(state, earlier.action, earlier.droppedArguments),
    actionBeforeToolSwitches: earlier.actionBeforeToolSwitches,
  };
}

/** The state after the author has entered something. Later switches of mode or tool start from this action. */
function stateAfterTyping({ droppedArguments }: State, action: McpAction): State {
  return { action, actionBeforeModeSwitches: action, actionBeforeToolSwitches: action, droppedArguments };
}

/** The action being edited. Switching to another mode, server or tool and back restores all values. */
export function useDraft(saved: McpAction, mode = saved.mode, preset?: ServerTool): ActionDraft {
  const [firstState] = useState(() => stateInMode(saved, mode, preset));
  const [state, setState] = useState(firstState);
  const [hasTyped, setTyped] = useState(false);
  // The state before each switch of server or tool.
  const earlierStates = useRef<State[]>([]).current;

  return {
    action: state.action,
    droppedArguments: state.droppedArguments,
    hasTyped,
    isChanged: () => !isSameJson(state.action, firstState.action),
    change(action) {
      setTyped(true);
      setState(stateAfterTyping(state, action));
    },
    chooseMode: (next) => setState(stateInMode(state.actionBeforeModeSwitches, next, preset)),
    chooseServer(serverId) {
      earlierStates.push(state);
      setState(restoredState(state, earlierStates, serverId) ?? stateOnNewServer(state, serverId));
    },
    chooseTool(tool) {
      earlierStates.push(state);
      setState(restoredState(state, earlierStates, state.action.serverId, tool.name) ?? stateWithNewTool(state, tool));
    },
  };
}

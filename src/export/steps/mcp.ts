import { intentOf, type McpAction, type ToolSnapshot } from '../../workflow/mcp/action.ts';
import { safeName } from '../../workflow/mcp/callable-name.ts';
import { fitsSnapshot } from '../../workflow/mcp/drift.ts';
import { reviewReasonOf } from '../../workflow/mcp/server-text.ts';
import { callableName, isReadOnly, readOnlyFirst, toolsOf } from '../../workflow/mcp/tools.ts';
import { isDirect } from '../../workflow/node.ts';
import { finding } from '../../workflow/problem.ts';
import { argumentBlocks, argumentsJson } from '../argument-types.ts';
import {
  type Block,
  code,
  codeList,
  type Inline,
  json,
  list,
  ofStep,
  paragraph,
  quote,
  text,
} from '../markdown/tree.ts';
import type { Target } from '../targets.ts';
import {
  exportedParameters,
  exportedSchema,
  shortDescription,
  storesParameters,
  toolSummary,
} from '../tool-snapshot.ts';
import { MCP, say, words } from '../wording.ts';
import type { Renderer } from './renderer.ts';

interface Caller {
  target: Target;
  /** False in a sub-agent's file, because a sub-agent cannot ask the user. */
  canAskUser: boolean;
}

type Action = McpAction & { validationStatus?: string };

export const mcp: Renderer<'mcp'> = (node, { target, plan, isTracked }) => {
  const { data } = node;
  const isInSubFlow = plan.flowId !== undefined;
  // A target with a folder for agents exports each sub-flow as a sub-agent, which cannot ask the user.
  const isInSubAgent = isInSubFlow && Boolean(target.agentsFolder);
  const caller = { target, canAskUser: !isInSubAgent };
  // Runsheet can make a direct call only in a flow that it tracks. Elsewhere the agent makes the call.
  if (isDirect(node) && isTracked) return { body: directCall(data, caller) };
  return {
    body: mcpBlocks(data, caller),
    tools: toolsOf(data).map(({ name }) => callableName(data.serverId, name)),
    // This warning is only about the target. A direct step in a sub-flow gets `MCP_DIRECT_IN_SUB_FLOW` instead.
    warnings: isDirect(node) && !target.tracksRuns ? [finding('EXPORT_UNSUPPORTED.direct')] : undefined,
  };
};

/** The arguments are shown because an agent that finds no Runsheet has to make the call after all. */
function directCall(action: McpAction, caller: Caller): Block[] {
  const lead = paragraph('Runsheet calls ', ...toolOf(action, caller), ' itself, with these arguments:');
  return [lead, argumentsJson(action)];
}

/** What to do for an MCP action, with the server's own words last and marked as data. */
export function mcpBlocks(action: Action, caller: Caller): Block[] {
  if (action.mode === 'fullNaturalLanguage') return toolSelection(action, caller);
  return action.mode === 'detailed' ? detailedCall(action, caller) : describedCall(action, caller);
}

/**
 * A tool's name as it is exported. If it gives orders or hides characters, its spaces and other special characters
 * become `_`, as they do in Claude Code.
 */
const shownName = (name = ''): string => (reviewReasonOf(name) ? safeName(name) : name);

function toolOf(action: McpAction, { target }: Caller): Inline[] {
  const { serverId, toolName = '' } = action;
  const tool = target.qualifiesTools
    ? [code(callableName(serverId, toolName))]
    : [code(shownName(toolName)), ...say(MCP.onServer, code(serverId))];
  return [...tool, isReadOnly(action) ? MCP.readOnly : MCP.writes];
}

const callOf = (action: McpAction, caller: Caller): Inline[] => ['Call ', ...toolOf(action, caller)];

function detailedCall(action: Action, caller: Caller): Block[] {
  const description = shortDescription(action, action.toolDescription);
  // The stored status can be out of date. Arguments that do not fit the stored schema are never exported as valid.
  const isWronglyValid = action.validationStatus === 'valid' && !fitsSnapshot(action);
  const status = isWronglyValid ? 'invalid' : action.validationStatus;

  const reference = [say(MCP.server, code(action.serverId)), say(MCP.tool, code(shownName(action.toolName)))];
  if (description) reference.push(say(MCP.description, text(description)));
  if (status) reference.push(say(MCP.status + MCP.lastChecked, text(status)));
  return [
    paragraph(...callOf(action, caller), MCP.exactly),
    ...argumentBlocks(action),
    paragraph(MCP.reference),
    ...list([...reference, ...parameterItems(action)]),
  ];
}

/** One list item for each parameter, or a single item that says why there are none. */
function parameterItems(action: Action): Inline[][] {
  const tools = toolsOf(action);
  const parameters = tools.flatMap((tool) => exportedParameters(action, tool));
  if (parameters.length === 0) {
    const isStored = tools.some((tool) => storesParameters(action, tool));
    return [[isStored ? MCP.noParameters : MCP.unknownParameters]];
  }
  return parameters.map(({ name, type, required, description }) => {
    const named = say(MCP.parameter, code(name), text(type), required ? 'required' : 'optional');
    const about = shortDescription(action, description);
    return about ? [...named, ...say(MCP.about, text(about))] : named;
  });
}

function describedCall(action: McpAction, caller: Caller): Block[] {
  const intent = intentOf(action) ?? '';
  const lines = [
    [MCP.describedMode],
    say(MCP.server, text(action.serverId)),
    say(MCP.tool, text(shownName(action.toolName))),
    say(MCP.schema, json(exportedSchema(action))),
    say(MCP.intent, json(intent)),
  ];
  return [
    paragraph(...callOf(action, caller), MCP.derive),
    quote(intent, ofStep('naturalLanguageParamConfig', 'description')),
    paragraph(MCP.schemaIsData),
    { type: 'comments', lines },
  ];
}

/** What to do for an action in which the agent chooses among a server's tools, to carry out a task given in words. */
function toolSelection(action: McpAction, caller: Caller): Block[] {
  const { serverId } = action;
  const task = intentOf(action) ?? '';
  const tools = readOnlyFirst(toolsOf(action));
  const summary = ({ name, description }: ToolSnapshot): Inline[] => {
    // A description gets no summary if it is flagged, as for giving orders, and the user has not reviewed it.
    const fallback = description ? MCP.descriptionLeftOut : MCP.undescribed;
    return say(MCP.listed, text(shownName(name)), text(toolSummary(action, description) ?? fallback));
  };
  const lines = [
    [MCP.fullMode],
    say(MCP.server, text(serverId)),
    [MCP.available],
    ...tools.map(summary),
    say(MCP.intent, json(task)),
  ];
  const toolNamePattern = caller.target.qualifiesTools ? [' (', code(`${callableName(serverId, '')}*`), ')'] : [];
  return [
    paragraph(...say(MCP.choose, code(serverId), toolNamePattern)),
    quote(task, ofStep('fullNaturalLanguageConfig', 'taskDescription')),
    ...list(toolRules(tools, caller)),
    ...(tools.length > 0 ? [paragraph(MCP.toolsAreData)] : []),
    { type: 'comments', lines },
  ];
}

/** Says which tools need the user's confirmation, by their names in the list that follows. */
function toolRules(tools: ToolSnapshot[], { canAskUser }: Caller): Inline[][] {
  const rule = canAskUser
    ? 'ask the user to confirm before calling'
    : 'call only if your task says that the user confirmed it, and otherwise report the call for confirmation';
  if (tools.length === 0) return [[words(MCP.unlisted, rule)]];
  const writers = tools.filter((tool) => !isReadOnly(tool));
  if (writers.length === 0) return [[MCP.readers]];
  const names = writers.map(({ name }) => shownName(name));
  const writersRule = say(MCP.writers, rule, codeList(names));
  return writers.length === tools.length ? [writersRule] : [writersRule, [MCP.otherReaders]];
}

import { z } from 'zod';
import { UserError } from '../workflow/errors.ts';
import { intentOf, type McpAction, type McpMode, type ToolSnapshot } from '../workflow/mcp/action.ts';
import { droppedInWords } from '../workflow/mcp/arguments/refit.ts';
import { moveToTool } from '../workflow/mcp/drift.ts';
import { switchMode } from '../workflow/mcp/modes.ts';
import { withAvailableTools, withTool } from '../workflow/mcp/tools.ts';
import type { ActionNode } from '../workflow/node.ts';
import { patched } from '../workflow/values.ts';
import { notFoundError } from './lookup.ts';

/** The tools of a trusted server, as it lists them now. */
export type ToolSource = (server: string) => Promise<ToolSnapshot[]>;

export interface McpContext {
  listTools: ToolSource;
  reportSideEffect(message: string): void;
}

/** An agent sets only these. Snapshots come from the server, and approvals from the author alone. */
const McpFields = z.strictObject({
  label: z.string().nullish(),
  server: z.string().optional(),
  tool: z.string().optional(),
  arguments: z.record(z.string(), z.unknown()).optional(),
  intent: z.string().optional(),
  task: z.string().optional(),
  direct: z.boolean().nullish(),
  timeoutSeconds: z.number().positive().nullish(),
});

type McpFields = z.infer<typeof McpFields>;

export function mcpFieldsOf(action: McpAction): McpFields {
  const { serverId: server, toolName: tool, mode } = action;
  if (mode === 'fullNaturalLanguage') return { server, task: intentOf(action) };
  if (mode === 'detailed') return { server, tool, arguments: action.parameterValues };
  return { server, tool, intent: intentOf(action) };
}

/** The mode that the given fields imply. If they imply none, the step keeps its `current` mode. */
function modeAskedFor({ tool, arguments: values, intent, task }: McpFields, current: McpMode): McpMode {
  const givenCount = [values, intent, task].filter((field) => field !== undefined).length;
  if (givenCount > 1 || (tool && task !== undefined)) {
    throw new UserError('invalid', 'Give one of: tool with arguments, tool with intent, or task alone.');
  }
  if (task !== undefined) return 'fullNaturalLanguage';
  if (intent !== undefined) return 'naturalLanguageParam';
  if (values) return 'detailed';
  // The step has let the agent pick the tool so far. Naming a tool ends that, so the step becomes detailed.
  if (tool && current === 'fullNaturalLanguage') return 'detailed';
  return current;
}

/** The server's tools, or nothing if this computer has no such server. It may be a teammate's, or be added later. */
async function toolsIfConfigured(serverId: string, context: McpContext): Promise<ToolSnapshot[] | undefined> {
  try {
    return await context.listTools(serverId);
  } catch (error) {
    if (!(error instanceof UserError) || error.kind !== 'notFound') throw error;
    context.reportSideEffect(`The call is saved, but its tool and arguments are not checked. ${error.message}`);
    return undefined;
  }
}

/** For a server that cannot be asked: sets the tool's name, and drops what was stored about the earlier tools. */
function withoutSnapshot(action: McpAction, toolName: string | undefined): McpAction {
  if (action.mode === 'fullNaturalLanguage') return withAvailableTools(action, []);
  return patched(withTool(action, { name: toolName ?? '' }), { parameters: undefined });
}

/** Whether the agent is to pick a tool of the step's server, but the step has no list of those tools. */
function lacksToolList({ mode, serverId, fullNaturalLanguageConfig }: McpAction): boolean {
  return mode === 'fullNaturalLanguage' && serverId !== '' && !fullNaturalLanguageConfig?.availableTools.length;
}

/** Moves the step to `tool`, and reports the arguments that it loses. Whether the others fit is checked on export. */
function movedToTool(action: McpAction, tool: ToolSnapshot, fields: McpFields, context: McpContext): McpAction {
  const { action: moved, dropped } = moveToTool(action, tool);
  // If the edit gives new arguments, they replace all the old ones, so the dropped ones need no mention.
  if (fields.arguments) return moved;
  for (const argument of dropped) context.reportSideEffect(`Removed the argument ${droppedInWords(argument)}`);
  return moved;
}

/**
 * Sets the step's server and tool, and stores what the server says about its tools. The server is asked only if one of
 * the two is new or a needed tool list is missing, so that other changes work while it is down.
 */
async function withServerAndTool(
  action: McpAction,
  fields: McpFields,
  context: McpContext,
): Promise<{ action: McpAction; newStatus?: 'valid' | 'missing' }> {
  const { server: serverId = action.serverId, tool: toolName = action.toolName } = fields;
  const isNewServer = serverId !== action.serverId;
  const mustAskServer = isNewServer || toolName !== action.toolName || lacksToolList(action);
  if (!mustAskServer) return { action };
  if (!serverId) throw new UserError('invalid', 'Give the server too. list_servers names them.');

  const tools = await toolsIfConfigured(serverId, context);
  // The author's pre-approvals were for the old server's tools.
  const onServer = isNewServer ? patched(action, { serverId, preApprovedTools: undefined }) : action;
  if (!tools) return { action: withoutSnapshot(onServer, toolName), newStatus: 'missing' };
  if (action.mode === 'fullNaturalLanguage') return { action: withAvailableTools(onServer, tools), newStatus: 'valid' };
  const tool = toolNamed(tools, toolName, serverId);
  return { action: movedToTool(onServer, tool, fields, context), newStatus: 'valid' };
}

function toolNamed(tools: ToolSnapshot[], wanted: string | undefined, serverId: string): ToolSnapshot {
  const tool = tools.find(({ name }) => name === wanted);
  if (tool) return tool;
  const names = tools.map(({ name }) => name);
  throw notFoundError(`tool on "${serverId}" called`, wanted ?? '', names);
}

function parseMcpFields(given: Record<string, unknown>): McpFields {
  const parsed = McpFields.safeParse(given);
  if (parsed.success) return parsed.data;
  const known = Object.keys(McpFields.shape).join(', ');
  throw new UserError('invalid', `${z.prettifyError(parsed.error)}. An MCP step's fields are: ${known}.`);
}

/** A patch for an MCP step's data. */
export async function mcpPatch(
  data: ActionNode['data'],
  given: Record<string, unknown>,
  context: McpContext,
): Promise<Record<string, unknown>> {
  const fields = parseMcpFields(given);
  const timestamp = new Date().toISOString();
  const switched = switchMode(data, modeAskedFor(fields, data.mode), timestamp);
  const { action, newStatus } = await withServerAndTool(switched, fields, context);

  // Every old field starts as undefined, so that those of another mode are removed.
  const cleared = Object.fromEntries(Object.keys(data).map((key) => [key, undefined]));
  const patch: Record<string, unknown> = { ...cleared, ...action };
  if (newStatus) patch.validationStatus = newStatus;
  if (fields.label !== undefined) patch.label = fields.label ?? undefined;
  // The sample result came from the earlier server or tool.
  if (action.serverId !== data.serverId || action.toolName !== data.toolName) patch.sample = undefined;
  return { ...patch, ...requestPatch(action, fields, timestamp), ...directPatch(action.mode, fields) };
}

/**
 * A patch for the arguments, the intent or the task, of which an edit gives at most one. It removes the author's
 * pre-approval, which was for the old request.
 */
function requestPatch(action: McpAction, fields: McpFields, timestamp: string): Record<string, unknown> {
  const { arguments: values, intent, task } = fields;
  if (values) return { parameterValues: values, preApprovedTools: undefined };
  if (intent !== undefined) {
    return { naturalLanguageParamConfig: { description: intent, timestamp }, preApprovedTools: undefined };
  }
  if (task === undefined) return {};
  const config = { ...action.fullNaturalLanguageConfig, taskDescription: task, timestamp };
  return { fullNaturalLanguageConfig: config, preApprovedTools: undefined };
}

/**
 * A patch for `direct` and `timeoutSeconds`. The agent removes a field by giving `null`, and keeps it by leaving it out.
 * In the patch, `undefined` removes. Both are removed if the step is not detailed, or `direct` is turned off.
 */
function directPatch(mode: McpMode, { direct, timeoutSeconds }: McpFields): Record<string, unknown> {
  if (direct && mode !== 'detailed') {
    throw new UserError(
      'invalid',
      'Only a step with tool and arguments can be direct. Give those, or leave direct out.',
    );
  }
  const isTurnedOff = direct === false || direct === null;
  if (mode !== 'detailed' || isTurnedOff) return { direct: undefined, timeoutSeconds: undefined };
  const patch: Record<string, unknown> = {};
  if (direct) patch.direct = true;
  if (timeoutSeconds !== undefined) patch.timeoutSeconds = timeoutSeconds ?? undefined;
  return patch;
}

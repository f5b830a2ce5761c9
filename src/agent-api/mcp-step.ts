import { z } from 'zod';
import { UserError } from '../workflow/errors.ts';
import { intentOf, type McpAction, type McpMode, type ToolSnapshot } from '../workflow/mcp/action.ts';
import { droppedInWords } from '../workflow/mcp/arguments/refit.ts';
import { moveToTool } from '../workflow/mcp/drift.ts';
import { switchMode } from '../workflow/mcp/modes.ts';
import { withAvailableTools } from '../workflow/mcp/tools.ts';
import type { ActionNode } from '../workflow/node.ts';
import { patched } from '../workflow/values.ts';
import { notAmong } from './lookup.ts';

/** The tools of a trusted server, as it lists them now. */
export type ToolSource = (server: string) => Promise<ToolSnapshot[]>;

export interface McpContext {
  toolsOn: ToolSource;
  /** Reports a side effect. */
  tell(message: string): void;
}

/** An agent sets only these. Snapshots come from the server, and approvals from the author alone. */
const McpFields = z.strictObject({
  label: z.string().nullish(),
  server: z.string().optional(),
  tool: z.string().optional(),
  arguments: z.record(z.string(), z.unknown()).optional(),
  intent: z.string().optional(),
  task: z.string().optional(),
});

type McpFields = z.infer<typeof McpFields>;

export function mcpFieldsOf(action: McpAction): McpFields {
  const { serverId: server, toolName: tool, mode } = action;
  if (mode === 'fullNaturalLanguage') return { server, task: intentOf(action) };
  return {
    server,
    tool,
    ...(mode === 'detailed' ? { arguments: action.parameterValues } : { intent: intentOf(action) }),
  };
}

function modeAskedFor({ tool, arguments: values, intent, task }: McpFields, current: McpMode): McpMode {
  if ([values, intent, task].filter((field) => field !== undefined).length > 1 || (tool && task !== undefined)) {
    throw new UserError('invalid', 'Give one of: tool with arguments, tool with intent, or task alone.');
  }
  if (task !== undefined) return 'fullNaturalLanguage';
  if (intent !== undefined) return 'naturalLanguageParam';
  return values || (tool && current === 'fullNaturalLanguage') ? 'detailed' : current;
}

/** Asks the server only when the step is pointed somewhere new, so that other changes work while it is down. */
async function pointedAt(action: McpAction, fields: McpFields, { toolsOn, tell }: McpContext): Promise<McpAction> {
  const { server: serverId = action.serverId, tool: toolName = action.toolName } = fields;
  const isFull = action.mode === 'fullNaturalLanguage';
  const lacksTools = isFull && !action.fullNaturalLanguageConfig?.availableTools.length;
  if (serverId === action.serverId && toolName === action.toolName && !(serverId && lacksTools)) return action;
  if (!serverId) throw new UserError('invalid', 'Give the server too. list_servers names them.');
  const tools = await toolsOn(serverId);
  const moved = patched(action, { serverId, ...(serverId !== action.serverId && { preApprovedTools: undefined }) });
  if (isFull) return withAvailableTools(moved, tools);
  const tool = tools.find(({ name }) => name === toolName);
  if (tool) {
    const { action: pointed, dropped } = moveToTool(moved, tool);
    if (!fields.arguments) for (const one of dropped) tell(`Removed the argument ${droppedInWords(one)}`);
    return pointed;
  }
  throw notAmong(
    `tool on "${serverId}" called`,
    toolName ?? '',
    tools.map(({ name }) => name),
  );
}

/** A patch for an MCP step's data. */
export async function mcpPatch(
  data: ActionNode['data'],
  given: Record<string, unknown>,
  context: McpContext,
): Promise<Record<string, unknown>> {
  const parsed = McpFields.safeParse(given);
  if (!parsed.success) {
    const known = Object.keys(McpFields.shape).join(', ');
    throw new UserError('invalid', `${z.prettifyError(parsed.error)}. An MCP step's fields are: ${known}.`);
  }
  const fields = parsed.data;
  const timestamp = new Date().toISOString();
  const switched = switchMode(data, modeAskedFor(fields, data.mode), timestamp);
  const action = await pointedAt(switched, fields, context);
  const { label, arguments: values, intent, task } = fields;
  return {
    ...Object.fromEntries(Object.keys(data).map((key) => [key, undefined])),
    ...action,
    // The snapshot is fresh. Whether the values fit it is checked on export.
    ...(action !== switched && { validationStatus: 'valid' }),
    ...(label !== undefined && { label: label ?? undefined }),
    ...(values && { parameterValues: values }),
    ...(intent !== undefined && { naturalLanguageParamConfig: { description: intent, timestamp } }),
    ...(task !== undefined && {
      fullNaturalLanguageConfig: { ...action.fullNaturalLanguageConfig, taskDescription: task, timestamp },
    }),
    // New arguments are not what the author approved.
    ...((values || intent !== undefined || task !== undefined) && { preApprovedTools: undefined }),
  };
}

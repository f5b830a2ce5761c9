import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { Choice, JsonObject, OptionalFlag, OptionalText, OptionalTextList } from '../schema-parts.ts';
import { isRecord, type MapText, mapFields } from '../values.ts';

export const MCP_MODES = ['detailed', 'naturalLanguageParam', 'fullNaturalLanguage'] as const;
export type McpMode = (typeof MCP_MODES)[number];

export const MODE_TITLES: Record<McpMode, string> = {
  detailed: 'Detailed',
  naturalLanguageParam: 'Natural-language parameters',
  fullNaturalLanguage: 'Full natural language',
};

const Annotations = Type.Object({
  title: OptionalText,
  readOnlyHint: OptionalFlag,
  destructiveHint: OptionalFlag,
  idempotentHint: OptionalFlag,
  openWorldHint: OptionalFlag,
});

const ToolParameter = Type.Object({
  name: Type.String(),
  type: Type.String(),
  required: OptionalFlag,
  description: Type.Optional(Type.Unsafe<string | null>({ type: ['string', 'null'] })),
  default: Type.Optional(Type.Unknown()),
  validation: Type.Optional(JsonObject),
  items: Type.Optional(JsonObject),
  properties: Type.Optional(JsonObject),
});

const ToolSnapshot = Type.Object({
  name: Type.String(),
  description: OptionalText,
  inputSchema: Type.Optional(JsonObject),
  annotations: Type.Optional(Annotations),
});

const toolFields = {
  toolName: OptionalText,
  toolDescription: OptionalText,
  parameters: Type.Optional(Type.Array(ToolParameter)),
  inputSchema: Type.Optional(JsonObject),
  annotations: Type.Optional(Annotations),
};

const paramConfig = { description: Type.String(), timestamp: OptionalText };
const fullConfig = {
  taskDescription: Type.String(),
  availableTools: Type.Array(ToolSnapshot),
  timestamp: OptionalText,
};

const preservedFields = { serverId: OptionalText, preApprovedTools: OptionalTextList };

export const actionFields = {
  serverId: Type.String(),
  mode: Choice(MCP_MODES),
  ...toolFields,
  parameterValues: Type.Optional(JsonObject),
  naturalLanguageParamConfig: Type.Optional(Type.Object(paramConfig)),
  fullNaturalLanguageConfig: Type.Optional(Type.Object(fullConfig)),
  preservedDetailedConfig: Type.Optional(
    Type.Object({ ...preservedFields, ...toolFields, parameterValues: JsonObject, timestamp: OptionalText }),
  ),
  preservedNaturalLanguageParamConfig: Type.Optional(
    Type.Object({ ...preservedFields, ...toolFields, ...paramConfig }),
  ),
  preservedFullNaturalLanguageConfig: Type.Optional(Type.Object({ ...preservedFields, ...fullConfig })),
  /** Tools that may write, and that the author still lets run without a permission prompt. */
  preApprovedTools: OptionalTextList,
  /** Tools that were missing or no longer read-only at the last check. The export does not pre-approve them. */
  staleTools: OptionalTextList,
  /** Flagged server text that the author accepted (`text` equals `original`) or rewrote. */
  reviewedDescriptions: Type.Optional(Type.Array(Type.Object({ original: Type.String(), text: Type.String() }))),
};

const onlyInMode = (mode: McpMode): object => ({ properties: { mode: { const: mode } } });

/** A config is allowed only with its own mode, so the configs exclude each other. */
export const MODE_EXCLUSION = {
  dependencies: {
    naturalLanguageParamConfig: onlyInMode('naturalLanguageParam'),
    fullNaturalLanguageConfig: onlyInMode('fullNaturalLanguage'),
    parameterValues: { anyOf: [onlyInMode('detailed'), { properties: { parameterValues: { const: {} } } }] },
  },
};

export const McpActionSchema = Type.Object(actionFields, MODE_EXCLUSION);

export type McpAction = Static<typeof McpActionSchema>;
export type ToolParameter = Static<typeof ToolParameter>;
/** A tool as the author saw it. Older files have no `inputSchema` or `annotations`. */
export type ToolSnapshot = Static<typeof ToolSnapshot>;

export function emptyAction(): McpAction {
  return { serverId: '', mode: 'detailed', toolName: '', toolDescription: '', parameters: [], parameterValues: {} };
}

/** The author's own words in a natural-language mode. */
export function intentOf(action: McpAction): string | undefined {
  if (action.mode === 'naturalLanguageParam') return action.naturalLanguageParamConfig?.description;
  return action.mode === 'fullNaturalLanguage' ? action.fullNaturalLanguageConfig?.taskDescription : undefined;
}

/**
 * Applies `change` to the author's text in the active mode, and with `includeUnused` in the other modes too. The
 * server's text is never changed.
 */
export function mapActionText<Action extends McpAction>(
  action: Action,
  change: MapText,
  includeUnused = false,
): Action {
  // The mode is not tested, because a change of mode moves the old mode's text into a `preserved…` field.
  let result = mapFields(action, ['parameterValues'], change);
  const mapConfigField = (key: keyof McpAction, field: string): void => {
    const config: unknown = action[key];
    const changed = isRecord(config) ? mapFields(config, [field], change) : config;
    if (changed !== config) result = { ...result, [key]: changed };
  };
  mapConfigField('naturalLanguageParamConfig', 'description');
  mapConfigField('fullNaturalLanguageConfig', 'taskDescription');
  if (includeUnused) {
    mapConfigField('preservedDetailedConfig', 'parameterValues');
    mapConfigField('preservedNaturalLanguageParamConfig', 'description');
    mapConfigField('preservedFullNaturalLanguageConfig', 'taskDescription');
  }
  return result;
}

/** A tool, with the name of the server that offers it. */
export interface ServerTool {
  server: string;
  tool: ToolSnapshot;
}

import { isKindName, KINDS, type KindName } from '../workflow/kinds/index.ts';
import { type McpAction, MODE_TITLES } from '../workflow/mcp/action.ts';
import { parametersOf } from '../workflow/mcp/tools.ts';
import { isRecord, withoutUndefined } from '../workflow/values.ts';
import { type Coerce, conform, withKeyRenamed } from './conform.ts';
import { type Fields, type Log, quoted, setAside } from './report.ts';
import type { TypedNode } from './shape.ts';

export const OLDER_MODES = new Map<unknown, string>([
  ['manualParameterConfig', 'detailed'],
  ['aiParameterConfig', 'naturalLanguageParam'],
  ['aiToolSelection', 'fullNaturalLanguage'],
]);

const OLDER_KEYS = Object.entries({
  aiParameterConfig: 'naturalLanguageParamConfig',
  aiToolSelectionConfig: 'fullNaturalLanguageConfig',
  preservedManualParameterConfig: 'preservedDetailedConfig',
});

const hasOlderNames = (data: Fields): boolean =>
  OLDER_MODES.has(data.mode) || OLDER_KEYS.some(([key]) => data[key] != null);

/** Updates old names in a file of any format, because agents still write them and each has only one meaning. */
export function updateOldNames(node: TypedNode, log: Log): void {
  changeKind(node, withOldBranchKindReplaced(node.type, node.data), log);
  const { type, data } = node;
  if (isKindName(type)) node.data = RENAMES[type]?.(data, log) ?? data;
}

const RENAMES: Partial<Record<KindName, (data: Fields, log: Log) => Fields>> = {
  mcp(written, log) {
    // This is checked first, because the upgrade can change `written` in place.
    const hadOlderNames = hasOlderNames(written);
    const data = upgradeAction(written, log);
    if (hadOlderNames) moveMisplacedValues(data, log);
    return data;
  },
};

/** The old kind `branch` was used for both if/else and switch. */
export function withOldBranchKindReplaced(name: string, { branches, branchType }: Fields): string {
  if (name !== 'branch') return name;
  const hasTwoBranches = Array.isArray(branches) && branches.length === 2;
  return hasTwoBranches && branchType !== 'switch' ? 'ifElse' : 'switch';
}

export function changeKind(node: TypedNode, kind: string, log: Log): void {
  if (kind !== node.type) log.note('KIND_CONVERTED', `The kind ${quoted(node.type)} is now "${kind}".`);
  node.type = kind;
}

/** Gives an MCP step from any earlier version of CC Workflow Studio the current names, a mode and a tool list. */
export function upgradeAction(written: Fields, log: Log): Fields {
  const data = hasOlderNames(written) ? withCurrentNames(written, log) : written;
  if (data.mode == null) {
    data.mode = 'detailed';
    log.count('MCP_MODES_ADDED');
  }
  upgradeToolList(data.fullNaturalLanguageConfig, log);
  return data;
}

/** Moves values that an older MCP step kept in the wrong field. */
export function moveMisplacedValues(data: Fields, log: Log, coerce?: Coerce): void {
  if (isRecord(data.parameters) && isRecord(data.parameters.properties) && !data.inputSchema) {
    data.inputSchema = data.parameters;
    data.parameters = parametersOf(data.parameters);
    log.note('VALUE_CONVERTED', '"parameters" was a JSON Schema, which is now in "inputSchema".');
  }
  // The mode says whether the author gives the tool and its values ('detailed'), or describes them for the agent. An
  // older step may still hold the settings of a mode that it had before.
  const mayHaveOldDetailedSettings = data.mode !== 'detailed';
  const mayHaveOldDescription = data.naturalLanguageParamConfig || data.fullNaturalLanguageConfig;
  if (mayHaveOldDetailedSettings || mayHaveOldDescription) {
    // `conform` corrects the types of the fields, so that `data` can be read as an action.
    conform(data, KINDS.mcp.schema, log, coerce);
    preserveStaleConfig(data as McpAction, log);
  }
}

/** Renames an MCP step's older keys and its mode. If a key is there under both names, the older one's value is used. */
function withCurrentNames(written: Fields, log: Log): Fields {
  let data = written;
  for (const [older, current] of OLDER_KEYS) {
    if (data[older] == null) continue;
    const displaced = data[current];
    data = withKeyRenamed(data, older, current);
    if (displaced == null) continue;
    setAside(data, current, displaced);
    log.note('VALUE_SET_ASIDE', `It had both "${older}" and "${current}". The second is kept in "originalValues".`);
  }
  data.mode = OLDER_MODES.get(data.mode) ?? data.mode;
  log.count('MCP_NAMES_UPDATED');
  return data;
}

/** Older files list only the tools' names, or have no list. */
function upgradeToolList(config: unknown, log: Log): void {
  if (!isRecord(config)) return;
  const tools = config.availableTools ?? [];
  if (!Array.isArray(tools)) return;
  const isCurrent = config.availableTools != null && !tools.some((tool) => typeof tool === 'string');
  if (isCurrent) return;
  config.availableTools = tools.map((tool) => (typeof tool === 'string' ? { name: tool } : tool));
  log.count('MCP_TOOL_LISTS_UPDATED');
}

/**
 * The older editor left a mode's fields behind when the mode changed. This moves them to the `preserved…` fields.
 */
function preserveStaleConfig(action: McpAction, log: Log): void {
  const { mode, serverId, naturalLanguageParamConfig, fullNaturalLanguageConfig } = action;
  if (naturalLanguageParamConfig && mode !== 'naturalLanguageParam') {
    const config = { ...toolFieldsOf(action), ...naturalLanguageParamConfig };
    preserve(action, 'naturalLanguageParam', config, log);
    delete action.naturalLanguageParamConfig;
  }
  if (fullNaturalLanguageConfig && mode !== 'fullNaturalLanguage') {
    preserve(action, 'fullNaturalLanguage', { serverId, ...fullNaturalLanguageConfig }, log);
    delete action.fullNaturalLanguageConfig;
  }
  if (mode !== 'detailed') {
    // The tool is safe if it goes with a `naturalLanguageParamConfig`, whether that is in use or was preserved above.
    preserveDetailedFields(action, log, { isToolKeptElsewhere: Boolean(naturalLanguageParamConfig) });
  }
}

/**
 * Moves the detailed mode's settings to `preservedDetailedConfig`, for an action in another mode. Those settings are
 * `parameterValues` and the action's own tool. The action keeps its tool, unless the agent now chooses one.
 */
function preserveDetailedFields(
  action: McpAction,
  log: Log,
  { isToolKeptElsewhere }: { isToolKeptElsewhere: boolean },
): void {
  const { mode, toolName, toolDescription, parameters } = action;
  const parameterValues = action.parameterValues ?? {};
  const agentChoosesTool = mode === 'fullNaturalLanguage';
  const hasTool = Boolean(toolName || toolDescription || parameters?.length);
  const wouldLoseTool = agentChoosesTool && hasTool && !isToolKeptElsewhere;
  if (wouldLoseTool || Object.keys(parameterValues).length > 0) {
    preserve(action, 'detailed', { ...toolFieldsOf(action), parameterValues }, log);
  }
  delete action.parameterValues;
  if (agentChoosesTool) {
    action.toolName = '';
    delete action.toolDescription;
    delete action.parameters;
  }
}

function toolFieldsOf({ serverId, toolName, toolDescription, parameters, inputSchema }: McpAction): Fields {
  return withoutUndefined({ serverId, toolName, toolDescription, parameters, inputSchema });
}

const PRESERVED_KEYS = {
  detailed: 'preservedDetailedConfig',
  naturalLanguageParam: 'preservedNaturalLanguageParamConfig',
  fullNaturalLanguage: 'preservedFullNaturalLanguageConfig',
} as const;

/** Stores the settings of an unused mode. Any that were stored for it before are set aside. */
function preserve(action: McpAction, mode: keyof typeof PRESERVED_KEYS, config: Fields, log: Log): void {
  const key = PRESERVED_KEYS[mode];
  if (action[key]) setAside(action, key, action[key]);
  Object.assign(action, { [key]: config });
  const title = MODE_TITLES[mode];
  log.note('MCP_CONFIG_PRESERVED', `It still held settings of the mode "${title}". Switching to it restores them.`);
}

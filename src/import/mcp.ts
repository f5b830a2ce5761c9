import { KINDS } from '../workflow/kinds/index.ts';
import { MCP_MODES, type McpAction, MODE_TITLES } from '../workflow/mcp/action.ts';
import { parametersOf } from '../workflow/mcp/tools.ts';
import { isRecord, patched } from '../workflow/values.ts';
import { conform, keyword, withKeyRenamed } from './conform.ts';
import { type Fields, type Log, quoted, setAside } from './report.ts';

const OLDER_MODES = new Map<unknown, string>([
  ['manualParameterConfig', 'detailed'],
  ['aiParameterConfig', 'naturalLanguageParam'],
  ['aiToolSelection', 'fullNaturalLanguage'],
]);

const MODE_SPELLINGS = new Map(
  [...OLDER_MODES, ...MCP_MODES.map((mode) => [mode, mode])].map(([name, mode]) => [keyword(name), mode]),
);

const OLDER_KEYS = Object.entries({
  aiParameterConfig: 'naturalLanguageParamConfig',
  aiToolSelectionConfig: 'fullNaturalLanguageConfig',
  preservedManualParameterConfig: 'preservedDetailedConfig',
});

/** The data of an MCP step from any of the three generations, under today's names. */
export function upgradeAction(written: Fields, log: Log): Fields {
  const hasOlderNames = OLDER_MODES.has(written.mode) || OLDER_KEYS.some(([key]) => written[key] != null);
  const data = hasOlderNames ? withCurrentNames(written, log) : written;
  if (data.mode == null) {
    data.mode = 'detailed';
    log.count('MCP_MODES_ADDED');
  } else if (log.older && !MCP_MODES.some((mode) => mode === data.mode)) {
    const mode = MODE_SPELLINGS.get(keyword(data.mode)) ?? 'detailed';
    setAside(data, 'mode', data.mode);
    log.note('VALUE_SET_ASIDE', `The mode ${quoted(data.mode)} is unknown, so the step opens as "${mode}".`);
    data.mode = mode;
  }
  upgradeToolList(data.fullNaturalLanguageConfig, log);
  if (!log.older && !hasOlderNames) return data;
  if (isRecord(data.parameters) && isRecord(data.parameters.properties) && !data.inputSchema) {
    data.inputSchema = data.parameters;
    data.parameters = parametersOf(data.parameters);
    log.note('VALUE_CONVERTED', '"parameters" was a JSON Schema, which is now in "inputSchema".');
  }
  if (data.mode !== 'detailed' || data.naturalLanguageParamConfig || data.fullNaturalLanguageConfig) {
    conform(data, KINDS.mcp.schema, log);
    preserveStaleConfig(data as McpAction, log);
  }
  return data;
}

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

/** The list was once of names alone, and later left out. */
function upgradeToolList(config: unknown, log: Log): void {
  if (!isRecord(config)) return;
  const tools = config.availableTools ?? [];
  if (!Array.isArray(tools)) return;
  if (tools === config.availableTools && !tools.some((tool) => typeof tool === 'string')) return;
  config.availableTools = tools.map((tool) => (typeof tool === 'string' ? { name: tool } : tool));
  log.count('MCP_TOOL_LISTS_UPDATED');
}

/** The older editor left a mode's fields behind when the mode changed. They move to where switching back finds them. */
function preserveStaleConfig(action: McpAction, log: Log): void {
  const { mode, serverId, toolName, toolDescription, parameters, inputSchema, parameterValues } = action;
  const { naturalLanguageParamConfig: described, fullNaturalLanguageConfig: task } = action;
  const tool = patched({ serverId, toolName, toolDescription, parameters, inputSchema }, {});
  const preserve = (key: keyof McpAction, config: object, title: string): void => {
    if (action[key]) setAside(action, key, action[key]);
    Object.assign(action, { [key]: config });
    log.note('MCP_CONFIG_PRESERVED', `It still held settings of the mode "${title}". Switching to it restores them.`);
  };

  if (described && mode !== 'naturalLanguageParam') {
    preserve('preservedNaturalLanguageParamConfig', { ...tool, ...described }, MODE_TITLES.naturalLanguageParam);
    delete action.naturalLanguageParamConfig;
  }
  if (task && mode !== 'fullNaturalLanguage') {
    preserve('preservedFullNaturalLanguageConfig', { serverId, ...task }, MODE_TITLES.fullNaturalLanguage);
    delete action.fullNaturalLanguageConfig;
  }
  if (mode === 'detailed') return;
  const isFull = mode === 'fullNaturalLanguage';
  const hasValues = Object.keys(parameterValues ?? {}).length > 0;
  if (hasValues || (isFull && !described && (toolName || toolDescription || parameters?.length))) {
    preserve('preservedDetailedConfig', { ...tool, parameterValues: parameterValues ?? {} }, MODE_TITLES.detailed);
  }
  delete action.parameterValues;
  if (!isFull) return;
  action.toolName = '';
  delete action.toolDescription;
  delete action.parameters;
}

import { FieldReader } from '../workflow/fields.ts';
import { phaseName } from '../workflow/flows.ts';
import { closestName } from '../workflow/names.ts';
import { type PluginHook, readFailureMode, splitToolName, usualServerOf } from '../workflow/plugin-hook.ts';
import { wordsOf } from './words.ts';

export interface ManifestHook extends PluginHook {
  phases: string[];
  /** Hooks that this one must follow, and hooks after which it is offered. Either may also name Nexus events. */
  requiredAfter: string[];
  offeredAfter: string[];
}

export interface PluginManifest {
  name: string;
  /** The project's file; absent for a built-in plugin that the project leaves as it is. */
  file?: string;
  enabled: boolean;
  server: string;
  /** The server's name in `prefix`, if it differs from `server`. Claude Code renames the servers of its plugins. */
  prefixServer?: string;
  /** How to get the server. It is shown, never run. */
  setup?: string;
  hooks: ManifestHook[];
  triggers: { words: string[]; hooks: string[]; mandatory: boolean }[];
}

const KEYS = ['name', 'enabled', 'mcp_config', 'hooks', 'auto_triggers'];
const CONFIG_KEYS = ['server_name', 'prefix', 'read_only_tools', 'setup'];
const HOOK_KEYS = [
  'name',
  'description',
  'mcp_tools',
  'inputs',
  'outputs',
  'workflow_phases',
  'required_after',
  'auto_trigger_after',
  'validation',
];

/** Reads a plugin manifest. One that has no `hooks` is merged with the manifest of the same name in `builtIn`. */
export function readManifest(value: unknown, builtIn: unknown[] = []): PluginManifest {
  const fields = mergedWithBuiltIn(new FieldReader(value ?? {}).refuseMisspelledKeys(KEYS), builtIn);
  const name = readName(fields);
  assertMcpPlugin(fields);
  const config = fields.mapping('mcp_config').refuseMisspelledKeys(CONFIG_KEYS);
  // A tool prefix such as `mcp__github__` also names a server.
  const prefixServer = splitToolName(config.text('prefix') ?? '').server;
  const server = config.text('server_name') ?? prefixServer ?? usualServerOf(name);
  const hooks = readHooks(fields, { plugin: name, server, readOnlyTools: config.names('read_only_tools') });
  const triggers = fields.mapping('auto_triggers').refuseMisspelledKeys(['keywords']).mappings('keywords');
  return {
    name,
    enabled: fields.flag('enabled') ?? true,
    server,
    // This is suggested as another name to try if `server` is not found, so it is kept only if it differs.
    prefixServer: prefixServer === server ? undefined : prefixServer,
    setup: config.text('setup'),
    hooks: [...hooks.values()],
    triggers: triggers.map((entry) =>
      readTrigger(entry.refuseMisspelledKeys(['trigger', 'hooks', 'mandatory']), hooks),
    ),
  };
}

function assertMcpPlugin(fields: FieldReader): void {
  const type = fields.text('type') ?? 'mcp';
  if (type.toLowerCase() === 'mcp') return;
  throw fields.refusal(
    'type',
    `is "${type}", but only "mcp" plugins have hooks to inject. Correct it, or remove the file.`,
  );
}

/** A manifest with no `hooks` changes the built-in plugin of the same name: its keys replace those of that plugin. */
function mergedWithBuiltIn(fields: FieldReader, builtIn: unknown[]): FieldReader {
  const name = fields.requiredText('name');
  if (fields.has('hooks')) return fields;
  const bases = builtIn.map((value) => new FieldReader(value));
  const base = bases.find((other) => other.text('name') === name);
  if (!base) {
    const names = bases.map((other) => other.text('name')).join(' or ');
    throw fields.refusal('hooks', `is missing. List the plugin's hooks, or name it ${names} to change that plugin.`);
  }
  const config = {
    ...base.mapping('mcp_config').raw,
    ...fields.mapping('mcp_config').refuseMisspelledKeys(CONFIG_KEYS).raw,
  };
  // `hooks` is set again because an empty `hooks:` in the file is null, and would replace the built-in hooks.
  return new FieldReader({ ...base.raw, ...fields.raw, hooks: base.raw.hooks, mcp_config: config });
}

function readName(fields: FieldReader): string {
  const name = fields.requiredText('name');
  if (name.includes('/')) throw fields.refusal('name', 'cannot contain "/", which separates a plugin from its hook.');
  return name;
}

/** What all hooks of a plugin share. */
interface PluginSettings {
  plugin: string;
  server: string;
  readOnlyTools: string[];
}

/** Returns the plugin's hooks by name. */
function readHooks(fields: FieldReader, settings: PluginSettings): Map<string, ManifestHook> {
  const hooks = new Map<string, ManifestHook>();
  for (const entry of fields.mappings('hooks')) {
    const hook = readHook(entry.refuseMisspelledKeys(HOOK_KEYS), settings);
    const name = hook.hook;
    if (hooks.has(name)) throw entry.refusal('name', `repeats "${name}". Rename one of the two hooks.`);
    hooks.set(name, hook);
  }
  return hooks;
}

function readHook(fields: FieldReader, { plugin, server, readOnlyTools }: PluginSettings): ManifestHook {
  const hook = readName(fields);
  const validation = fields
    .mapping('validation')
    .refuseMisspelledKeys(['mandatory', 'reason', 'failure_mode', 'failure_criteria']);
  const phases = fields.names('workflow_phases').map(phaseName);
  if (phases.length === 0) throw fields.refusal('workflow_phases', `is missing. List the phases that "${hook}" joins.`);
  return {
    plugin,
    hook,
    description: fields.text('description'),
    server,
    tools: fields
      .names('mcp_tools')
      .map((written) => splitToolName(written).name)
      .map((name) => (readOnlyTools.includes(name) ? { name, annotations: { readOnlyHint: true } } : { name })),
    inputs: fields.lines('inputs'),
    outputs: fields.lines('outputs'),
    required: validation.flag('mandatory') ?? false,
    reason: validation.text('reason'),
    failureMode: readFailureMode(validation),
    failureCriteria: validation.text('failure_criteria'),
    phases,
    requiredAfter: fields.names('required_after'),
    offeredAfter: fields.names('auto_trigger_after'),
  };
}

function readTrigger(fields: FieldReader, defined: Map<string, ManifestHook>): PluginManifest['triggers'][number] {
  const hooks = fields.names('hooks');
  if (hooks.length === 0) throw fields.refusal('hooks', 'is missing. List the hooks that the trigger adds.');
  const unknown = hooks.find((name) => !defined.has(name));
  if (unknown !== undefined) {
    const suggestion = closestName(unknown, defined.keys());
    const advice = suggestion ? `Did you mean "${suggestion}"?` : 'Define it under "hooks", or remove it here.';
    throw fields.refusal('hooks', `names "${unknown}", which is not a hook of this plugin. ${advice}`);
  }
  return { words: readTriggerWords(fields, 'trigger'), hooks, mandatory: fields.flag('mandatory') ?? false };
}

export function readTriggerWords(fields: FieldReader, key: string): string[] {
  const triggers = fields.names(key);
  if (triggers.length === 0) throw fields.refusal(key, 'is missing. List the words to look for in a task.');
  const empty = triggers.find((trigger) => wordsOf(trigger).length === 0);
  if (empty)
    throw fields.refusal(key, `contains "${empty}", which has no letter or digit and so never matches. Use a word.`);
  return triggers;
}

// How Claude Code reads its plugins, and the files that it shares with other clients.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ClaudePlugin, declaredPaths, shownPath } from '../../project/claude-code/plugins.ts';
import { mergedSetting, type SettingsFile, userFolder } from '../../project/claude-code/settings.ts';
import { isRecord, type JsonObject, listOf, mapStrings, recordOf } from '../../workflow/values.ts';
import { CLAUDE_CODE, type ConfigFile } from './locations.ts';
import { claudeProjectRecords } from './sections.ts';

/** Why Claude Code skips a file that Runsheet can read, if it does. */
export function whyFileIsSkipped({ file, source }: ConfigFile): string | undefined {
  try {
    JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, ''));
    return undefined;
  } catch {
    return `Claude Code loads nothing from ${source.path}. Save it as plain JSON in UTF-8, with no comment and no trailing comma.`;
  }
}

/** Why Claude Code skips an entry that other clients accept, if it does. The entry must be well formed. */
export function whyEntryIsSkipped({ type, command, args, env, headers }: JsonObject): string | undefined {
  // A well-formed entry that has no command has a URL.
  if (type === undefined && command === undefined) {
    return 'Claude Code skips a "url" with no "type". Add "type": "http".';
  }
  if (type === 'local' || type === 'streamableHttp') {
    const knownType = type === 'local' ? 'stdio' : 'http';
    return `Claude Code does not know the type "${type}". Write "${knownType}".`;
  }
  const values = [...listOf(args), ...Object.values(recordOf(env)), ...Object.values(recordOf(headers))];
  if (values.every((value) => typeof value === 'string')) return undefined;
  return 'Claude Code skips an entry whose "args", "env" or "headers" hold anything but strings. Put quotes around each value.';
}

/** A sentence for each field of another client that Runsheet obeys and Claude Code ignores. */
export function ignoredFields(entry: JsonObject): string[] {
  const notes: string[] = [];
  if (entry.disabled === true || entry.enabled === false) {
    const field = entry.disabled ? 'disabled' : 'enabled';
    notes.push(
      `Claude Code ignores "${field}", and starts it. Remove that field, and switch it off with /mcp if you mean to.`,
    );
  }
  if (entry.cwd) {
    notes.push('Claude Code ignores "cwd", and starts it in the project’s folder. Give paths that work from there.');
  }
  if (entry.envFile) notes.push('Claude Code ignores "envFile". Name those variables in "env".');
  return notes;
}

/** Why a server is off, if a list in Claude Code's settings says so. */
export function whySwitchedOff(
  name: string,
  { source, dialect }: ConfigFile,
  settings: SettingsFile[],
): string | undefined {
  const isInMcpJson = dialect === 'shared';
  for (const { path, values } of settings) {
    if (listOf(values.disabledMcpServers).includes(name))
      return 'It is switched off for this project in Claude Code. Switch it on there, with /mcp.';
    const reasonFor = (key: string): string =>
      `"${key}" in ${path} switches off the one in ${source.path}. Take its name out of that list.`;
    if (isInMcpJson && listOf(values.disabledMcpjsonServers).includes(name)) {
      return reasonFor('disabledMcpjsonServers');
    }
    if (listOf(values.deniedMcpServers).some((one) => recordOf(one).serverName === name)) {
      return reasonFor('deniedMcpServers');
    }
  }
  return undefined;
}

/** `~/.claude.json` also holds settings for each project, which may switch servers off. */
export const projectSettingsIn = (claudeJson: JsonObject, { source }: ConfigFile, root: string): SettingsFile[] =>
  claudeProjectRecords(claudeJson, root).map((values) => ({ path: source.path, isProject: false, values }));

/** The variables of the user's settings, which override the environment. Claude Code expands none of a project's. */
export function settingsEnv(settings: SettingsFile[]): Record<string, string> {
  const userSettings = settings.filter(({ isProject }) => !isProject);
  const env = mergedSetting(userSettings, 'env');
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)]));
}

/**
 * Where a plugin defines servers: its `.mcp.json`, the JSON files that its manifest names, and entries in the manifest
 * itself. Of two servers with one name, the later in that order wins.
 */
export function pluginConfigs(root: string, plugin: ClaudePlugin): ConfigFile[] {
  const configAt = (file: string, inline?: JsonObject): ConfigFile => ({
    file,
    dialect: 'claude',
    source: {
      client: CLAUDE_CODE,
      scope: plugin.isProject ? 'project' : 'user',
      path: shownPath(root, file, plugin.isProject),
    },
    plugin,
    inline,
  });
  const files = new Set([
    join(plugin.folder, '.mcp.json'),
    ...declaredPaths(plugin, 'mcpServers').filter((file) => file.endsWith('.json')),
  ]);
  const inFiles = [...files].map((file) => configAt(file));
  const manifestFile = join(plugin.folder, '.claude-plugin/plugin.json');
  // `mcpServers` is a path, an object of servers, or a list of either.
  const inlineEntries = [plugin.manifest.mcpServers].flat().filter(isRecord);
  const inManifest = inlineEntries.map((mcpServers) => configAt(manifestFile, { mcpServers }));
  // The list is reversed because discovery prefers the first definition of a name.
  return [...inFiles, ...inManifest].reverse();
}

/** The variables that only a plugin's servers have. */
export function pluginEnv(root: string, { folder, id }: ClaudePlugin): Record<string, string> {
  const data = join(userFolder(), 'plugins', 'data', id.replace(/[^\w-]/g, '-'));
  return { CLAUDE_PLUGIN_ROOT: folder, CLAUDE_PLUGIN_DATA: data, CLAUDE_PROJECT_DIR: root };
}

/**
 * Replaces each `${user_config.KEY}` with the plugin's option from the user's own settings, never from a project's.
 * Claude Code stores sensitive options elsewhere. Those stay as written, and Runsheet later asks the user for them.
 */
export function withPluginOptions(entry: unknown, { id }: ClaudePlugin, settings: SettingsFile[]): unknown {
  const userSettings = settings.filter(({ isProject }) => !isProject);
  const configs = mergedSetting(userSettings, 'pluginConfigs');
  const options = recordOf(recordOf(configs[id]).options);
  return mapStrings(entry, (text) =>
    text.replace(/\$\{user_config\.(\w+)\}/g, (written, key) => String(options[key] ?? written)),
  );
}

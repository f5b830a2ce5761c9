import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve, sep } from 'node:path';
import { type JsonObject, recordOf } from '../../workflow/values.ts';
import { readJsonOrEmpty } from '../json-file.ts';
import { realFolder } from '../paths.ts';
import { foldersUpToRepository, mergedSetting, type SettingsFile, userFolder } from './settings.ts';

/** A plugin that Claude Code loads in a project. */
export interface ClaudePlugin {
  /** What its servers, skills and agents are prefixed with. */
  name: string;
  /** `NAME@MARKETPLACE`, as settings know it. */
  id: string;
  folder: string;
  /** What its marketplace declares for it, overridden by its `plugin.json`. */
  manifest: JsonObject;
  /** It comes with the project, and not from the user. */
  isProject: boolean;
}

const MANIFEST = '.claude-plugin/plugin.json';

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** A file's path with forward slashes, relative to the project or starting with `~`, so that it can be committed. */
export function shownPath(root: string, file: string, isProject: boolean): string {
  const slashed = (from: string): string => relative(from, file).replaceAll(sep, '/');
  if (isProject) return slashed(root);
  if (file.startsWith(userFolder() + sep)) return `~/.claude/${slashed(userFolder())}`;
  return file.startsWith(homedir() + sep) ? `~/${slashed(homedir())}` : file;
}

/** The paths that a field of the manifest names, as one or as a list. */
export function declaredPaths({ folder, manifest }: ClaudePlugin, field: string): string[] {
  const paths = [manifest[field]].flat().filter((path) => typeof path === 'string');
  return paths.map((path) => resolve(folder, path));
}

export function readPlugins(root: string, settings: SettingsFile[]): ClaudePlugin[] {
  const enabled = mergedSetting(settings, 'enabledPlugins');
  const installed = installedPlugins(root, enabled);
  // These are on unless the settings switch them off.
  const amongSkills = pluginsAmongSkills(root).filter(({ id }) => enabled[id] !== false);
  return [...installed, ...amongSkills];
}

function pluginAt(folder: string, id: string, isProject: boolean, declared: JsonObject = {}): ClaudePlugin {
  const manifest = { ...declared, ...readJsonOrEmpty(join(folder, MANIFEST)) };
  return { name: String(manifest.name || id.split('@')[0]), id, folder, manifest, isProject };
}

/**
 * Picks a plugin's install for this project, or else the user's, which has no `projectPath`. `records` is the plugin's
 * entry in Claude Code's `installed_plugins.json`, and may be one install or a list of them.
 */
function installFor(projectFolders: string[], records: unknown): JsonObject | undefined {
  const installs = (Array.isArray(records) ? records : [records]).map(recordOf);
  const forProject = installs.find(
    ({ projectPath }) => typeof projectPath === 'string' && projectFolders.includes(realFolder(projectPath)),
  );
  return forProject ?? installs.find(({ projectPath }) => projectPath === undefined);
}

/** The folder that a plugin has in a marketplace on this disk. Undefined for any other kind of marketplace. */
function folderInLocalMarketplace(marketplace: JsonObject, { relativeSource }: JsonObject): string | undefined {
  const marketplaceKind = recordOf(marketplace.source).source;
  if (marketplaceKind !== 'directory' || typeof relativeSource !== 'string') return undefined;
  return resolve(String(marketplace.installLocation), relativeSource);
}

function installedPlugins(root: string, enabled: JsonObject): ClaudePlugin[] {
  const store = join(userFolder(), 'plugins');
  const installed = recordOf(readJsonOrEmpty(join(store, 'installed_plugins.json')).plugins);
  const marketplaces = readJsonOrEmpty(join(store, 'known_marketplaces.json'));
  const projectFolders = foldersUpToRepository(root).map(realFolder);
  return Object.entries(installed).flatMap(([id, records]) => {
    const install = installFor(projectFolders, records);
    if (!enabled[id] || typeof install?.installPath !== 'string') return [];
    const declared = recordOf(install.entryDeclarations);
    const marketplaceName = id.slice(id.lastIndexOf('@') + 1);
    const marketplace = recordOf(marketplaces[marketplaceName]);
    // A plugin from a local marketplace runs from its source folder, and not from the installed copy.
    const folder = folderInLocalMarketplace(marketplace, declared) ?? install.installPath;
    // If the project is the home folder, the user's plugin store is inside it, but its plugins are still the user's.
    const isProject = folder.startsWith(root + sep) && !folder.startsWith(store + sep);
    return [pluginAt(folder, id, isProject, declared)];
  });
}

/** A skill's folder with a manifest in it is a plugin, even though it was never installed. */
function pluginsAmongSkills(root: string): ClaudePlugin[] {
  const plugins: ClaudePlugin[] = [];
  for (const claudeFolder of new Set([userFolder(), join(root, '.claude')])) {
    const isProject = claudeFolder !== userFolder();
    for (const name of namesIn(join(claudeFolder, 'skills'))) {
      const folder = join(claudeFolder, 'skills', name);
      if (!existsSync(join(folder, MANIFEST))) continue;
      const plugin = pluginAt(folder, name, isProject);
      plugins.push({ ...plugin, id: `${plugin.name}@skills-dir` });
    }
  }
  return plugins;
}

// The skills and agents that Claude Code finds, by its own rules.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { parse } from 'yaml';
import { decodeText } from '../import/decode.ts';
import { UserError } from '../workflow/errors.ts';
import { splitAsClaudeCode } from '../workflow/frontmatter.ts';
import type { Library, LibraryItem } from '../workflow/library.ts';
import { isRecord, listOf, recordOf } from '../workflow/values.ts';
import { type ClaudePlugin, declaredPaths, namesIn, readPlugins, shownPath } from './claude-code/plugins.ts';
import {
  foldersUpToRepository,
  mergedSetting,
  readSettings,
  type SettingsFile,
  userFolder,
} from './claude-code/settings.ts';
import { realFolder, statsOf } from './paths.ts';

const MAX_DEPTH = 6;
const MAX_FILE_BYTES = 1024 * 1024;

/** A `.claude` folder, or a plugin's. */
interface LibraryFolder {
  folder: string;
  isProject: boolean;
  plugin?: ClaudePlugin;
}

interface Found {
  kind: 'skill' | 'command' | 'agent';
  file: string;
  /** The names of the folders that it is in, and last its own. */
  parts: string[];
  place: LibraryFolder;
}

const placeOfPlugin = (plugin: ClaudePlugin): LibraryFolder => ({
  folder: plugin.folder,
  isProject: plugin.isProject,
  plugin,
});

function claudeFolders(root: string): { user: LibraryFolder; project: LibraryFolder[] } {
  const user: LibraryFolder = { folder: userFolder(), isProject: false };
  const project = foldersUpToRepository(root)
    .map((folder) => ({ folder: join(folder, '.claude'), isProject: true }))
    .filter(({ folder }) => folder !== user.folder);
  return { user, project };
}

/** The skills and commands in the project's folders and the user's, each with its file. Plugins are left out. */
export function ownSkills(root: string): (LibraryItem & { file: string })[] {
  const { user, project } = claudeFolders(root);
  const places = [...project, user];
  const candidates = places.flatMap((place) => [...skillsIn(place), ...filesIn(place, 'command')]);
  return candidates.flatMap((found) => {
    // The settings only decide whether the model may start an item, which does not matter for opening its file.
    const item = itemOf(root, found, []);
    return item ? [{ ...item, file: found.file }] : [];
  });
}

export function readLibrary(root: string): Library {
  const settings = readSettings(root);
  const { user, project } = claudeFolders(root);
  const plugins = readPlugins(root, settings).map(placeOfPlugin);
  const read = (found: Found[]): LibraryItem[] => found.flatMap((one) => itemOf(root, one, settings) ?? []);
  // In order of precedence: a personal skill hides the project's, while the project's agent hides a personal one.
  const skillPlaces = [user, ...project, ...plugins];
  const agentPlaces = [...project, user, ...plugins];
  const skillFiles = skillPlaces.flatMap(skillsIn);
  const commandFiles = skillPlaces.flatMap((place) => filesIn(place, 'command'));
  const agentFiles = agentPlaces.flatMap((place) => filesIn(place, 'agent'));
  const skills = refuseHidden(read([...skillFiles, ...commandFiles]));
  const agents = refuseHidden(read(agentFiles));

  const refused = (items: LibraryItem[]): LibraryItem[] => items.filter(({ refusal }) => refusal);
  return {
    skills: offered(skills),
    agents: offered(agents),
    refused: { skills: refused(skills), agents: refused(agents) },
  };
}

/** The items that can be used: the project's, then the user's, then those of plugins. */
function offered(items: LibraryItem[]): LibraryItem[] {
  const usable = items.filter(({ refusal }) => !refusal);
  return ['project', 'user', 'plugin'].flatMap((wanted) => usable.filter(({ scope }) => scope === wanted));
}

/** Gives a refusal to each item that an earlier one of the same name hides. */
function refuseHidden(items: LibraryItem[]): LibraryItem[] {
  const firstByName = new Map<string, LibraryItem>();
  return items.map((item) => {
    const earlier = firstByName.get(item.name);
    if (earlier) return { ...item, refusal: `${earlier.path} has the same name, and hides it. Rename one of them.` };
    // A file that Claude Code does not load hides no other.
    if (!item.isSkipped) firstByName.set(item.name, item);
    return item;
  });
}

/** A plugin's manifest adds to its `skills` folder: one skill, or a folder of them. */
function skillsIn(place: LibraryFolder): Found[] {
  const declared = place.plugin ? declaredPaths(place.plugin, 'skills') : [];
  const folders = [join(place.folder, 'skills'), ...declared].flatMap((folder) => {
    const isOneSkill = declared.includes(folder) && existsSync(join(folder, 'SKILL.md'));
    return isOneSkill ? [folder] : namesIn(folder).map((name) => join(folder, name));
  });
  return [...new Set(folders)].map((folder) => ({
    kind: 'skill',
    file: join(folder, 'SKILL.md'),
    parts: [basename(folder)],
    place,
  }));
}

/** For commands and agents, what a plugin's manifest names replaces the usual folder. */
function filesIn(place: LibraryFolder, kind: 'command' | 'agent'): Found[] {
  const declared = place.plugin ? declaredPaths(place.plugin, `${kind}s`) : [];
  const paths = declared.length > 0 ? declared : [join(place.folder, `${kind}s`)];
  const found: Found[] = [];
  for (const path of paths) {
    for (const file of markdownAt(path, new Set())) {
      // A manifest may name a single file rather than a folder.
      const folder = file === path ? dirname(path) : path;
      const withoutExtension = relative(folder, file).slice(0, -'.md'.length);
      found.push({ kind, file, parts: withoutExtension.split(sep), place });
    }
  }
  return found;
}

/**
 * Lists the markdown files at or below `path`. It follows links, as people keep shared agents that way, but enters no
 * folder twice.
 */
function markdownAt(path: string, seen: Set<string>, depth = 0): string[] {
  if (path.endsWith('.md')) return [path];
  const real = realFolder(path);
  if (seen.has(real) || depth > MAX_DEPTH) return [];
  seen.add(real);
  return namesIn(path).flatMap((name) => markdownAt(join(path, name), seen, depth + 1));
}

/** What Claude Code calls an item. A skill also answers to the name in its frontmatter, which is its `alias`. */
function namesOf({ kind, parts, place: { plugin } }: Found, fields: TextFields): Pick<LibraryItem, 'name' | 'alias'> {
  const prefix = plugin ? [plugin.name] : [];
  const prefixed = (...words: string[]): string => [...prefix, ...words].join(':');
  const ownName = fields.name || parts.at(-1) || '';
  if (kind === 'agent') {
    // An agent is named by its frontmatter. Its folders count only in a plugin.
    const folders = plugin ? parts.slice(0, -1) : [];
    return { name: prefixed(...folders, ownName) };
  }
  const name = prefixed(...parts);
  const alias = prefixed(ownName);
  return kind === 'skill' && alias !== name ? { name, alias } : { name };
}

/** Reads a skill, a command or an agent. Returns undefined if its file is missing, too large or unreadable. */
function itemOf(root: string, found: Found, settings: SettingsFile[]): LibraryItem | undefined {
  const { kind, file, place } = found;
  const frontmatter = readFrontmatter(file);
  if (!frontmatter) return undefined;
  const { fields, decodingError } = frontmatter;
  const path = shownPath(root, file, place.isProject);
  const description = fields.description ?? '';
  const item: LibraryItem = { ...namesOf(found, fields), description, scope: scopeOf(place), path };

  let whyNotLoaded = decodingError;
  // A plugin's agent is loaded even without a name and a description. It is then named after its file.
  if (kind === 'agent' && !place.plugin) whyNotLoaded ??= agentFault(fields);
  if (whyNotLoaded) return { ...item, refusal: `${path} is not loaded. ${whyNotLoaded}`, isSkipped: true };
  // Claude Code's tool for starting an agent has two names.
  const refusal =
    kind === 'agent' ? deniedBy(settings, ['Agent', 'Task'], item.name) : skillRefusal(item, fields, settings);
  return refusal ? { ...item, refusal } : item;
}

function scopeOf({ plugin, isProject }: LibraryFolder): LibraryItem['scope'] {
  if (plugin) return 'plugin';
  return isProject ? 'project' : 'user';
}

/** Says why Claude Code does not load an agent's file. Returns undefined if it does. */
function agentFault({ name, description }: TextFields): string | undefined {
  if (!name || !description) return 'Start it with frontmatter that has a "name" and a "description".';
  return /^-|:/.test(name) ? 'Give it a name with no ":" and no "-" first.' : undefined;
}

/** Says why the model may not start a skill or a command. Returns undefined if it may. */
function skillRefusal({ name, path }: LibraryItem, fields: TextFields, settings: SettingsFile[]): string | undefined {
  const denial = deniedBy(settings, ['Skill'], name);
  if (denial) return denial;
  if (/^(true|yes|on|1)$/i.test(fields['disable-model-invocation'] ?? '')) {
    return `${path} has disable-model-invocation, so only the user can start it. Remove that line, or choose another.`;
  }
  const override = mergedSetting(settings, 'skillOverrides')[name];
  if (override !== 'off' && override !== 'user-invocable-only') return undefined;
  return `"skillOverrides" in its settings says "${override}". Remove that entry, or choose another.`;
}

/** Names the `permissions.deny` rule, if any, that forbids one of the `tools` to start the item called `name`. */
function deniedBy(settings: SettingsFile[], tools: string[], name: string): string | undefined {
  const rules = tools.flatMap((tool) => [tool, `${tool}(${name})`, `${tool}(${name} *)`, `${tool}(${name}:*)`]);
  for (const { path, values } of settings) {
    const rule = listOf(recordOf(values.permissions).deny).find((one) => rules.includes(String(one)));
    if (rule) return `${path} denies ${rule}. Remove that rule, or choose another.`;
  }
  return undefined;
}

type TextFields = Record<string, string | undefined>;

interface SimpleFrontmatter {
  /** The simple values, as text. Lists and maps are left out. */
  fields: TextFields;
  /** Why the file's bytes cannot be read as text. It then has no fields. */
  decodingError?: string;
}

/**
 * Returns undefined if the file is missing, too large or unreadable. If its bytes can be read but are not text, the
 * result has a `decodingError`.
 */
function readFrontmatter(file: string): SimpleFrontmatter | undefined {
  const stats = statsOf(file);
  if (!stats?.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
  let text: string;
  try {
    text = decodeText(readFileSync(file));
  } catch (error) {
    return error instanceof UserError ? { fields: {}, decodingError: error.message } : undefined;
  }
  const { yaml } = splitAsClaudeCode(text.replace(/\r\n?/g, '\n'));
  const simpleEntries = Object.entries(parseLeniently(yaml)).filter(([, value]) => typeof value !== 'object');
  return { fields: Object.fromEntries(simpleEntries.map(([key, value]) => [key, String(value).trim()])) };
}

/** Frontmatter is often not YAML (`description: Use when: ...`), and agents load it all the same. */
function parseLeniently(block: string): Record<string, unknown> {
  try {
    const fields: unknown = parse(block, { logLevel: 'error' });
    return isRecord(fields) ? fields : {};
  } catch {
    const lines = [...block.matchAll(/^([\w-]+):(.*)$/gm)];
    const unquoted = (value: string): string => value.trim().replace(/^(["'])(.*)\1$/, '$2');
    return Object.fromEntries(lines.map(([, key, value = '']) => [key, unquoted(value)]));
  }
}

import { readPlugins } from '../project/claude-code/plugins.ts';
import { readSettings, type SettingsFile } from '../project/claude-code/settings.ts';
import { digestOf } from '../project/digest.ts';
import { realFolder } from '../project/paths.ts';
import { sharedRoot } from '../project/worktrees.ts';
import { messageOf } from '../workflow/errors.ts';
import { groupBy, mapStrings, recordOf } from '../workflow/values.ts';
import {
  entryFault,
  fileFault,
  ignoredFields,
  listsIn,
  pluginConfigs,
  pluginEnv,
  settingsEnv,
  switchedOff,
  withPluginOptions,
} from './config/claude-code.ts';
import { CLAUDE_CODE, type ConfigFile, configFiles, type Dialect, thisMachine } from './config/locations.ts';
import { parseConfig, readText } from './config/read.ts';
import { type Section, sectionOf } from './config/sections.ts';
import { type ServerSpec, specOf } from './config/spec.ts';
import { replaceVariables } from './config/variables.ts';
import { readEnvFile } from './launch.ts';
import type { ConfigProblem, InputRequest, ServerSource } from './types.ts';

/** One definition of a server. It holds secrets: show it only through `describe.ts`. */
export interface ServerDefinition {
  name: string;
  root: string;
  source: ServerSource;
  dialect: Dialect;
  /** Absent if the entry is malformed. */
  spec?: ServerSpec;
  /** Why it can never be started as it stands: it is malformed or switched off. */
  problem?: string;
  isOff: boolean;
  /** The prompted inputs that it uses. */
  inputs: InputRequest[];
  /** Of the project's path and of everything that decides what is run or contacted. */
  digest: string;
  /** The digest that it has in the repository's main worktree. */
  sharedDigest?: string;
  /** Variables that its client sets, over Runsheet's environment. */
  clientEnv: Record<string, string>;
  /** Present if it stands in one of Claude Code's files. */
  inClaudeCode?: {
    /** Why it is not loaded there, with the remedy. */
    refusal?: string;
    /** How it behaves otherwise there than here, a sentence each. */
    differences: string[];
  };
}

export interface DiscoveredServer extends ServerDefinition {
  /** Weaker definitions of the same name. */
  shadowed: ServerDefinition[];
}

export interface Discovery {
  servers: DiscoveredServer[];
  problems: ConfigProblem[];
}

/** Reads every client's config. Starts nothing, and never throws for a bad file or entry. */
export function discoverServers(root: string): Discovery {
  const { definitions, problems } = readDefinitions(root);
  const servers = [...groupBy(definitions, ({ name }) => name).values()].flatMap((group) => {
    const winner = group.find(({ isOff }) => !isOff) ?? group[0];
    return winner ? [{ ...winner, shadowed: group.filter((other) => other !== winner) }] : [];
  });
  return { servers, problems };
}

/** Strongest first, with those that lose to another of their name. */
export const allDefinitions = (root: string): ServerDefinition[] => readDefinitions(root).definitions;

function readDefinitions(root: string): { definitions: ServerDefinition[]; problems: ConfigProblem[] } {
  const definitions: ServerDefinition[] = [];
  const problems = new Map<string, ConfigProblem>();
  const documents = new Map<string, Record<string, unknown>>();
  const settings = readSettings(root);
  const ofPlugins = readPlugins(root, settings).flatMap((plugin) => pluginConfigs(root, plugin));
  for (const config of [...configFiles(root, thisMachine()), ...ofPlugins]) {
    const { file, dialect, source, plugin, inline } = config;
    try {
      const document =
        inline ?? documents.get(file) ?? parseConfig(readText(file) ?? '', dialect === 'codex' ? 'toml' : 'json');
      documents.set(file, document);
      if (source.scope === 'local') settings.push(...listsIn(document, config, root));
      const section = sectionOf(document, config, root);
      const isClaudes = source.client === CLAUDE_CODE;
      const unread = isClaudes && !inline && section.entries.length > 0 ? fileFault(config) : undefined;
      for (const [key, written] of section.entries) {
        const name = plugin ? `plugin:${plugin.name}:${key}` : key;
        const entry = plugin ? withPluginOptions(written, plugin, settings) : written;
        const definition = define(root, name, entry, config, section);
        const isMisplaced = dialect === 'shared' && !Object.hasOwn(recordOf(document.mcpServers), name);
        const fault =
          unread ?? (isMisplaced ? `Claude Code reads only "mcpServers" in ${source.path}. Move it there.` : undefined);
        definitions.push(isClaudes ? asInClaudeCode(definition, recordOf(entry), config, settings, fault) : definition);
      }
    } catch (error) {
      problems.set(file, { source, message: messageOf(error) });
    }
  }
  return { definitions, problems: [...problems.values()] };
}

function asInClaudeCode(
  definition: ServerDefinition,
  entry: Record<string, unknown>,
  config: ConfigFile,
  settings: SettingsFile[],
  fault: string | undefined,
): ServerDefinition {
  const { name, root, spec, dialect, problem } = definition;
  const clientEnv = { ...settingsEnv(settings), ...(config.plugin && pluginEnv(root, config.plugin)) };
  const off = switchedOff(name, config, settings);
  // It speaks WebSocket, which Runsheet does not.
  let refusal = off ?? fault ?? (spec || entry.type === 'ws' ? entryFault(entry) : problem);
  const differences = new Set(ignoredFields(entry));
  mapStrings(spec, (text) =>
    replaceVariables(text, dialect, ({ kind, name: variable, fallback, written }) => {
      if (dialect === 'shared' && (kind !== 'env' || written.startsWith('${env:')))
        refusal ??= `Claude Code does not fill in ${written}. Write it as \${NAME}, and set that variable.`;
      else if (kind === 'env' && (fallback ?? clientEnv[variable] ?? process.env[variable]) === undefined)
        differences.add(
          `Where ${variable} is not set, Claude Code starts it with the text ${written}. Set it, or write \${${variable}:-}.`,
        );
      return written;
    }),
  );
  const inClaudeCode = { refusal, differences: [...differences] };
  return { ...definition, clientEnv, inClaudeCode, ...(off && { isOff: true, problem: off }) };
}

function define(root: string, name: string, entry: unknown, config: ConfigFile, section: Section): ServerDefinition {
  const { source, dialect } = config;
  const fields = recordOf(entry);
  const isOff = fields.enabled === false || fields.disabled === true || section.isOff(name);
  const definition: ServerDefinition = {
    name,
    root,
    source,
    dialect,
    isOff,
    inputs: [],
    digest: '',
    clientEnv: {},
  };
  try {
    definition.spec = specOf(entry, dialect);
    const inputIds = new Set<string>();
    mapStrings(definition.spec, (text) =>
      replaceVariables(text, dialect, ({ kind, name, written }) => {
        if (kind === 'input') inputIds.add(name);
        return written;
      }),
    );
    definition.inputs = [...inputIds].map(
      (id) => section.inputs.find((input) => input.id === id) ?? { id, password: true },
    );
    // An env file can change what runs (NODE_OPTIONS), so it is part of the definition.
    const covered = [name, dialect, entry, definition.inputs, readEnvFile(definition)];
    definition.digest = digestOf('server', realFolder(root), ...covered);
    definition.sharedDigest = digestOf('server', sharedRoot(root), ...covered);
    if (isOff) definition.problem = `It is switched off in ${source.path}. Switch it on there.`;
  } catch (error) {
    definition.problem = `${source.path}: ${messageOf(error)}`;
  }
  return definition;
}

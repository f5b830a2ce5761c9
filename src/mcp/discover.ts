import { readPlugins } from '../project/claude-code/plugins.ts';
import { readSettings, type SettingsFile } from '../project/claude-code/settings.ts';
import { digestOf } from '../project/digest.ts';
import { realFolder } from '../project/paths.ts';
import { sharedRoot } from '../project/worktrees.ts';
import { messageOf } from '../workflow/errors.ts';
import { groupBy, mapStrings, recordOf } from '../workflow/values.ts';
import {
  ignoredFields,
  pluginConfigs,
  pluginEnv,
  projectSettingsIn,
  settingsEnv,
  whyEntryIsSkipped,
  whyFileIsSkipped,
  whySwitchedOff,
  withPluginOptions,
} from './config/claude-code.ts';
import { CLAUDE_CODE, type ConfigFile, configFiles, type Dialect, thisMachine } from './config/locations.ts';
import { parseConfig, readText } from './config/read.ts';
import { type ServersSection, sectionOf } from './config/sections.ts';
import { type ServerSpec, specOf } from './config/spec.ts';
import { type ConfigVariable, variablesInText } from './config/variables.ts';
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
  /** Why it cannot be started: it is malformed or switched off, or its env file cannot be read. */
  problem?: string;
  isOff: boolean;
  /** The prompted inputs that it uses. */
  inputs: InputRequest[];
  /**
   * Covers the project's path and everything that decides what is run or contacted. It is '' if the entry or its env
   * file cannot be read.
   */
  digest: string;
  /** The digest that it has in the repository's main worktree. */
  sharedDigest?: string;
  /** Variables that its client sets. They override Runsheet's environment. */
  clientEnv: Record<string, string>;
  /** Present if it is defined in one of Claude Code's files. */
  inClaudeCode?: {
    /** Why it is not loaded there, with the remedy. */
    refusal?: string;
    /** How Claude Code runs it differently from Runsheet, one sentence for each difference. */
    differences: string[];
  };
}

export interface DiscoveredServer extends ServerDefinition {
  /** Definitions of the same name that this one overrides. */
  shadowed: ServerDefinition[];
}

export interface Discovery {
  servers: DiscoveredServer[];
  problems: ConfigProblem[];
}

/** Whether both the entry and its env file could be read. */
export function isReadable(definition: ServerDefinition): definition is ServerDefinition & { spec: ServerSpec } {
  return definition.spec !== undefined && definition.digest !== '';
}

/** Reads every client's config. Starts nothing, and never throws for a bad file or entry. */
export function discoverServers(root: string): Discovery {
  const { definitions, problems } = readDefinitions(root);
  const servers = [...groupBy(definitions, ({ name }) => name).values()].flatMap((group) => {
    // The first definition that is switched on wins. If all are off, the first is listed, so that the user sees why.
    const winner = group.find(({ isOff }) => !isOff) ?? group[0];
    return winner ? [{ ...winner, shadowed: group.filter((other) => other !== winner) }] : [];
  });
  return { servers, problems };
}

/** All definitions in order of precedence, including those that another one overrides. */
export const allDefinitions = (root: string): ServerDefinition[] => readDefinitions(root).definitions;

function readDefinitions(root: string): { definitions: ServerDefinition[]; problems: ConfigProblem[] } {
  const definitions: ServerDefinition[] = [];
  const problems = new Map<string, ConfigProblem>();
  const documents = new Map<string, Record<string, unknown>>();
  const settings = readSettings(root);
  const ofPlugins = readPlugins(root, settings).flatMap((plugin) => pluginConfigs(root, plugin));
  for (const config of [...configFiles(root, thisMachine()), ...ofPlugins]) {
    const { file, dialect, source, inline } = config;
    try {
      const format = dialect === 'codex' ? 'toml' : 'json';
      // One file can hold the servers of several scopes, and is parsed only once.
      const document = inline ?? documents.get(file) ?? parseConfig(readText(file) ?? '', format);
      documents.set(file, document);
      // `~/.claude.json` may also switch servers off for this project, which affects the files that are read next.
      if (source.scope === 'local') settings.push(...projectSettingsIn(document, config, root));
      for (const definition of definitionsIn(root, document, config, settings)) definitions.push(definition);
    } catch (error) {
      problems.set(file, { source, message: messageOf(error) });
    }
  }
  return { definitions, problems: [...problems.values()] };
}

/** The servers that one config file defines for one scope. */
function* definitionsIn(
  root: string,
  document: Record<string, unknown>,
  config: ConfigFile,
  settings: SettingsFile[],
): Iterable<ServerDefinition> {
  const { source, plugin, inline } = config;
  const section = sectionOf(document, config, root);
  const isClaudeCodeFile = source.client === CLAUDE_CODE;
  // Claude Code may skip a whole file that Runsheet can read. Finding out reads the file again, so it is done only for
  // a config file that has entries. `inline` entries come from a plugin's manifest, and not from such a file.
  const hasEntriesInFile = !inline && section.entries.length > 0;
  const whyUnread = isClaudeCodeFile && hasEntriesInFile ? whyFileIsSkipped(config) : undefined;
  for (const [key, written] of section.entries) {
    const name = plugin ? `plugin:${plugin.name}:${key}` : key;
    const entry = plugin ? withPluginOptions(written, plugin, settings) : written;
    const definition = readDefinition(root, name, entry, config, section);
    if (!isClaudeCodeFile) {
      yield definition;
      continue;
    }
    const fileProblem = whyUnread ?? whyMisplaced(name, document, config);
    yield asInClaudeCode(definition, recordOf(entry), config, settings, fileProblem);
  }
}

function whyMisplaced(name: string, document: Record<string, unknown>, config: ConfigFile): string | undefined {
  const isMisplaced = config.dialect === 'shared' && !Object.hasOwn(recordOf(document.mcpServers), name);
  return isMisplaced ? `Claude Code reads only "mcpServers" in ${config.source.path}. Move it there.` : undefined;
}

/** Adds what Claude Code would do with the entry: why it would not start it, and what it would do differently. */
function asInClaudeCode(
  definition: ServerDefinition,
  entry: Record<string, unknown>,
  config: ConfigFile,
  settings: SettingsFile[],
  fileProblem: string | undefined,
): ServerDefinition {
  const { name, root, spec, problem } = definition;
  const clientEnv = { ...settingsEnv(settings), ...(config.plugin && pluginEnv(root, config.plugin)) };
  const whyOff = whySwitchedOff(name, config, settings);
  // Claude Code supports WebSocket, although Runsheet does not.
  const isWellFormed = spec !== undefined || entry.type === 'ws';
  const entryProblem = isWellFormed ? whyEntryIsSkipped(entry) : problem;
  const refusal = whyOff ?? fileProblem ?? entryProblem ?? whyVariableIsRefused(definition);
  const differences = new Set([...ignoredFields(entry), ...unsetVariableNotes(definition, clientEnv)]);

  const checked = { ...definition, clientEnv, inClaudeCode: { refusal, differences: [...differences] } };
  return whyOff ? { ...checked, isOff: true, problem: whyOff } : checked;
}

/** Other clients read `.mcp.json` too, and have forms of variables that Claude Code does not know. */
function isOtherClientSyntax({ kind, written }: ConfigVariable, dialect: Dialect): boolean {
  return dialect === 'shared' && (kind !== 'env' || written.startsWith('${env:'));
}

function whyVariableIsRefused(definition: ServerDefinition): string | undefined {
  const refused = variablesIn(definition).find((variable) => isOtherClientSyntax(variable, definition.dialect));
  if (!refused) return undefined;
  return `Claude Code does not fill in ${refused.written}. Write it as \${NAME}, and set that variable.`;
}

/**
 * A sentence for each environment variable that the definition uses, and that has no value and no fallback. One in
 * another client's syntax, such as `${env:NAME}`, is left out, because `whyVariableIsRefused` reports it.
 */
function unsetVariableNotes(definition: ServerDefinition, clientEnv: Record<string, string>): string[] {
  return variablesIn(definition)
    .filter((variable) => variable.kind === 'env' && !isOtherClientSyntax(variable, definition.dialect))
    .filter(({ name, fallback }) => (fallback ?? clientEnv[name] ?? process.env[name]) === undefined)
    .map(
      ({ name, written }) =>
        `Where ${name} is not set, Claude Code starts it with the text ${written}. Set it, or write \${${name}:-}.`,
    );
}

function variablesIn({ spec, dialect }: ServerDefinition): ConfigVariable[] {
  const variables: ConfigVariable[] = [];
  // `mapStrings` only visits each string here. Nothing is changed.
  mapStrings(spec, (text) => {
    for (const variable of variablesInText(text, dialect)) variables.push(variable);
    return text;
  });
  return variables;
}

/** An input that the file does not declare is treated as a password. */
function inputsUsedBy(definition: ServerDefinition, declared: InputRequest[]): InputRequest[] {
  const inputVariables = variablesIn(definition).filter(({ kind }) => kind === 'input');
  const ids = new Set(inputVariables.map(({ name }) => name));
  return [...ids].map((id) => declared.find((input) => input.id === id) ?? { id, password: true });
}

/** Reads one entry. A malformed one gives a definition with a `problem`. */
function readDefinition(
  root: string,
  name: string,
  entry: unknown,
  config: ConfigFile,
  section: ServersSection,
): ServerDefinition {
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
    definition.inputs = inputsUsedBy(definition, section.inputs);
    // An env file can change what runs (NODE_OPTIONS), so it is part of the definition.
    const digestParts = [name, dialect, entry, definition.inputs, readEnvFile(definition)];
    definition.digest = digestOf('server', realFolder(root), ...digestParts);
    // All worktrees of a repository have the same `sharedDigest`, so they share trust.
    definition.sharedDigest = digestOf('server', sharedRoot(root), ...digestParts);
    if (isOff) definition.problem = `It is switched off in ${source.path}. Switch it on there.`;
  } catch (error) {
    definition.problem = `${source.path}: ${messageOf(error)}`;
  }
  return definition;
}

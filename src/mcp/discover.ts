import { type ExportTarget, TARGETS } from '../export/targets.ts';
import { digestOf } from '../project/digest.ts';
import { realFolder } from '../project/paths.ts';
import { messageOf } from '../workflow/errors.ts';
import { groupBy, mapStrings, recordOf } from '../workflow/values.ts';
import { CLAUDE_CODE, type ConfigFile, configFiles, type Dialect, thisMachine } from './config/locations.ts';
import { parseConfig, readText } from './config/read.ts';
import { type Section, sectionOf, switchedOffInClaudeCode } from './config/sections.ts';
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
  /** Whether Claude Code can load this entry as it is written. */
  suitsClaudeCode: boolean;
}

export interface DiscoveredServer extends ServerDefinition {
  /** Weaker definitions of the same name. */
  shadowed: ServerDefinition[];
}

export interface Discovery {
  servers: DiscoveredServer[];
  problems: ConfigProblem[];
}

const OFF_IN_CLAUDE_CODE: Partial<ServerDefinition> = {
  isOff: true,
  problem: 'It is switched off for this project in Claude Code. Switch it on there, with /mcp.',
};

/** Reads every client's config. Starts nothing, and never throws for a bad file or entry. */
export function discoverServers(root: string): Discovery {
  const definitions: ServerDefinition[] = [];
  const problems = new Map<string, ConfigProblem>();
  const documents = new Map<string, Record<string, unknown>>();
  let offInClaudeCode: unknown[] = [];
  for (const config of configFiles(root, thisMachine())) {
    const { file, dialect, source } = config;
    try {
      const document = documents.get(file) ?? parseConfig(readText(file) ?? '', dialect === 'codex' ? 'toml' : 'json');
      documents.set(file, document);
      if (source.scope === 'local') offInClaudeCode = switchedOffInClaudeCode(document, root);
      const section = sectionOf(document, config, root);
      for (const [name, entry] of section.entries) {
        const definition = define(root, name, entry, config, section);
        if (dialect === 'shared' && !Object.hasOwn(recordOf(document.mcpServers), name))
          definition.suitsClaudeCode = false;
        if (source.client === CLAUDE_CODE && offInClaudeCode.includes(name))
          Object.assign(definition, OFF_IN_CLAUDE_CODE);
        definitions.push(definition);
      }
    } catch (error) {
      problems.set(file, { source, message: messageOf(error) });
    }
  }
  const servers = [...groupBy(definitions, ({ name }) => name).values()].flatMap((group) => {
    const winner = group.find(({ isOff }) => !isOff) ?? group[0];
    return winner ? [{ ...winner, shadowed: group.filter((other) => other !== winner) }] : [];
  });
  return { servers, problems: [...problems.values()] };
}

/** Those that lose to another of their name too. */
export const allDefinitions = (root: string): ServerDefinition[] =>
  discoverServers(root).servers.flatMap((server) => [server, ...server.shadowed]);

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
    suitsClaudeCode: false,
  };
  try {
    definition.spec = specOf(entry, dialect);
    const inputIds = new Set<string>();
    let usesEditorSyntax = false;
    mapStrings(definition.spec, (text) =>
      replaceVariables(text, dialect, ({ kind, name, written }) => {
        if (kind === 'input') inputIds.add(name);
        usesEditorSyntax ||= kind !== 'env' || written.startsWith('${env:');
        return written;
      }),
    );
    definition.inputs = [...inputIds].map(
      (id) => section.inputs.find((input) => input.id === id) ?? { id, password: true },
    );
    const hasKnownType = fields.type === undefined ? 'command' in fields : fields.type !== 'local';
    definition.suitsClaudeCode = source.client === CLAUDE_CODE && hasKnownType && !usesEditorSyntax && !isOff;
    // An env file can change what runs (NODE_OPTIONS), so it is part of the definition.
    definition.digest = digestOf(
      'server',
      realFolder(root),
      name,
      dialect,
      entry,
      definition.inputs,
      readEnvFile(definition),
    );
    if (isOff) definition.problem = `It is switched off in ${source.path}. Switch it on there.`;
  } catch (error) {
    definition.problem = `${source.path}: ${messageOf(error)}`;
  }
  return definition;
}

/** Which of `names` the agent that reads this export target will not find. */
export function serversUnknownTo(target: ExportTarget, root: string, names: Iterable<string>): string[] {
  let definitions = allDefinitions(root);
  if (TARGETS[target].readsClaudeConfig) {
    const managed = definitions.filter(({ source }) => source.scope === 'managed');
    definitions = (managed.length > 0 ? managed : definitions).filter(({ suitsClaudeCode }) => suitsClaudeCode);
  }
  const known = new Set(definitions.filter(({ isOff }) => !isOff).map(({ name }) => name));
  return [...new Set(names)].filter((name) => name !== '' && !known.has(name));
}

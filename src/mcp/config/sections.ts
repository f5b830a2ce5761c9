import { foldersUpToRepository } from '../../project/claude-code/settings.ts';
import { realFolder } from '../../project/paths.ts';
import { UserError } from '../../workflow/errors.ts';
import { isRecord, listOf, recordOf } from '../../workflow/values.ts';
import type { InputRequest } from '../types.ts';
import type { ConfigFile } from './locations.ts';

type Json = Record<string, unknown>;

/** The part of a config file that is about servers. */
export interface ServersSection {
  entries: [name: string, entry: unknown][];
  inputs: InputRequest[];
  /** Whether a list elsewhere in the file switches this server off. */
  isOff(name: string): boolean;
}

/** A file may be just the map of servers: a project's file in Copilot CLI, and a plugin's file in Claude Code. */
export function isBareMap(document: Json): boolean {
  if ('mcpServers' in document || 'servers' in document) return false;
  return Object.values(document).some((entry) => isRecord(entry) && ('command' in entry || 'url' in entry));
}

export function sectionOf(document: Json, { dialect, source, plugin }: ConfigFile, root: string): ServersSection {
  let holder = document;
  let keys = ['mcpServers'];
  if (source.scope === 'local') {
    const records = claudeProjectRecords(document, root);
    holder = records.find(({ mcpServers }) => Object.keys(recordOf(mcpServers)).length > 0) ?? {};
  }
  if (dialect === 'codex') keys = ['mcp_servers'];
  if (dialect === 'shared' || dialect === 'vscode') keys = ['mcpServers', 'servers'];
  if (dialect === 'vscodeSettings') {
    holder = { servers: document['mcp.servers'], inputs: document['mcp.inputs'], ...recordOf(document.mcp) };
    keys = ['servers'];
  }
  // Some files list their servers at the top level, under no key.
  const isBare = (dialect === 'shared' || plugin) && isBareMap(document);
  const entries = isBare
    ? Object.entries(document).filter(([, entry]) => isRecord(entry))
    : keys.flatMap((key) => entriesUnder(holder, key));
  const { allowed, excluded } = dialect === 'gemini' ? recordOf(document.mcp) : ({} as Json);
  return {
    entries,
    inputs: listOf(holder.inputs).flatMap(toInput),
    isOff: (name) => listOf(excluded).includes(name) || (Array.isArray(allowed) && !allowed.includes(name)),
  };
}

function entriesUnder(holder: Json, key: string): [string, unknown][] {
  const map = holder[key] ?? {};
  if (!isRecord(map)) throw new UserError('invalid', `"${key}" must be an object that maps each name to a server.`);
  return Object.entries(map);
}

/** `~/.claude.json` lists a project under its folder or its git root, with either kind of slash. */
export function claudeProjectRecords(document: Json, root: string): Json[] {
  const normalize = (path: string): string =>
    path
      .replaceAll('\\', '/')
      .replace(/\/$/, '')
      .replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  const projects = new Map(
    Object.entries(recordOf(document.projects)).map(([path, record]) => [normalize(path), record]),
  );
  const folders = [root, realFolder(root), foldersUpToRepository(root).at(-1) ?? root];
  return folders.map((folder) => recordOf(projects.get(normalize(folder))));
}

function toInput(input: unknown): InputRequest[] {
  if (!isRecord(input) || typeof input.id !== 'string') return [];
  const options = listOf(input.options).map((option) => String(isRecord(option) ? option.value : option));
  return [
    {
      id: input.id,
      password: input.password === true,
      ...(typeof input.description === 'string' && { description: input.description }),
      ...(typeof input.default === 'string' && { default: input.default }),
      ...(options.length > 0 && { options }),
    },
  ];
}

import { foldersUpToRepository } from '../../project/claude-code/settings.ts';
import { realFolder } from '../../project/paths.ts';
import { UserError } from '../../workflow/errors.ts';
import { isRecord, type JsonObject, listOf, recordOf } from '../../workflow/values.ts';
import type { InputRequest } from '../types.ts';
import type { ConfigFile, Dialect } from './locations.ts';

/** The part of a config file that is about servers. */
export interface ServersSection {
  entries: [name: string, entry: unknown][];
  inputs: InputRequest[];
  /** Whether a list elsewhere in the file switches this server off. */
  isOff(name: string): boolean;
}

/** A file may be just the map of servers: a project's file in Copilot CLI, and a plugin's file in Claude Code. */
export function isBareMap(document: JsonObject): boolean {
  if ('mcpServers' in document || 'servers' in document) return false;
  return Object.values(document).some((entry) => isRecord(entry) && ('command' in entry || 'url' in entry));
}

/** The object in a config file that holds its servers and their inputs. */
function holderOfServers(document: JsonObject, { dialect, source }: ConfigFile, root: string): JsonObject {
  if (dialect === 'vscodeSettings') {
    // A setting may be written with a dotted key, or nested in an `mcp` object. The nested form wins.
    return { servers: document['mcp.servers'], inputs: document['mcp.inputs'], ...recordOf(document.mcp) };
  }
  // The servers of the `local` scope are in this project's own record in `~/.claude.json`.
  if (source.scope !== 'local') return document;
  const records = claudeProjectRecords(document, root);
  // The project may be listed under several paths, and a record may hold only other settings.
  return records.find(({ mcpServers }) => Object.keys(recordOf(mcpServers)).length > 0) ?? {};
}

/** The keys under which a client lists its servers. */
function serverKeysOf(dialect: Dialect): string[] {
  if (dialect === 'codex') return ['mcp_servers'];
  if (dialect === 'vscodeSettings') return ['servers'];
  if (dialect === 'shared' || dialect === 'vscode') return ['mcpServers', 'servers'];
  return ['mcpServers'];
}

/** Reads what a config file says about servers, in the dialect of the client that it belongs to. */
export function sectionOf(document: JsonObject, config: ConfigFile, root: string): ServersSection {
  const { dialect, plugin } = config;
  const holder = holderOfServers(document, config, root);
  // A project's shared file, or a plugin's, may be just the map of servers, with no key such as `mcpServers` around it.
  const allowsBareMap = dialect === 'shared' || plugin !== undefined;
  const entries =
    allowsBareMap && isBareMap(document)
      ? Object.entries(document).filter(([, entry]) => isRecord(entry))
      : serverKeysOf(dialect).flatMap((key) => entriesUnder(holder, key));
  // Gemini CLI lists the servers to allow or exclude apart from their entries.
  const { allowed, excluded } = dialect === 'gemini' ? recordOf(document.mcp) : ({} as JsonObject);
  return {
    entries,
    inputs: listOf(holder.inputs).flatMap((input) => readInput(input) ?? []),
    isOff: (name) => listOf(excluded).includes(name) || (Array.isArray(allowed) && !allowed.includes(name)),
  };
}

function entriesUnder(holder: JsonObject, key: string): [string, unknown][] {
  const map = holder[key] ?? {};
  if (!isRecord(map)) throw new UserError('invalid', `"${key}" must be an object that maps each name to a server.`);
  return Object.entries(map);
}

/**
 * The project's records in `~/.claude.json`, one for each path that it may be listed under: its folder, that folder with
 * links resolved, and its git root. A record is empty if its path is not listed. A path may have either kind of slash.
 */
export function claudeProjectRecords(document: JsonObject, root: string): JsonObject[] {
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

/** Reads one of a config's `inputs`. Returns undefined if it has no id. */
function readInput(input: unknown): InputRequest | undefined {
  if (!isRecord(input) || typeof input.id !== 'string') return undefined;
  const request: InputRequest = { id: input.id, password: input.password === true };
  if (typeof input.description === 'string') request.description = input.description;
  if (typeof input.default === 'string') request.default = input.default;
  const options = listOf(input.options).map((option) => String(isRecord(option) ? option.value : option));
  if (options.length > 0) request.options = options;
  return request;
}

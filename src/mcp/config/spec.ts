import { refuse } from '../../workflow/errors.ts';
import { isRecord, type JsonObject, listOf, recordOf } from '../../workflow/values.ts';
import type { Dialect } from './locations.ts';

/** An entry of any client in one shape, with its variables still unexpanded. */
export interface ServerSpec {
  transport: 'stdio' | 'http' | 'sse';
  command: string;
  args: string[];
  /** `null` removes a variable. */
  env: Record<string, string | null>;
  envFile?: string;
  cwd?: string;
  url: string;
  headers: Record<string, string>;
  /** Headers taken from the environment, and left out if their variable is unset. */
  optionalHeaders: Record<string, string>;
  bearerVariable?: string;
  headersHelper?: string;
  oauth: { clientId?: string; clientSecret?: string; scope?: string; callbackPort?: number };
  includeTools?: string[];
  excludeTools: string[];
}

const TRANSPORTS = new Map<unknown, ServerSpec['transport']>([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['http', 'http'],
  ['streamable-http', 'http'],
  ['streamableHttp', 'http'],
  ['sse', 'sse'],
]);

const isScalar = (value: unknown): boolean => ['string', 'number', 'boolean'].includes(typeof value);

/** Reads a config entry. Clients use different keys for the same setting, so each known key is tried. */
export function specOf(entry: unknown, dialect: Dialect): ServerSpec {
  if (!isRecord(entry)) return refuse('The entry must be an object with a "command" or a "url".');
  const command = textAt(entry, 'command')?.trim() ?? '';
  const writtenUrl = textAt(entry, 'httpUrl') ?? textAt(entry, 'url');
  const url = writtenUrl?.trim() ?? '';
  return {
    transport: readTransport(entry, command, url),
    command,
    args: readArgs(entry),
    env: readEnv(entry),
    envFile: textAt(entry, 'envFile'),
    cwd: textAt(entry, 'cwd'),
    url,
    headers: { ...textMapAt(entry, 'headers'), ...textMapAt(entry, 'http_headers') },
    optionalHeaders: textMapAt(entry, 'env_http_headers'),
    bearerVariable: textAt(entry, 'bearer_token_env_var'),
    headersHelper: textAt(entry, 'headersHelper'),
    oauth: readOAuth(entry),
    includeTools: readIncludedTools(entry, dialect),
    excludeTools: listOf(entry.disabled_tools ?? entry.excludeTools).map(String),
  };
}

/** Refuses an entry that does not have the command or URL that its transport needs. */
function readTransport(entry: JsonObject, command: string, url: string): ServerSpec['transport'] {
  if (!command && !url) refuse('The entry has no "command" and no "url". Give it one.');
  const defaultType = command ? 'stdio' : 'http';
  const transport = TRANSPORTS.get(entry.type ?? defaultType);
  if (!transport) {
    return refuse(`Runsheet cannot use the type ${JSON.stringify(entry.type)}. Use "stdio", "http" or "sse".`);
  }
  if (transport === 'stdio' && !command) refuse('A stdio server needs a "command". For a "url", set "type" to "http".');
  if (transport !== 'stdio' && !url) refuse(`A server of type "${transport}" needs a "url".`);
  return transport;
}

function readArgs(entry: JsonObject): string[] {
  const args = entry.args ?? [];
  if (!Array.isArray(args) || !args.every(isScalar)) refuse('"args" must be a list of strings, one for each argument.');
  return listOf(args).map(String);
}

/** Unlike `textMapAt`, this keeps `null`, which removes a variable. */
function readEnv(entry: JsonObject): ServerSpec['env'] {
  const removed = Object.entries(recordOf(entry.env)).filter(([, value]) => value === null);
  const nulls = Object.fromEntries(removed.map(([name]) => [name, null]));
  return { ...textMapAt(entry, 'env'), ...nulls };
}

/** Clients put the sign-in settings in different places and spell them differently, so each known form is tried. */
function readOAuth(entry: JsonObject): ServerSpec['oauth'] {
  const oauth = { ...recordOf(entry.auth), ...recordOf(entry.oauth) };
  // Scopes may be one string or a list.
  const scopes = oauth.scopes ?? entry.scopes ?? [];
  const scope = [scopes].flat().join(' ');
  return {
    clientId: textAt(oauth, 'clientId') ?? textAt(oauth, 'CLIENT_ID') ?? textAt(oauth, 'client_id'),
    clientSecret: textAt(oauth, 'clientSecret') ?? textAt(oauth, 'CLIENT_SECRET'),
    scope: scope || undefined,
    callbackPort: typeof oauth.callbackPort === 'number' ? oauth.callbackPort : undefined,
  };
}

/** The tools that the entry allows, under whichever key its client uses. Returns undefined if it allows every tool. */
function readIncludedTools(entry: JsonObject, dialect: Dialect): string[] | undefined {
  let included = entry.enabled_tools ?? entry.includeTools;
  // Copilot CLI lists the allowed tools in `tools`. It never reads files of the `claude` dialect, so there the key
  // limits nothing.
  if (dialect !== 'claude') included ??= entry.tools;
  if (!Array.isArray(included) || included.includes('*')) return undefined;
  return included.map(String);
}

/** Returns undefined if the value is missing or empty. */
function textAt(holder: JsonObject, key: string): string | undefined {
  const value = holder[key] ?? '';
  if (typeof value !== 'string') return refuse(`"${key}" must be a string.`);
  return value || undefined;
}

/** An object of names and values, with each value as text. A name whose value is null is left out. */
function textMapAt(holder: JsonObject, key: string): Record<string, string> {
  const map = holder[key] ?? {};
  if (!isRecord(map)) return refuse(`"${key}" must be an object of names and values.`);
  const pairs = Object.entries(map).filter(([, value]) => value !== null);
  for (const [name, value] of pairs) if (!isScalar(value)) refuse(`"${name}" in "${key}" must be a string.`);
  return Object.fromEntries(pairs.map(([name, value]) => [name, String(value)]));
}

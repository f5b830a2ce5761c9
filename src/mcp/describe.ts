import { homedir } from 'node:os';
import { unicodeEscape } from '../export/markdown/escape.ts';
import { hideInCommand, hideInUrl, isNamedSetting } from '../secrets/harmless.ts';
import { MASK, masker, type Secret, secretsInArguments, secretsInText, secretsInValues } from '../secrets/mask.ts';
import { revealHidden } from '../workflow/mcp/server-text.ts';
import type { Dialect } from './config/locations.ts';
import type { ServerSpec } from './config/spec.ts';
import { type ConfigVariable, replaceVariables, variablesInText } from './config/variables.ts';
import { discoverServers, type ServerDefinition } from './discover.ts';
import type { ServerEntry } from './types.ts';

/** These decide what code runs, so whoever is asked for trust must see their values. */
const CONTROLS_WHAT_RUNS =
  /^(PATH|NODE_OPTIONS|NODE_PATH|PYTHON(PATH|STARTUP|HOME)|(LD|DYLD)_\w+|BASH_ENV|ENV|RUBYOPT|PERL5OPT|JAVA_TOOL_OPTIONS|npm_config_registry|(UV|PIP)_\w*INDEX\w*)$/i;

/** Secrets written into the entry itself. One that comes from a variable shows as that variable. */
function writtenSecrets(spec: ServerSpec): Secret[] {
  const inEnvAndHeaders = [spec.env, spec.headers].flatMap(secretsInValues);
  return [
    ...secretsInArguments([spec.command, ...spec.args]),
    ...secretsInText(`${spec.url} ${spec.headersHelper ?? ''}`),
    // The user must see a command in order to trust it. Masking a value that only may be a secret, or one with white
    // space, could hide a part of that command.
    ...inEnvAndHeaders.filter(({ certain, value }) => certain && !/\s/.test(value)),
  ];
}

const quoted = (word: string): string => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word));

/** Makes invisible characters and line breaks visible, so that a config cannot hide text or fake a line. */
const plainLine = (line: string): string => revealHidden(line).replace(/[\n\r\u2028\u2029]/g, unicodeEscape);

/**
 * A value of `env` or `headers`, in which only the variables and a word such as `Bearer` stay visible. The default in
 * `${NAME:-default}` is masked too, since it may be a secret.
 */
function maskAroundVariables(value: string, dialect: Dialect): string {
  const variables: string[] = [];
  // A NUL holds the place of each variable while the text between them is masked.
  const withoutVariables = replaceVariables(value, dialect, ({ written, fallback }) => {
    variables.push(fallback ? written.replace(`:-${fallback}`, `:-${MASK}`) : written);
    return '\0';
  });
  const isEmptyOrAuthScheme = (part: string): boolean => /^((Bearer|Basic|token) )?$/i.test(part);
  const parts = withoutVariables.split('\0').map((part) => (isEmptyOrAuthScheme(part) ? part : MASK));
  return parts.map((part, index) => part + (variables[index] ?? '')).join('');
}

/**
 * The command or URL. For a project's server only known secrets are masked, because the user must see what they trust.
 * A server from the user's own files shows only what looks harmless.
 */
function commandLineOf(spec: ServerSpec, mask: (text: string) => string, source: ServerDefinition['source']): string {
  const isShownWhole = source.scope === 'project';
  if (spec.transport !== 'stdio') {
    const url = mask(spec.url);
    return isShownWhole ? url : hideInUrl(url, () => MASK, isNamedSetting);
  }
  const words = [spec.command, ...spec.args].map(mask);
  const shown = isShownWhole ? words : hideInCommand(words, () => MASK, isNamedSetting);
  return shown.map(quoted).join(' ');
}

/** Describes a server without its secrets. */
export function describeServer({ spec, dialect, source }: ServerDefinition): { command: string; details: string[] } {
  if (!spec) return { command: '', details: [] };
  const mask = masker(writtenSecrets(spec));
  return {
    command: plainLine(commandLineOf(spec, mask, source)),
    details: detailsOf(spec, mask, dialect).map(plainLine),
  };
}

/** A line for each setting, besides the command line or URL, that decides what is run or sent. */
function detailsOf(spec: ServerSpec, mask: (text: string) => string, dialect: Dialect): string[] {
  return [...environmentLines(spec, mask, dialect), ...headerLines(spec, mask, dialect)];
}

function environmentLines(spec: ServerSpec, mask: (text: string) => string, dialect: Dialect): string[] {
  const lines: string[] = [];
  for (const [name, value] of Object.entries(spec.env)) {
    const text = value ?? '';
    // The user must see a value such as `PATH` in order to trust the server. Any other value may be a secret.
    const shown = CONTROLS_WHAT_RUNS.test(name) ? quoted(mask(text)) : maskAroundVariables(text, dialect);
    lines.push(`Environment: ${name}=${shown}`);
  }
  if (spec.envFile) lines.push(`Environment file: ${spec.envFile}`);
  if (spec.cwd) lines.push(`Folder: ${spec.cwd}`);
  return lines;
}

function headerLines(spec: ServerSpec, mask: (text: string) => string, dialect: Dialect): string[] {
  const lines: string[] = [];
  for (const [name, value] of Object.entries(spec.headers)) {
    lines.push(`Header: ${name}: ${maskAroundVariables(value, dialect)}`);
  }
  for (const [name, variable] of Object.entries(spec.optionalHeaders)) lines.push(`Header: ${name}: \${${variable}}`);
  if (spec.bearerVariable) lines.push(`Header: Authorization: Bearer \${${spec.bearerVariable}}`);
  if (spec.headersHelper) lines.push(`Runs, to get headers: ${quoted(mask(spec.headersHelper))}`);
  return lines;
}

/** Each of the project's servers, by name, as an entry that is safe to commit. */
export const shareableEntries = (root: string): Map<string, ServerEntry | undefined> =>
  new Map(discoverServers(root).servers.map((server) => [server.name, shareableEntry(server)]));

/** Joins words into a variable such as `${GITHUB_SECRET}`. */
function placeholder(...words: string[]): string {
  const name = words.join('_').replace(/\W+/g, '_');
  const validName = /^\d/.test(name) ? `_${name}` : name;
  return `\${${validName.toUpperCase()}}`;
}

/** Writes a variable of any client in a way that Claude Code understands. */
function portable({ kind, name }: ConfigVariable): string {
  if (kind === 'env') return `\${${name}}`;
  if (name === 'userHome') return placeholder('home');
  if (kind === 'input') return placeholder(name);
  if (name === '/' || name === 'pathSeparator') return '/';
  // Claude Code starts a server in the project's folder, so `.` is that folder. `workspaceFolderBasename` is only its name.
  const isProjectFolder = /^(workspace|cwd)/.test(name) && !name.includes('Basename');
  return isProjectFolder ? '.' : placeholder(name);
}

/** Matches `${NAME}` alone, or after an authentication scheme such as `Bearer`. */
const ONLY_A_VARIABLE = /^((Bearer|Basic|token) )?\$\{\w+\}$/i;

/**
 * Keeps a value of `env` or `headers` that is only a variable. Any other value may be a secret, so `replacement` takes
 * its place. A leading `Bearer` or `Basic` stays in both cases.
 */
function variableOr(value: string, replacement: string, dialect: Dialect): string {
  const converted = replaceVariables(value, dialect, portable);
  // Some clients read `${NAME}` as plain text, so the pattern alone does not prove that it is a variable.
  const hasVariable = variablesInText(value, dialect).length > 0;
  if (hasVariable && ONLY_A_VARIABLE.test(converted)) return converted;
  const authScheme = /^(Bearer|Basic) /i.exec(value)?.[0] ?? '';
  return authScheme + replacement;
}

function shareableEnv(spec: ServerSpec, dialect: Dialect): [string, string][] {
  const env: [string, string][] = [];
  for (const [key, value] of Object.entries(spec.env)) {
    if (value !== null) env.push([key, variableOr(value, `\${${key}}`, dialect)]);
  }
  return env;
}

function shareableHeaders(serverName: string, spec: ServerSpec, dialect: Dialect): [string, string][] {
  const headers: [string, string][] = [];
  for (const [key, value] of Object.entries(spec.headers)) {
    headers.push([key, variableOr(value, placeholder(serverName, key), dialect)]);
  }
  for (const [key, variable] of Object.entries(spec.optionalHeaders)) headers.push([key, `\${${variable}}`]);
  if (spec.bearerVariable) headers.push(['Authorization', `Bearer \${${spec.bearerVariable}}`]);
  return headers;
}

/** Makes a function that returns a numbered variable for a secret. The same secret always gets the same one. */
function secretNamer(serverName: string): (secret: string) => string {
  const seen: string[] = [];
  return (secret) => {
    if (!seen.includes(secret)) seen.push(secret);
    const number = seen.indexOf(secret) + 1;
    return placeholder(serverName, number > 1 ? `secret_${number}` : 'secret');
  };
}

function withHomeAsVariable(text: string): string {
  if (!text.startsWith(`${homedir()}/`)) return text;
  return placeholder('home') + text.slice(homedir().length);
}

/** The server as an entry of `.mcp.json` that is safe to commit. Each value that may be secret becomes a variable. */
export function shareableEntry({ name, spec, dialect }: ServerDefinition): ServerEntry | undefined {
  if (!spec) return undefined;
  const secrets = writtenSecrets(spec);
  const hide = secretNamer(name);
  const clean = (text: string): string => {
    const converted = replaceVariables(text, dialect, portable);
    return withHomeAsVariable(masker(secrets, hide)(converted));
  };
  if (spec.transport === 'stdio') {
    const [command = '', ...args] = hideInCommand([spec.command, ...spec.args].map(clean), hide);
    const env = shareableEnv(spec, dialect);
    return env.length > 0 ? { command, args, env: Object.fromEntries(env) } : { command, args };
  }
  const entry = { type: spec.transport, url: hideInUrl(clean(spec.url), hide) };
  const headers = shareableHeaders(name, spec, dialect);
  return headers.length > 0 ? { ...entry, headers: Object.fromEntries(headers) } : entry;
}

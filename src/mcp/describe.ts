import { homedir } from 'node:os';
import { unicodeEscape } from '../export/markdown/escape.ts';
import { isNamedSetting, screenCommand, screenUrl } from '../secrets/harmless.ts';
import { MASK, masker, type Secret, secretsInArguments, secretsInText, secretsInValues } from '../secrets/mask.ts';
import { revealHidden } from '../workflow/mcp/server-text.ts';
import type { ServerSpec } from './config/spec.ts';
import { replaceVariables, type Variable } from './config/variables.ts';
import { discoverServers, type ServerDefinition } from './discover.ts';
import type { ServerEntry } from './types.ts';

/** These decide what code runs, so whoever is asked for trust must see their values. */
const STEERING =
  /^(PATH|NODE_OPTIONS|NODE_PATH|PYTHON(PATH|STARTUP|HOME)|(LD|DYLD)_\w+|BASH_ENV|ENV|RUBYOPT|PERL5OPT|JAVA_TOOL_OPTIONS|npm_config_registry|(UV|PIP)_\w*INDEX\w*)$/i;

/** Secrets written into the entry itself. One that comes from a variable shows as that variable. */
function writtenSecrets(spec: ServerSpec): Secret[] {
  return [
    ...secretsInArguments([spec.command, ...spec.args]),
    ...secretsInText(`${spec.url} ${spec.headersHelper ?? ''}`),
    ...[spec.env, spec.headers].flatMap(secretsInValues).filter(({ certain, value }) => certain && !/\s/.test(value)),
  ];
}

const quoted = (word: string): string => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word));

/** Nothing in the line can hide, or pass for a line of its own. */
const plainLine = (line: string): string => revealHidden(line).replace(/[\n\r\u2028\u2029]/g, unicodeEscape);

/**
 * A server without its secrets. One from the project shows all else, since the user must see what they trust. One
 * from the user's own files shows only what looks harmless.
 */
export function describeServer({ spec, dialect, source }: ServerDefinition): { command: string; details: string[] } {
  if (!spec) return { command: '', details: [] };
  const mask = masker(writtenSecrets(spec));
  const shown = (name: string, value: string): string => {
    if (STEERING.test(name)) return quoted(mask(value));
    const variables: string[] = [];
    const literal = replaceVariables(value, dialect, ({ written, fallback }) => {
      variables.push(fallback ? written.replace(`:-${fallback}`, `:-${MASK}`) : written);
      return '\0';
    });
    const parts = literal.split('\0').map((part) => (/^((Bearer|Basic|token) )?$/i.test(part) ? part : MASK));
    return parts.map((part, index) => part + (variables[index] ?? '')).join('');
  };
  const details = [
    ...Object.entries(spec.env).map(([name, value]) => `Environment: ${name}=${shown(name, value ?? '')}`),
    spec.envFile && `Environment file: ${spec.envFile}`,
    spec.cwd && `Folder: ${spec.cwd}`,
    ...Object.entries(spec.headers).map(([name, value]) => `Header: ${name}: ${shown('', value)}`),
    ...Object.entries(spec.optionalHeaders).map(([name, variable]) => `Header: ${name}: \${${variable}}`),
    spec.bearerVariable && `Header: Authorization: Bearer \${${spec.bearerVariable}}`,
    spec.headersHelper && `Runs, to get headers: ${quoted(mask(spec.headersHelper))}`,
  ];
  const isShownWhole = source.scope === 'project';
  const [words, url] = [[spec.command, ...spec.args].map(mask), mask(spec.url)];
  const command =
    spec.transport === 'stdio'
      ? (isShownWhole ? words : screenCommand(words, () => MASK, isNamedSetting)).map(quoted).join(' ')
      : isShownWhole
        ? url
        : screenUrl(url, () => MASK, isNamedSetting);
  return { command: plainLine(command), details: details.flatMap((line) => (line ? [plainLine(line)] : [])) };
}

/** Each of the project's servers, by name, as an entry that is safe to commit. */
export const shareableEntries = (root: string): Map<string, ServerEntry | undefined> =>
  new Map(discoverServers(root).servers.map((server) => [server.name, shareableEntry(server)]));

/** The server as an entry of `.mcp.json` that is safe to commit: all that is not known to be harmless is a `${PLACEHOLDER}`. */
export function shareableEntry({ name, spec, dialect }: ServerDefinition): ServerEntry | undefined {
  if (!spec) return undefined;
  const placeholder = (...words: string[]): string =>
    `\${${words
      .join('_')
      .replace(/\W+/g, '_')
      .replace(/^(?=\d)/, '_')
      .toUpperCase()}}`;
  const portable = ({ kind, name: variable, written }: Variable): string => {
    if (kind === 'env') return `\${${variable}}`;
    if (variable === 'userHome') return placeholder('home');
    if (kind === 'input' || written.includes('Basename')) return placeholder(variable);
    return /^(workspace|cwd)/.test(variable)
      ? '.'
      : /^(\/|pathSeparator)$/.test(variable)
        ? '/'
        : placeholder(variable);
  };
  const secrets = writtenSecrets(spec);
  const hidden: string[] = [];
  const hide = (text: string): string => {
    if (!hidden.includes(text)) hidden.push(text);
    const number = hidden.indexOf(text) + 1;
    return placeholder(name, number > 1 ? `secret_${number}` : 'secret');
  };
  const clean = (text: string): string => {
    const result = masker(secrets, hide)(replaceVariables(text, dialect, portable));
    return result.startsWith(`${homedir()}/`) ? placeholder('home') + result.slice(homedir().length) : result;
  };
  const referenceOr = (value: string, fallback: string): string => {
    const converted = replaceVariables(value, dialect, portable);
    if (/^((Bearer|Basic|token) )?\$\{\w+\}$/i.test(converted) && replaceVariables(value, dialect, () => '') !== value)
      return converted;
    return (/^(Bearer|Basic) /i.exec(value)?.[0] ?? '') + fallback;
  };

  if (spec.transport === 'stdio') {
    const env = Object.entries(spec.env).flatMap(([key, value]) =>
      value === null ? [] : [[key, referenceOr(value, `\${${key}}`)]],
    );
    const [command = '', ...args] = screenCommand([spec.command, ...spec.args].map(clean), hide);
    return {
      command,
      args,
      ...(env.length > 0 && { env: Object.fromEntries(env) }),
    };
  }
  const headers = [
    ...Object.entries(spec.headers).map(([key, value]) => [key, referenceOr(value, placeholder(name, key))]),
    ...Object.entries(spec.optionalHeaders).map(([key, variable]) => [key, `\${${variable}}`]),
    ...(spec.bearerVariable ? [['Authorization', `Bearer \${${spec.bearerVariable}}`]] : []),
  ];
  return {
    type: spec.transport,
    url: screenUrl(clean(spec.url), hide),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
  };
}

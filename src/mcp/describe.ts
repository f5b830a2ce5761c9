import { homedir } from 'node:os';
import type { ServerSpec } from './config/spec.ts';
import { replaceVariables, type Variable } from './config/variables.ts';
import { discoverServers, type ServerDefinition } from './discover.ts';
import { MASK, masker, type Secret, secretsInArguments, secretsInText, secretsInValues } from './secrets.ts';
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

const quoted = (word: string): string => (/^[^\s"'\p{C}]+$/u.test(word) ? word : JSON.stringify(word));

/** What a person needs to see before trusting a server, without its secrets. */
export function describeServer({ spec, dialect }: ServerDefinition): { command: string; details: string[] } {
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
  const command =
    spec.transport === 'stdio' ? [spec.command, ...spec.args].map(mask).map(quoted).join(' ') : mask(spec.url);
  return { command, details: details.filter((line): line is string => Boolean(line)) };
}

/** Each of the project's servers, by name, as an entry that is safe to commit. */
export const shareableEntries = (root: string): Map<string, ServerEntry | undefined> =>
  new Map(discoverServers(root).servers.map((server) => [server.name, shareableEntry(server)]));

/** The server as an entry of `.mcp.json` that is safe to commit: each secret and env value is a `${PLACEHOLDER}`. */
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
  const secrets = [...new Set(writtenSecrets(spec).map(({ value }) => value))].sort((a, b) => b.length - a.length);
  const used: string[] = [];
  const clean = (text: string): string => {
    let result = replaceVariables(text, dialect, portable);
    for (const secret of secrets.filter((value) => text.includes(value))) {
      if (!result.includes(secret)) continue;
      if (!used.includes(secret)) used.push(secret);
      const number = used.indexOf(secret) + 1;
      result = result.split(secret).join(placeholder(name, number > 1 ? `secret_${number}` : 'secret'));
    }
    return result.startsWith(`${homedir()}/`) ? placeholder('home') + result.slice(homedir().length) : result;
  };
  const referenceOr = (value: string, fallback: string): string => {
    const converted = replaceVariables(value, dialect, portable);
    if (/^(\w+ )?\$\{\w+\}$/.test(converted) && replaceVariables(value, dialect, () => '') !== value) return converted;
    return (/^(Bearer|Basic) /i.exec(value)?.[0] ?? '') + fallback;
  };

  if (spec.transport === 'stdio') {
    const env = Object.entries(spec.env).flatMap(([key, value]) =>
      value === null ? [] : [[key, referenceOr(value, `\${${key}}`)]],
    );
    return {
      command: clean(spec.command),
      args: spec.args.map(clean),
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
    url: clean(spec.url),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers) }),
  };
}

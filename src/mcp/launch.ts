import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import { hideInCommand, hideInUrl, looksLikeSetting } from '../secrets/harmless.ts';
import {
  type Secret,
  secretsInArguments,
  secretsInConnection,
  secretsInText,
  secretsInValues,
} from '../secrets/mask.ts';
import { messageOf } from '../workflow/errors.ts';
import { mapStrings } from '../workflow/values.ts';
import { readText } from './config/read.ts';
import type { ServerSpec } from './config/spec.ts';
import { type ConfigVariable, replaceVariables } from './config/variables.ts';
import type { ServerDefinition } from './discover.ts';

export type InputValues = Record<string, string>;

/** A secret that was moved out of `.mcp.json` is remembered under this id, and used if its variable is not set. */
export const variableInputId = (variable: string): string => `env:${variable}`;

/** A definition with its variables filled in. */
export interface Launch extends ServerSpec {
  root: string;
  cwd: string;
  secrets: Secret[];
  /** Why it cannot start, one sentence for each reason. */
  problems: string[];
}

/** The value of an editor's variable, such as `workspaceFolder`. Undefined if only the editor knows it. */
function editorValue(name: string, root: string): string | undefined {
  if (name === 'userHome') return homedir();
  if (name === 'pathSeparator' || name === '/') return sep;
  if (/^(config|command):/.test(name)) return undefined;
  return name.endsWith('Basename') ? basename(root) : root;
}

function lookUp(
  { kind, name }: ConfigVariable,
  { root, clientEnv }: ServerDefinition,
  inputs: InputValues,
): string | undefined {
  if (kind === 'editor') return editorValue(name, root);
  const envValue = clientEnv[name] ?? process.env[name] ?? inputs[variableInputId(name)];
  const value = kind === 'input' ? inputs[name] : envValue;
  // A name such as `constructor` finds a function on the prototype, so only a string counts as a value.
  return typeof value === 'string' ? value : undefined;
}

/** Returns undefined if the definition names an env file that does not exist. */
export function readEnvFile(definition: ServerDefinition): Record<string, string> | undefined {
  const { spec, dialect, root } = definition;
  if (!spec?.envFile) return {};
  const path = replaceVariables(
    spec.envFile,
    dialect,
    (variable) => lookUp(variable, definition, {}) ?? variable.written,
  );
  try {
    const text = readText(resolve(root, path));
    return text === undefined ? undefined : (parseEnv(text) as Record<string, string>);
  } catch (error) {
    throw new Error(`Its env file ${spec.envFile} is unusable. ${messageOf(error)}`);
  }
}

/** The secrets in the value of a variable. The answer to a password input counts whatever its name is. */
function secretsInVariable({ kind, name }: ConfigVariable, value: string, { inputs }: ServerDefinition): Secret[] {
  if (kind === 'editor') return [];
  const isPassword = kind === 'input' && inputs.some((input) => input.id === name && input.password);
  const label = isPassword ? 'password' : name;
  return secretsInValues({ [label]: value });
}

/** Fills in the variables of a definition, and collects its secrets and the reasons why it cannot start. */
export function launchOf(definition: ServerDefinition, spec: ServerSpec, inputs: InputValues): Launch {
  const { root, dialect, source } = definition;
  const problems = new Set<string>();
  const secrets: Secret[] = [];
  function reportUnset(name: string): void {
    problems.add(`${source.path} uses the variable ${name}, which is not set. Set it, then start Runsheet again.`);
  }

  /** Returns the text to use for a variable that has no value, and records a problem if that stops the server. */
  function withoutValue({ kind, name, written }: ConfigVariable, isEnvValue: boolean): string {
    // Gemini CLI starts the server anyway: an unset variable is empty in `env`, and stays as written elsewhere.
    if (dialect === 'gemini') return isEnvValue ? '' : written;
    // A variable that the entry itself sets is meant for the server's own shell.
    const isForServerShell = !isEnvValue && name in spec.env;
    if (kind === 'env' && !isForServerShell) reportUnset(name);
    if (kind === 'editor') problems.add(`Only the editor knows ${written}. Write its value into ${source.path}.`);
    return written;
  }
  function expand(text: string, { isEnvValue }: { isEnvValue: boolean }): string {
    return replaceVariables(text, dialect, (variable) => {
      const value = valueOrFallback(variable, definition, inputs);
      if (value === undefined) return withoutValue(variable, isEnvValue);
      secrets.push(...secretsInVariable(variable, value, definition));
      return value;
    });
  }

  // `headersHelper` is a shell line, so its variables are left for the shell.
  const { env: ownEnv, headersHelper, ...rest } = spec;
  const expanded = mapStrings(rest, (text) => expand(text, { isEnvValue: false }));
  const fromFile = readEnvFile(definition);
  if (!fromFile) problems.add(`Its env file ${spec.envFile} does not exist. Create it, or remove "envFile".`);
  const expandedEnv = mapStrings(ownEnv, (text) => expand(text, { isEnvValue: true }));
  const env = { ...definition.clientEnv, ...fromFile, ...expandedEnv };
  const headers = { ...expanded.headers };
  for (const [header, name] of Object.entries(spec.optionalHeaders)) {
    const value = process.env[name];
    if (value) headers[header] = value;
  }
  if (spec.bearerVariable) {
    const token = process.env[spec.bearerVariable];
    if (token) headers.Authorization = `Bearer ${token}`;
    else reportUnset(spec.bearerVariable);
  }
  const filled = { ...expanded, env, headers, headersHelper };
  secrets.push(...secretsInSpec(filled));
  if (source.scope !== 'project') secrets.push(...valuesHiddenInList(filled));
  const cwd = resolve(root, expanded.cwd ?? '.');
  return { ...filled, root, cwd, secrets, problems: [...problems] };
}

function valueOrFallback(
  variable: ConfigVariable,
  definition: ServerDefinition,
  inputs: InputValues,
): string | undefined {
  const { fallback } = variable;
  const found = lookUp(variable, definition, inputs);
  // Unlike a shell, Claude Code keeps an empty value.
  const keepsEmpty = fallback === undefined || definition.inClaudeCode;
  if (keepsEmpty) return found ?? fallback;
  return found || fallback;
}

function secretsInSpec({ command, args, env, url, headers, headersHelper, oauth }: ServerSpec): Secret[] {
  const possibleConnections = [...args, ...Object.values(env), url];
  return [
    ...secretsInValues(env),
    ...secretsInValues(headers),
    ...secretsInValues({ secret: oauth.clientSecret }),
    ...secretsInArguments([command, ...args]),
    ...possibleConnections.flatMap((value) => secretsInConnection(value ?? '')),
    ...secretsInText(`${url} ${headersHelper ?? ''}`),
  ];
}

/** A value that the list of servers hides must also be masked when the server repeats it. */
function valuesHiddenInList({ command, args, url }: ServerSpec): Secret[] {
  const secrets: Secret[] = [];
  function collect(value: string): string {
    // Masking a very short value would also hide ordinary words and numbers in the server's output.
    if (value.length >= 6) secrets.push({ value, certain: false });
    return value;
  }
  hideInCommand([command, ...args], collect, looksLikeSetting);
  hideInUrl(url, collect, looksLikeSetting);
  return secrets;
}

export function hasFolderArgument({ args, cwd }: Launch): boolean {
  function isFolder(arg: string): boolean {
    const path = resolve(cwd, arg.replace(/^~(?=$|[\\/])/, homedir()));
    // With a separator at its end, a path exists only if it is a folder.
    return existsSync(path + sep);
  }
  return args.some((arg) => arg !== '' && isFolder(arg));
}

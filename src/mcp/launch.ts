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
export interface ServerLaunch extends ServerSpec {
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
  // What remains is `cwd` and the forms of `workspaceFolder` and `workspaceRoot`. All of them mean the project's folder.
  return name.endsWith('Basename') ? basename(root) : root;
}

/**
 * The value of a variable in a server's entry. For an environment variable, what the server's client sets overrides
 * Runsheet's own environment. If neither has it, a secret that was moved out of `.mcp.json` under that name is used.
 */
function lookUp(
  { kind, name }: ConfigVariable,
  { root, clientEnv }: ServerDefinition,
  inputs: InputValues,
): string | undefined {
  if (kind === 'editor') return editorValue(name, root);
  const rememberedSecret = inputs[variableInputId(name)];
  const envValue = clientEnv[name] ?? process.env[name] ?? rememberedSecret;
  const value = kind === 'input' ? inputs[name] : envValue;
  // A name such as `constructor` finds a function on the prototype, so only a string counts as a value.
  return typeof value === 'string' ? value : undefined;
}

/** The variables in the definition's env file, if it names one. Returns undefined if that file does not exist. */
export function readEnvFile(definition: ServerDefinition): Record<string, string> | undefined {
  const { spec, dialect, root } = definition;
  if (!spec?.envFile) return {};
  const noInputs: InputValues = {};
  const fillIn = (variable: ConfigVariable): string => lookUp(variable, definition, noInputs) ?? variable.written;
  const path = replaceVariables(spec.envFile, dialect, fillIn);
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
export function launchOf(definition: ServerDefinition, spec: ServerSpec, inputs: InputValues): ServerLaunch {
  const { root, source, clientEnv } = definition;
  const { expand, secrets, problems } = newExpander(definition, spec, inputs);

  // `headersHelper` is a shell line, so its variables are left for the shell.
  const { env: ownEnv, headersHelper, ...rest } = spec;
  const expanded = mapStrings(rest, (text) => expand(text, { isEnvValue: false }));

  const fileEnv = readEnvFile(definition);
  if (!fileEnv) problems.add(`Its env file ${spec.envFile} does not exist. Create it, or remove "envFile".`);
  const expandedEnv = mapStrings(ownEnv, (text) => expand(text, { isEnvValue: true }));
  const env = { ...clientEnv, ...fileEnv, ...expandedEnv };

  const { bearerVariable } = spec;
  if (bearerVariable && !process.env[bearerVariable]) problems.add(unsetProblem(bearerVariable, source.path));
  const headers = { ...expanded.headers, ...headersFromEnvironment(spec) };

  const filled = { ...expanded, env, headers, headersHelper };
  secrets.push(...secretsInSpec(filled));
  // When a server from the user's own files is described, each part of its command or URL that may be a secret is
  // hidden. Those parts must also be masked if the server repeats them.
  if (source.scope !== 'project') secrets.push(...possibleSecretsInCommandLine(filled));
  const cwd = resolve(root, expanded.cwd ?? '.');
  return { ...filled, root, cwd, secrets, problems: [...problems] };
}

interface Expander {
  /** Fills in the variables of a text, and adds to `secrets` and `problems`. */
  expand(text: string, options: { isEnvValue: boolean }): string;
  secrets: Secret[];
  problems: Set<string>;
}

/** Returns `expand`, with the secrets and problems that its calls collect. Both collections start empty. */
function newExpander(definition: ServerDefinition, spec: ServerSpec, inputs: InputValues): Expander {
  const { dialect, source } = definition;
  const secrets: Secret[] = [];
  const problems = new Set<string>();

  /** Returns the text to use for a variable that has no value, and records a problem if that stops the server. */
  function withoutValue({ kind, name, written }: ConfigVariable, isEnvValue: boolean): string {
    // Gemini CLI starts the server anyway: an unset variable is empty in `env`, and stays as written elsewhere.
    if (dialect === 'gemini') return isEnvValue ? '' : written;
    // A variable that the entry itself sets is meant for the server's own shell.
    const isForServerShell = !isEnvValue && name in spec.env;
    if (kind === 'env' && !isForServerShell) problems.add(unsetProblem(name, source.path));
    if (kind === 'editor') problems.add(`Only the editor knows ${written}. Write its value into ${source.path}.`);
    // An unanswered input is not a problem here. `inspectServer` reports it.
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

  return { expand, secrets, problems };
}

const unsetProblem = (variable: string, configPath: string): string =>
  `${configPath} uses the variable ${variable}, which is not set. Set it, then start Runsheet again.`;

/** The headers for which the entry names an environment variable. One whose variable is unset or empty is left out. */
function headersFromEnvironment({ optionalHeaders, bearerVariable }: ServerSpec): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [header, variable] of Object.entries(optionalHeaders)) {
    const value = process.env[variable];
    if (value) headers[header] = value;
  }
  const token = bearerVariable && process.env[bearerVariable];
  if (token) headers.Authorization = `Bearer ${token}`;
  return headers;
}

function valueOrFallback(
  variable: ConfigVariable,
  definition: ServerDefinition,
  inputs: InputValues,
): string | undefined {
  const { fallback } = variable;
  const found = lookUp(variable, definition, inputs);
  if (fallback === undefined) return found;
  // In a shell, `${NAME:-fallback}` also replaces an empty value. Claude Code replaces only an unset one.
  const isInClaudeCodeFile = definition.inClaudeCode !== undefined;
  if (isInClaudeCodeFile) return found ?? fallback;
  return found || fallback;
}

function secretsInSpec({ command, args, env, url, headers, headersHelper, oauth }: ServerSpec): Secret[] {
  const possibleConnectionStrings = [...args, ...Object.values(env), url];
  return [
    ...secretsInValues(env),
    ...secretsInValues(headers),
    // The key `secret` makes the value count as a secret by its name.
    ...secretsInValues({ secret: oauth.clientSecret }),
    ...secretsInArguments([command, ...args]),
    ...possibleConnectionStrings.flatMap((value) => secretsInConnection(value ?? '')),
    ...secretsInText(`${url} ${headersHelper ?? ''}`),
  ];
}

/**
 * For a server from the user's own files, `describeServer` hides each part of the command or URL that may be a secret.
 * Those that do not look like settings must also be masked when the server repeats them.
 */
function possibleSecretsInCommandLine({ command, args, url }: ServerSpec): Secret[] {
  const secrets: Secret[] = [];
  function collect(value: string): string {
    // Masking a very short value would also hide ordinary words and numbers in the server's output.
    if (value.length >= 6) secrets.push({ value, certain: false });
    return value;
  }
  // These are called only to learn which values they would hide.
  hideInCommand([command, ...args], collect, looksLikeSetting);
  hideInUrl(url, collect, looksLikeSetting);
  return secrets;
}

export function hasFolderArgument({ args, cwd }: ServerLaunch): boolean {
  function isFolder(arg: string): boolean {
    const path = resolve(cwd, arg.replace(/^~(?=$|[\\/])/, homedir()));
    // With a separator at its end, a path exists only if it is a folder.
    return existsSync(path + sep);
  }
  // An empty argument names no folder, although it resolves to `cwd`.
  return args.some((arg) => arg !== '' && isFolder(arg));
}

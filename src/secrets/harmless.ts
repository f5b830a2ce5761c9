// Describes values that are known to be harmless. A list of secret shapes always misses some, so all else is hidden.

/** Returns the replacement for a text that may be a secret. */
type Hide = (text: string) => string;
/**
 * The caller's test for further values that may stay, beyond those that are harmless anywhere. `name` is the value's
 * flag or key, `path` for a part of a URL's path, or else empty.
 */
type Allows = (value: string, name: string) => boolean;

const WORD = /^(?:[A-Z]?[a-z]{1,20}(?:[A-Z][a-z]{2,20}){0,3}|[A-Z]{1,20}|\d{1,5}|[a-z\d]{0,4})$/;
const PATH = /^(?:\/|~[\\/]|\.\.?(?:[\\/]|$)|[A-Za-z]:[\\/]|\\\\)[^=;&?"']*$/;
const FILE = /^[\w./\\-]+\.(?:[cm]?[jt]s|py|rb|sh|jar|dll|exe|jsonl?|toml|ya?ml|db|sqlite3?)$/;
const PACKAGE = /^(?:@[a-z][\w.-]*\/)?[a-z][\w./-]*(?:(?:@|==|:)(?:latest|next|v?\d+(?:\.\d+)*))?$/;
const FLAG = /^(?:--|--[a-z][a-zA-Z.-]*|-[a-zA-Z]{1,2})$/;
const KEYWORD = /^(?:true|false|run|exec|dlx|tool|serve|server|start|stdio|http|sse|mcp|api|v\d{1,2}|)$/;
const RUNNER = /(?:^|[\\/])(?:npx|bunx|uvx|pipx|pnpm|yarn|uv|deno|python3?|docker|podman)(?:\.\w+)?$/;
const SETTING_NAME =
  /(?:^|[-_.?&])(?:stage|env|environment|mode|region|level|profile|host|port|format|browser|channel|transport|tools|toolsets|features|caps|locale|timezone|version|database|schema|path|dir|read-?only)=?$/i;
/** Variables, and what has been hidden already. */
const PLACEHOLDER = /\$\{[\w:.-]+?(?<!:-.*)\}|••••/g;

const withoutPlaceholders = (text: string): string => text.replace(PLACEHOLDER, '');

export const looksRandom = (word: string): boolean =>
  /[A-Za-z0-9]{20}|^[0-9a-f-]{32,}$/.test(word) && /\d/.test(word) && /[a-z]/i.test(word);

export const isPath = (value: string): boolean => PATH.test(value) && !value.split(/[\\/]/).some(looksRandom);

/** Whether a value has only words and small numbers, as in `production`, `us-east-1` or `https://example.com/api`. */
export function looksLikeSetting(value: string): boolean {
  if (isPath(value)) return true;
  const withoutSchemeAndPort = value.replace(/^\w+:\/\/|:\d+(?=\/|$)/g, '');
  return withoutSchemeAndPort.split(/[-_./@, ]/).every((word) => WORD.test(word));
}

/**
 * Whether both the name and the value look like a setting, as in `--region us-east-1`. A word alone may be a password.
 */
export const isNamedSetting: Allows = (value, name) => SETTING_NAME.test(name) && looksLikeSetting(value);

const isPackage = (value: string): boolean => PACKAGE.test(value) && looksLikeSetting(value.replace(/==|:/, '@'));

/** Captures the scheme, the login, the host, the path and the query. */
const URL_PARTS = /^([\w+:]+:\/\/)(?:(.*)@)?([^/?#]*)([^?#]*)(.*)$/s;
const HOST_AND_PORT = /^(?:[\w.-]*|\[[\da-f:]+\])(?::\d*)?$/i;
/** Captures the separator with the name, if there is one, and then the value. */
const QUERY_ITEM = /([?#&](?:[A-Za-z_-]{1,30}=)?)([^&#]*)/g;

function hideInHost(host: string, hide: Hide): string {
  if (!HOST_AND_PORT.test(withoutPlaceholders(host))) return hide(host);
  return host.replace(/[\w-]+/g, (label) => (looksRandom(label) ? hide(label) : label));
}

/**
 * Keeps the scheme, the host, variables, keywords such as `/mcp` and whatever `allows` accepts, and hides the rest.
 * `allows` is given each value with its query key, or with `path` for a part of the path.
 */
export function hideInUrl(url: string, hide: Hide, allows?: Allows): string {
  function hideUnlessPlain(text: string, name = ''): string {
    const fixedText = withoutPlaceholders(text);
    const mayStay = KEYWORD.test(fixedText) || allows?.(fixedText, name);
    return mayStay ? text : hide(text);
  }

  function hideInLogin(login: string): string {
    const colon = login.indexOf(':');
    if (colon === -1) return hideUnlessPlain(login);
    const user = hideUnlessPlain(login.slice(0, colon));
    const password = login.slice(colon + 1);
    // A password is a secret even if it looks like a plain word.
    const isOnlyVariables = withoutPlaceholders(password) === '';
    return `${user}:${isOnlyVariables ? password : hide(password)}`;
  }

  const [, scheme, login, host = '', path = '', query = ''] = URL_PARTS.exec(url) ?? [];
  if (!scheme) return hideUnlessPlain(url);
  const shownLogin = login === undefined ? '' : `${hideInLogin(login)}@`;
  const shownHost = hideInHost(host, hide);
  const shownPath = path.replace(/[^/]+/g, (folder) => hideUnlessPlain(folder, 'path'));
  const shownQuery = query.replace(QUERY_ITEM, (_, name, value) => name + hideUnlessPlain(value, name));
  return scheme + shownLogin + shownHost + shownPath + shownQuery;
}

const URL_START = /^[\w+:]+:\/\//;
/** What remains of a header such as `Authorization: Bearer ${TOKEN}` without its placeholder. */
const HEADER_START = /^(?:[\w-]+: ?)?(?:Bearer |Basic )?$/;
const RUNNER_SUBCOMMAND = /^(?:run|exec|dlx|tool)$/;
/** Captures both parts of `--name=value` or `NAME=value`. */
const ASSIGNMENT = /^(--[a-z][a-zA-Z.-]*=|[A-Z][A-Z_]*=)(.*)$/s;
/** The flags of npx, docker and their like that the package may follow. */
const FLAG_BEFORE_PACKAGE = /^(?:-y|--yes|-it?|--rm|-m|--from|--package)$/;

/** Whether the argument is the name of an environment variable, a port or a timeout, given the flag before it. */
function isHarmlessFlagValue(flag: string, arg: string): boolean {
  if (flag === '-e' || flag === '--env') return /^[A-Z][A-Z_]*$/.test(arg);
  return /^--[\w-]*(?:port|timeout)$/.test(flag) && /^\d{1,6}$/.test(arg);
}

/** Whether an argument is a flag, a subcommand such as `run`, or a flag's harmless value. */
const isOptionOrSubcommand = (arg: string, previous: string): boolean =>
  FLAG.test(arg) || RUNNER_SUBCOMMAND.test(arg) || isHarmlessFlagValue(previous, arg);

/** Finds the package that a program such as npx runs, which is its first argument that belongs to no option. */
function indexOfPackage(args: string[]): number | undefined {
  for (const [index, arg] of args.entries()) {
    const previous = args[index - 1] ?? '';
    if (isOptionOrSubcommand(arg, previous) || ASSIGNMENT.test(arg)) continue;
    const mayBeValueOfFlag = previous.startsWith('-') && !FLAG_BEFORE_PACKAGE.test(previous);
    if (!mayBeValueOfFlag) return isPackage(arg) ? index : undefined;
    // In `npx --unknown one two`, `one` may be the package, and then `two` may be a secret. So neither is returned.
    if (isPackage(arg)) return undefined;
  }
  return undefined;
}

/** Whether a value is a keyword, a path, a server's package, or a header whose value is only a placeholder. */
function isHarmlessValue(text: string): boolean {
  const fixedText = withoutPlaceholders(text);
  const hasPlaceholder = fixedText !== text;
  if (hasPlaceholder && HEADER_START.test(fixedText)) return true;
  const isServerPackage = isPackage(fixedText) && /^@|mcp/.test(fixedText);
  return isServerPackage || KEYWORD.test(fixedText) || isPath(fixedText) || FILE.test(fixedText);
}

/** Keeps the program, flags, paths, packages, variables and the plain parts of a URL, and hides the rest. */
export function hideInCommand([program = '', ...args]: string[], hide: Hide, allows?: Allows): string[] {
  function hideValue(text: string, name = ''): string {
    if (URL_START.test(text)) return hideInUrl(text, hide, allows);
    const mayStay = isHarmlessValue(text) || allows?.(withoutPlaceholders(text), name);
    return mayStay ? text : hide(text);
  }

  const packageIndex = RUNNER.test(program) ? indexOfPackage(args) : undefined;
  const shownArgs = args.map((arg, index) => {
    const previous = args[index - 1] ?? '';
    if (index === packageIndex || isOptionOrSubcommand(arg, previous)) return arg;
    const [, name, assigned = ''] = ASSIGNMENT.exec(arg) ?? [];
    if (name) return name + hideValue(assigned, name);
    return FLAG.test(previous) ? hideValue(arg, previous) : hideValue(arg);
  });
  const isPlainName = /^[\w.-]+$/.test(program);
  return [isPlainName ? program : hideValue(program), ...shownArgs];
}

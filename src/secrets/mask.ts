// Masking is for what is shown or logged. A wrong mask costs little, so it hides all that may be a secret.
import { looksLikeSetting, looksRandom } from './harmless.ts';
import { COMMON_WORDS, isSecretName, isSecretPair } from './names.ts';
import { percentDecoded } from './percent-decoded.ts';
import { bearerTokensIn, loginsIn, secretAssignmentsIn, tokensIn, urlTokensIn } from './shapes.ts';
import { finderOfSpellings } from './spellings.ts';

/** `certain` is false for a value that nothing marks as a secret, but that does not look like a setting either. */
export interface Secret {
  value: string;
  certain: boolean;
}

export const MASK = '••••';

/** A shorter value is masked only if something marks it as a secret, such as its name. */
const MIN_UNMARKED_LENGTH = 6;
const HARMLESS_NAMES =
  /^(NODE_ENV|LANG|LC_\w+|TZ|TERM|USER|\w*LOG_?LEVEL|\w*ENCODING|accept|content-type|user-agent)$/i;
/** The start of a token that was cut short, and so no longer has its full shape. */
const TOKEN_STARTS = /\b(?:gh[pousr]_|github_pat_|glpat-|sk-|xox[a-z]-|sbp_|ntn_|npm_|hf_|AKIA|AIza|eyJ)[\w.-]{12,}/g;
const PLACEHOLDER = /^(\$\{[^{}]*\}|\$\w+|%\w+%)$/;

/** Marks the values as secrets. It leaves out those that are missing, very short, common words or variables. */
function asCertainSecrets(values: (string | undefined)[]): Secret[] {
  return values.flatMap((value = '') => {
    const isHarmless = value.length < 4 || COMMON_WORDS.test(value) || PLACEHOLDER.test(value);
    return isHarmless ? [] : [{ value, certain: true }];
  });
}

/** Captures what follows the host of a URL. */
const URL_PATH_AND_QUERY = /:\/\/[^/\s?]*([^\s"']*)/g;
/** Captures the default in a placeholder such as `${API_TOKEN:-abc}`. */
const SECRET_DEFAULT = /\$\{\w*(?:TOKEN|SECRET|PASSWORD|KEY):-([^{}]+)\}/g;

/** The secrets in free text, such as a URL or a shell line: passwords, named values, and words shaped like a token. */
export function secretsInText(text: string): Secret[] {
  const captured = (pattern: RegExp): (string | undefined)[] => [...text.matchAll(pattern)].map((match) => match[1]);
  const assignments = secretAssignmentsIn(text).filter(({ name, value }) => isSecretPair(name, value));
  // If the password is an ordinary word, the whole `user:password` is masked, so that the word stays readable
  // elsewhere.
  const passwords = loginsIn(text).map(({ whole, user, password }) => {
    const isOrdinaryWord = password === user || COMMON_WORDS.test(password);
    return isOrdinaryWord ? whole : password;
  });
  const urlParts = captured(URL_PATH_AND_QUERY).flatMap((rest = '') => rest.split(/[/?&=#]/));
  return asCertainSecrets([
    ...assignments.map(({ value }) => value),
    ...passwords,
    ...urlTokensIn(text),
    ...bearerTokensIn(text),
    ...captured(SECRET_DEFAULT),
    ...tokensIn(text).map(({ value }) => value),
    ...(text.match(TOKEN_STARTS) ?? []),
    ...urlParts.filter(looksRandom),
  ]);
}

/** Captures the name in `name=value`, and then the value: in braces, in double quotes, in single quotes, or bare. */
const CONNECTION_PAIR = /(?<![\w-])([\w-]+) *= *(?=\{((?:[^}]|\}\})*)\}|"([^"]*)"|'([^']*)'|([^;]*))/g;

/**
 * Finds the secrets in a connection string, since a driver's error may quote the password alone. Do not use this on
 * free text, or on a command that the user is asked to trust, because it would hide too much.
 */
export function secretsInConnection(text: string): Secret[] {
  const named = [...text.matchAll(CONNECTION_PAIR)].flatMap((pair) => secretsInConnectionPair(pair, text));
  return [...named, ...passwordInLogin(text)];
}

/** `pair` is a match of `CONNECTION_PAIR` in `text`. */
function secretsInConnectionPair(pair: RegExpMatchArray, text: string): Secret[] {
  const [, name = '', braced, doubleQuoted, singleQuoted, bare = ''] = pair;
  // Between braces, a closing brace is escaped by doubling it.
  const unescaped = braced?.replaceAll('}}', '}');
  const value = unescaped ?? doubleQuoted ?? singleQuoted ?? bare.trim();
  if (isSecretPair(name, value)) {
    // Dialects end a bare value at `;`, `,` or a space, so all three readings are returned.
    const [upToComma] = bare.split(',', 1);
    const [upToSpace] = bare.split(' ', 1);
    return asCertainSecrets([value, upToComma, upToSpace]);
  }
  // In a list such as `a=1;b=2`, a value that does not look like a setting may be a secret under an unknown name.
  const mayBeSecret = text.includes(';') && value.length >= MIN_UNMARKED_LENGTH && !looksLikeSetting(value);
  return mayBeSecret ? [{ value, certain: false }] : [];
}

/** Captures the user and the password in `mysql://sa:PASSWORD@db` and `sa:PASSWORD@tcp(db)`. */
const LOGIN = /(?:^|=|:\/\/)(?!npm:|jsr:)([\w.-]*):(?!\d*\/)([^\s:]+)@(?!sha256:)/;
/** Captures the same in `jdbc:oracle:thin:sa/PASSWORD@db`. */
const ORACLE_LOGIN = /:thin:(\w+)\/(\S+)@/;

function passwordInLogin(text: string): Secret[] {
  const [, user, password = ''] = LOGIN.exec(text) ?? ORACLE_LOGIN.exec(text) ?? [];
  // Masking a password that equals the user's name would hide that name everywhere, and so reveal the password.
  if (password === user) return [];
  return asCertainSecrets([password, percentDecoded(password)]);
}

/**
 * The secrets in a command's arguments. A whole argument is one if it follows a flag such as `--token`, or is a single
 * word that looks random. Any argument may also have secrets inside it, as a URL does.
 */
export function secretsInArguments(args: string[]): Secret[] {
  return args.flatMap((arg, index) => {
    const previous = args[index - 1] ?? '';
    const followsFlag = /^--?[\w-]+$/.test(previous);
    const isItselfFlag = arg.startsWith('-');
    const isValueOfSecretFlag = followsFlag && isSecretName(previous) && !isItselfFlag;
    const isBareToken = /^\w[\w+=-]*$/.test(arg) && looksRandom(arg);
    const asWhole = isValueOfSecretFlag || isBareToken ? asCertainSecrets([arg]) : [];
    return [...asWhole, ...secretsInText(arg)];
  });
}

/** The secrets in `env`, `headers` or answers to inputs. Paths, settings and very short values are not taken for secrets. */
export function secretsInValues(values: Record<string, string | null | undefined>): Secret[] {
  return Object.entries(values).flatMap(([name, value]) => {
    if (!value) return [];
    const inner = secretsInText(value);
    if (isSecretPair(name, value)) {
      const withoutScheme = value.replace(/^(Bearer|Basic|token) /i, '');
      return [...asCertainSecrets([value, withoutScheme]), ...inner];
    }
    const isHarmless = value.length < MIN_UNMARKED_LENGTH || looksLikeSetting(value) || HARMLESS_NAMES.test(name);
    if (isHarmless) return inner;
    // Nothing marks this value as a secret. It is still masked, but is certain only if it looks like a random token.
    const mayBeUrlOrPath = value.includes('/');
    const certain = looksRandom(value) && !mayBeUrlOrPath;
    return [{ value, certain }, ...inner];
  });
}

/** Returns a function that replaces each of the secrets in a text, in any of its spellings. */
export function masker(secrets: Secret[], hide: (secret: string) => string = () => MASK): (text: string) => string {
  if (secrets.length === 0) return (text) => text;
  const finder = finderOfSpellings(secrets.map(({ value }) => value));
  return (text) => finder.replaceIn(text, (secret) => hide(secret));
}

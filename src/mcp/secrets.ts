import { unescape as unescaped } from 'node:querystring';
import { isPath, looksRandom, readsAsSetting } from './harmless.ts';

/** `certain` is false for a value that nothing marks as a secret, but that does not read as a setting either. */
export interface Secret {
  value: string;
  certain: boolean;
}

export const MASK = '••••';

const SECRET_WORDS = /token|secret|passw|passphrase|credential|api.?key|authorization|cookie|signature/i;
const SECRET_PARTS = /(^|[^a-z])(key|pass|pwd?|pat|auth|sig|dsn|jwt|bearer)$/i;
const ABOUT_A_SECRET =
  /(file|path|dir|url|uri|endpoint|type|mode|limit|tokens|(issue|project|space|sort|cache|partition|object).?key)$/i;
const HARMLESS_NAMES =
  /^(NODE_ENV|LANG|LC_\w+|TZ|TERM|USER|\w*LOG_?LEVEL|\w*ENCODING|accept|content-type|user-agent)$/i;
const TOKEN_SHAPES =
  /\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|sbp_|ntn_|npm_|hf_|AKIA|AIza|eyJ)[\w.-]{12,}/g;
/** Default passwords and the like. Masking one wherever it occurs would hide ordinary words, and give it away. */
const COMMON_WORDS =
  /^(true|false|none|null|bearer|basic|postgres|mysql|redis|mongo|neo4j|root|admin|user|guest|test|demo|local|default|example|password|secret)$/i;
const PLACEHOLDER = /^(\$\{[^{}]*\}|\$\w+|%\w+%)$/;

export function isSecretName(name: string): boolean {
  const parted = name.replace(/([a-z])([A-Z])/g, '$1_$2');
  return (SECRET_WORDS.test(name) || SECRET_PARTS.test(parted)) && !ABOUT_A_SECRET.test(name);
}

/** `Pwd` is a password in a connection string, and the working folder in an environment. */
const namesSecret = (name: string, value: string): boolean =>
  isSecretName(name) && !(/pwd$/i.test(name) && isPath(value));

function certainly(values: (string | undefined)[]): Secret[] {
  return values.flatMap((value = '') =>
    value.length < 4 || COMMON_WORDS.test(value) || PLACEHOLDER.test(value) ? [] : [{ value, certain: true }],
  );
}

/** In free text such as a URL or a shell line: passwords, named values, and words shaped like a token. */
export function secretsInText(text: string): Secret[] {
  const captured = (pattern: RegExp): (string | undefined)[] => [...text.matchAll(pattern)].map((match) => match[1]);
  const named = [
    ...text.matchAll(/(?<![\w-])(?=([\w-]+)(?:=|"?: ?)["']?(?:(?:Bearer|Basic|token) )?([^\s"'&;|]+))/g),
    ...text.matchAll(/(?<!\S)(--?[\w-]+) +(?=["']?([^\s"';|-][^\s"';|]*))/g),
  ];
  const urlWords = captured(/:\/\/[^/\s?]*([^\s"']*)/g).flatMap((rest = '') => rest.split(/[/?&=#]/));
  const logins = [...text.matchAll(/:\/\/(([^\s/:@]*):([^\s/]+))@/g)];
  return certainly([
    ...named.filter(([, name = '', value = '']) => namesSecret(name, value)).map((match) => match[2]),
    // A password that is an ordinary word is masked only beside its user.
    ...logins.map(([, login, user, password = '']) =>
      password === user || COMMON_WORDS.test(password) ? login : password,
    ),
    ...captured(/:\/\/([^\s/:@]{16,})@/g),
    ...captured(/\b(?:Bearer|Basic) ([^\s"']{8,})/g),
    ...captured(/\$\{\w*(?:TOKEN|SECRET|PASSWORD|KEY):-([^{}]+)\}/g),
    ...(text.match(TOKEN_SHAPES) ?? []),
    ...urlWords.filter(looksRandom),
  ]);
}

/**
 * The password within a connection string, which a driver may quote by itself. Dialects end a value at `;`, `,` or a
 * space, so each reading counts. That is too much to hide of free text, or of a command that is shown for trust.
 */
export function secretsInConnection(text: string): Secret[] {
  const pairs = text.matchAll(/(?<![\w-])([\w-]+) *= *(?=\{((?:[^}]|\}\})*)\}|"([^"]*)"|'([^']*)'|([^;]*))/g);
  const named = [...pairs].flatMap(([, name = '', braced, double, single, bare = '']): Secret[] => {
    const value = braced?.replaceAll('}}', '}') ?? double ?? single ?? bare.trim();
    if (namesSecret(name, value)) return certainly([value, ...bare.split(',', 1), ...bare.split(' ', 1)]);
    return text.includes(';') && value.length >= 6 && !readsAsSetting(value) ? [{ value, certain: false }] : [];
  });
  // As in mysql://sa:PASSWORD@db, sa:PASSWORD@tcp(db) and jdbc:oracle:thin:sa/PASSWORD@db.
  const [, user, password = ''] =
    /(?:^|=|:\/\/)(?!npm:|jsr:)([\w.-]*):(?!\d*\/)([^\s:]+)@(?!sha256:)/.exec(text) ??
    /:thin:(\w+)\/(\S+)@/.exec(text) ??
    [];
  return [...named, ...certainly(password === user ? [] : [password, unescaped(password)])];
}

export function secretsInArguments(args: string[]): Secret[] {
  return args.flatMap((arg, index) => {
    const flag = args[index - 1] ?? '';
    const followsSecretFlag = /^--?[\w-]+$/.test(flag) && isSecretName(flag) && !arg.startsWith('-');
    const isBareToken = /^\w[\w+=-]*$/.test(arg) && looksRandom(arg);
    return [...certainly(followsSecretFlag || isBareToken ? [arg] : []), ...secretsInText(arg)];
  });
}

/** In `env`, `headers` or answers to inputs. Paths, settings and very short values are not taken for secrets. */
export function secretsInValues(values: Record<string, string | null | undefined>): Secret[] {
  return Object.entries(values).flatMap(([name, value]) => {
    if (!value) return [];
    const inner = secretsInText(value);
    if (namesSecret(name, value))
      return [...certainly([value, value.replace(/^(Bearer|Basic|token) /i, '')]), ...inner];
    const isHarmless = value.length < 6 || readsAsSetting(value) || HARMLESS_NAMES.test(name);
    return isHarmless ? inner : [{ value, certain: looksRandom(value) && !value.includes('/') }, ...inner];
  });
}

/** Servers inherit Runsheet's environment, so they can echo what is in it. */
export const inheritedSecrets = (): Secret[] => secretsInValues(process.env).filter(({ certain }) => certain);

/** Also finds a secret that was written into JSON or a URL, or spread over lines. */
export function masker(secrets: Secret[], hide: (secret: string) => string = () => MASK): (text: string) => string {
  const spellings = secrets.flatMap(({ value }) => [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(Buffer.from(value).toString()),
    ...value.split(/\r?\n/).filter((line) => line.length >= 16),
  ]);
  if (spellings.length === 0) return (text) => text;
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  return (text) => text.replace(pattern, (secret) => hide(secret));
}

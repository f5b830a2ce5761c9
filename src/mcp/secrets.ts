/** `certain` is false for a value that merely stands in `env` or `headers`, and may be as harmless as a region. */
export interface Secret {
  value: string;
  certain: boolean;
}

export const MASK = '••••';

const SECRET_WORDS = /token|secret|passw|passphrase|credential|api.?key|authorization|cookie|signature/i;
const SECRET_PARTS = /(^|[^a-z])(key|pass|pat|auth|sig|dsn|jwt|bearer)$/i;
const ABOUT_A_SECRET = /(file|path|dir|url|uri|endpoint|type|mode|limit|tokens)$/i;
const HARMLESS_NAMES =
  /^(NODE_ENV|LANG|LC_\w+|TZ|TERM|USER|\w*LOG_?LEVEL|\w*ENCODING|accept|content-type|user-agent)$/i;
const TOKEN_SHAPES =
  /\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[a-z]-|sbp_|ntn_|npm_|hf_|AKIA|AIza|eyJ)[\w.-]{12,}/g;
const PATH = /^(\/|~[\\/]|\.\.?[\\/]|[A-Za-z]:[\\/]|\\\\)/;
const PLACEHOLDER = /^(\$\{[^{}]*\}|\$\w+|%\w+%)$/;

function isSecretName(name: string): boolean {
  const parted = name.replace(/([a-z])([A-Z])/g, '$1_$2');
  return (SECRET_WORDS.test(name) || SECRET_PARTS.test(parted)) && !ABOUT_A_SECRET.test(name);
}

const looksRandom = (word: string): boolean =>
  /[A-Za-z0-9]{20}|^[0-9a-f-]{32,}$/.test(word) && /\d/.test(word) && /[a-z]/i.test(word);

function certainly(values: (string | undefined)[]): Secret[] {
  return values.flatMap((value = '') =>
    value.length < 4 || /^(true|false|none|null|bearer|basic)$/i.test(value) || PLACEHOLDER.test(value)
      ? []
      : [{ value, certain: true }],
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
  return certainly([
    ...named.filter(([, name = '']) => isSecretName(name)).map((match) => match[2]),
    ...captured(/:\/\/[^\s/:@]*:([^\s/]+)@/g),
    ...captured(/:\/\/([^\s/:@]{16,})@/g),
    ...captured(/\b(?:Bearer|Basic) ([^\s"']{8,})/g),
    ...captured(/\$\{\w*(?:TOKEN|SECRET|PASSWORD|KEY):-([^{}]+)\}/g),
    ...(text.match(TOKEN_SHAPES) ?? []),
    ...urlWords.filter(looksRandom),
  ]);
}

export function secretsInArguments(args: string[]): Secret[] {
  return args.flatMap((arg, index) => {
    const flag = args[index - 1] ?? '';
    const followsSecretFlag = /^--?[\w-]+$/.test(flag) && isSecretName(flag) && !arg.startsWith('-');
    const isBareToken = /^\w[\w+=-]*$/.test(arg) && looksRandom(arg);
    return [...certainly(followsSecretFlag || isBareToken ? [arg] : []), ...secretsInText(arg)];
  });
}

/** In `env`, `headers` or answers to inputs. Paths and very short values are not taken for secrets. */
export function secretsInValues(values: Record<string, string | null | undefined>): Secret[] {
  return Object.entries(values).flatMap(([name, value]) => {
    if (!value) return [];
    const inner = secretsInText(value);
    if (isSecretName(name)) return [...certainly([value, value.replace(/^(Bearer|Basic|token) /i, '')]), ...inner];
    const isHarmless = value.length < 6 || PATH.test(value) || HARMLESS_NAMES.test(name);
    return isHarmless ? inner : [{ value, certain: looksRandom(value) && !value.includes('/') }, ...inner];
  });
}

/** Servers inherit Runsheet's environment, so they can echo what is in it. */
export const inheritedSecrets = (): Secret[] => secretsInValues(process.env).filter(({ certain }) => certain);

/** Also finds a secret that was written into JSON or a URL, or spread over lines. */
export function masker(secrets: Secret[]): (text: string) => string {
  const spellings = secrets.flatMap(({ value }) => [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(Buffer.from(value).toString()),
    ...value.split(/\r?\n/).filter((line) => line.length >= 16),
  ]);
  if (spellings.length === 0) return (text) => text;
  const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
  return (text) => text.replace(pattern, MASK);
}

// The forms in which secrets are usually written. Masking and the check for git both use them.
import { isSecretName } from './names.ts';

interface Shape {
  /** What a message calls it. */
  kind: string;
  /** The environment variable that usually holds it. */
  variable: string;
  pattern: RegExp;
}

const shape = (kind: string, variable: string, pattern: RegExp): Shape => ({ kind, variable, pattern });

/** The first that fits names the token. No pattern may have a capturing group. */
const SHAPES = [
  shape('a GitHub token', 'GITHUB_TOKEN', /gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{22,}/),
  shape('a GitLab token', 'GITLAB_TOKEN', /gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w{2}\.\w+)?/),
  shape('an Anthropic key', 'ANTHROPIC_API_KEY', /sk-ant-[\w-]{20,}/),
  shape('an OpenAI key', 'OPENAI_API_KEY', /sk-(?:proj|svcacct|admin)-[\w-]{20,}/),
  shape('an API key', 'API_KEY', /sk-(?:[a-z\d]{1,8}-){0,2}[A-Za-z\d]{20}[\w-]*/),
  shape('a Stripe key', 'STRIPE_API_KEY', /[sr]k_(?:live|test)_[A-Za-z\d]{16,}|whsec_[A-Za-z\d]{24,}/),
  shape('a Slack token', 'SLACK_TOKEN', /(?:xox[a-z]|xapp)-\d[A-Za-z\d-]{14,}/),
  shape('a Slack webhook', 'SLACK_WEBHOOK_URL', /https:\/\/hooks\.slack\.com\/[a-z]+\/T\w+\/[\w/]{20,}/),
  shape('a Discord webhook', 'DISCORD_WEBHOOK_URL', /https:\/\/discord(?:app)?\.com\/api\/webhooks\/\d+\/[\w-]{30,}/),
  shape('an AWS access key', 'AWS_ACCESS_KEY_ID', /(?:AKIA|ASIA)[A-Z\d]{16}\b/),
  shape('a Google key', 'GOOGLE_API_KEY', /AIza[\w-]{30,}|GOCSPX-[\w-]{24,}|ya29\.[\w.-]{30,}/),
  shape('an npm token', 'NPM_TOKEN', /npm_[A-Za-z\d]{30,}/),
  shape('a PyPI token', 'PYPI_TOKEN', /pypi-AgE[\w-]{40,}/),
  shape('a Hugging Face token', 'HF_TOKEN', /hf_[A-Za-z\d]{30,}/),
  shape('a Supabase key', 'SUPABASE_ACCESS_TOKEN', /sbp_\w{30,}|sb_secret_[\w-]{20,}/),
  shape('a Notion token', 'NOTION_TOKEN', /(?:ntn|secret)_[A-Za-z\d]{40,}/),
  shape('a Linear key', 'LINEAR_API_KEY', /lin_(?:api|oauth)_\w{30,}/),
  shape('a SendGrid key', 'SENDGRID_API_KEY', /SG\.[\w-]{16,64}\.[\w-]{30,}/),
  shape('a Shopify token', 'SHOPIFY_TOKEN', /shp(?:at|ca|pa|ss)_[A-Za-z\d]{32,}/),
  shape('an Atlassian token', 'ATLASSIAN_API_TOKEN', /ATATT3[\w=-]{40,}/),
  shape('a Sentry token', 'SENTRY_AUTH_TOKEN', /sntry[su]_[\w+/=]{40,}/),
  shape('a Docker token', 'DOCKER_TOKEN', /dckr_(?:pat|oat)_[\w-]{24,}/),
  shape('a Figma token', 'FIGMA_TOKEN', /figd_[\w-]{30,}/),
  shape('a Vault token', 'VAULT_TOKEN', /hv[sbr]\.[\w-]{24,}/),
  shape('a 1Password token', 'OP_SERVICE_ACCOUNT_TOKEN', /ops_ey[\w+/=]{60,}/),
  shape('an API key', 'API_KEY', /(?:gsk_|xai-|pplx-|r8_|do[por]_v1_|dapi|vc[piark]_|gl(?:sa|c)_)[A-Za-z\d]{30}\w*/),
  shape('a JSON web token', 'AUTH_TOKEN', /(?<![-_])eyJ[\w-]{10,}\.eyJ[\w-]{5,}\.[\w-]{10,}/),
  shape(
    'a private key',
    'PRIVATE_KEY',
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[\w+/=\s\\:,]|-(?!-)){40,20000}(?:-----END [A-Z ]+-----)?/,
  ),
];

// A token starts a word. In JSON or a URL, an escape such as \n or %20 may come right before it.
const ANY_SHAPE = new RegExp(
  `(?:(?<![A-Za-z\\d])|(?<=\\\\[nrt]|%[\\dA-F]{2}))(?:${SHAPES.map(({ pattern }) => `(${pattern.source})`).join('|')})`,
  'g',
);

export interface Token extends Omit<Shape, 'pattern'> {
  value: string;
}

export function tokensIn(text: string): Token[] {
  // Few texts have a token, and `matchAll` takes longer to copy this large pattern than to search a short text.
  if (text.search(ANY_SHAPE) < 0) return [];
  return [...text.matchAll(ANY_SHAPE)].flatMap(([value, ...groups]) => {
    // `ANY_SHAPE` has one group for each shape, in the same order.
    const found = SHAPES[groups.findIndex(Boolean)];
    return found ? [{ value, kind: found.kind, variable: found.variable }] : [];
  });
}

/** Only prefixes that start nothing but tokens. Dots after one are included, because they mark it as a sample. */
const TOKEN_START =
  /\b(?:gh[pousr]_|github_pat_|glpat-|sk-ant-(?:\w{5,7}-)?|sk-proj-|[sr]k_live_|xox[a-z]-[\d-]*|AIza|npm_|hf_|ntn_|sbp_|lin_api_)([A-Za-z\d]{8,})[\w-]*(?:\.\.\.|…)?/g;

/** Tokens that are too short for their shape. An autosave sees one while it is being typed. */
export function unfinishedTokensIn(text: string): Token[] {
  if (text.search(TOKEN_START) < 0) return [];
  // A real token mixes digits and both cases after its prefix. One with `123` or `abc` there is taken for a sample.
  const hasRandomPart = ([, part = '']: RegExpMatchArray): boolean =>
    [/\d/, /[a-z]/, /[A-Z]/].every((characters) => characters.test(part)) && !/123|abc/i.test(part);
  return [...text.matchAll(TOKEN_START)]
    .filter(hasRandomPart)
    .map(([value]) => ({ value, kind: 'the start of a token', variable: 'AUTH_TOKEN' }));
}

/** A word that may be a token in base64. Words of more than 8000 characters are taken for pictures or other files. */
const BASE64_WORD = /(?<![\w+/-])[\w+/-]{26,8000}(?![\w+/-])={0,2}/g;

function decodeBase64(word: string): string {
  const digits = word.replaceAll('=', '').replaceAll('-', '+').replaceAll('_', '/');
  // A single digit after the last group of four is not valid, and `atob` would throw.
  return atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
}

/** The words in base64 that hold a token, as `search` finds it. */
export function encodedTokensIn(text: string, search: (decoded: string) => Token[]): Token[] {
  return (text.match(BASE64_WORD) ?? []).flatMap((word) => {
    const [token] = search(decodeBase64(word));
    return token ? [{ ...token, value: word, kind: `${token.kind} in base64` }] : [];
  });
}

interface Login {
  user: string;
  password: string;
  /** The two as they are written, with what separates them. */
  whole: string;
}

const LOGINS = [
  // postgres://app:PASSWORD@db
  /:\/\/(([^\s/:@]*):([^\s/]+))@/g,
  // root:PASSWORD@tcp(db)/app and root:PASSWORD@/app
  /(?<![^\s="'`])(([\w.-]+):(?!\/\/)(\S{1,200}?))@(?:(?:tcp6?|unix)?\(|\/)/g,
  // root:PASSWORD@db:3306/app, but not a package such as github:owner/name@main
  /(?<![^\s="'`])(?!npm:|jsr:|mailto:)(([\w.-]+):([^\s/:@]{1,200}))@(?!sha256:)[\w.-]+(?::\d|\/)/g,
  // jdbc:oracle:thin:app/PASSWORD@db
  /:thin:((\w+)\/([^\s@]{1,200}))@/g,
  // curl -u app:PASSWORD
  /\bcurl\b[^\n|;]{0,300}? (?:-u|--user)[ =]["']?(([\w.@-]+):([^\s"']+))/g,
  // mysql -u app -pPASSWORD
  /\b(?:mysql\w{0,5}|mariadb)\b[^\n|;]{0,300}? -p["']?(()([^\s"'`]+))/g,
];

export function loginsIn(text: string): Login[] {
  if (!/@|curl|mysql|mariadb/.test(text)) return [];
  const matches = LOGINS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return matches.map(([, whole = '', user = '', password = '']) => ({ whole, user, password }));
}

const SEPARATORS = [
  // NAME=value and name = "value"
  /[ \t]{0,20}=[ \t]{0,20}/,
  // name: value, "name": "value" and **Name:** value
  /(?:\\?["']|\*\*)?:(?:\*\*)?[ \t]{0,20}/,
  // <name>value</name>
  />(?=[^<\s]{1,200}<\/)/,
];
const ASSIGNED_NAME = String.raw`(?<![\w-])([\w-]+)(?:${SEPARATORS.map(({ source }) => source).join('|')})`;
const FLAG_NAME = /(?<![^\s"'`(])(--?[\w-]+) +(?!-)/.source;
/** All that comes before a named value. */
const NAME = new RegExp(`${ASSIGNED_NAME}|${FLAG_NAME}`, 'g');
const VALUE = /\\?["'`]?(?:(?:Bearer|Basic|token) )?([^\s"'`&;|]+)/y;
/** What follows the colon in a variable such as `{{inputs.api_token:number}}`. */
const VARIABLE_TYPE = /^(?:string|number|boolean|list|object)\??\}\}/;

/** Each value that the text gives a name which suggests a secret. */
export function secretAssignmentsIn(text: string): { name: string; value: string }[] {
  const found: { name: string; value: string }[] = [];
  let endOfLastValue = 0;
  for (const match of text.matchAll(NAME)) {
    const [beforeValue, assignedName, flagName] = match;
    const name = assignedName ?? flagName ?? '';
    // In `password=my_token=x`, the name `my_token` is part of a value that was already found.
    const isInsideLastValue = match.index < endOfLastValue;
    if (isInsideLastValue || !isSecretName(name)) continue;
    // `VALUE` is sticky, so it matches only at this position.
    VALUE.lastIndex = match.index + beforeValue.length;
    const value = VALUE.exec(text)?.[1];
    // A variable such as `{{inputs.api_token:number}}` looks like an assignment, but its type is no value.
    if (value === undefined || VARIABLE_TYPE.test(value)) continue;
    endOfLastValue = VALUE.lastIndex;
    // The backslash of an escaped closing quote, or a closing tag, is not part of the value.
    found.push({ name, value: value.replace(/\\$|<\/.*/, '') });
  }
  return found;
}

/** A long user name with no password is a token, as in `https://TOKEN@github.com`. */
export const urlTokensIn = (text: string): string[] => text.match(/(?<=:\/\/)[^\s/:@]{16,}(?=@)/g) ?? [];

export const bearerTokensIn = (text: string): string[] => text.match(/(?<=\b(?:Bearer|Basic) )[^\s"'`]{8,}/g) ?? [];

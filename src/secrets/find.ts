// Finds secrets in text that goes to git or to other people. A finding blocks the user, so it needs more evidence
// than masking does.

import { finderOf } from './finder.ts';
import { isPath, looksLikeSetting, looksRandom } from './harmless.ts';
import { COMMON_WORDS, isSecretName, PASSWORD_NAME, toVariableName } from './names.ts';
import {
  bearerTokensIn,
  encodedTokensIn,
  loginsIn,
  secretAssignmentsIn,
  type Token,
  tokensIn,
  unfinishedTokensIn,
  urlTokensIn,
} from './shapes.ts';
import { spellingsIn } from './spellings.ts';

export type FoundSecret = Token;

/** What a workflow's file holds in place of a secret. It is valid in a name, a key and any text. */
export const WITHHELD_PREFIX = 'runsheet-withheld-';
export const WITHHELD_MARK = /runsheet-withheld-[\da-f]{12}/g;

const SAMPLE = /x{5}|0{8}|\.\.\.|…|••|\*\*|example|placeholder|redacted|changeme|dummy|your[-_]|[-_]here$/i;
const VARIABLE = /^[$%<[{]|\$[{(]|\{\{/;
/** A call, an index, a member such as `config.oauth2Token`, or the name of a constant. */
const CODE = /^[\w.]+[([<]|^[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+$|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/;
const TECHNICAL_TERM = /^(?:base64|sha-?\d{1,3}|oauth2|aes-?\d{3}|rsa-?\d{4}|argon2|pbkdf2|ed25519)[a-z_-]*$/i;
const IN_A_SENTENCE = /\b(password|passphrase|token|secret|api key) is:? ["'`]?([^\s"'`-]+)(?=$|[\s"'`])/gi;
/** Names that sound secret, but often belong to a harmless value, such as `pageToken`. */
const VAGUE_NAME = /signature|(?:page|next|cursor|continuation|sync|public|idempotency).?(?:token|key)$/i;
/** Names that are too general to mark a secret, unless the value is long. */
const GENERAL_NAME = /^-*(?:key|pass|auth|sig)$/i;
/** What documentation writes in place of a password, as in `user:mypassword@host` or `user:DB_PASS@host`. */
const SAMPLE_PASSWORD = /^(?:my|db)?_?(?:pass|passwd|password|pwd|token)$|^[A-Z_]+$/;
/** What an author writes about a password, as in "the password from step 2". */
const DESCRIPTION = /^(?:the|your) .*\b(?:password|passphrase|secret)\b/i;
const MIN_SECRET_LENGTH = 6;
const MIN_LOGIN_PASSWORD_LENGTH = 4;
/** A longer text is a document, not a passphrase. */
const MAX_PASSPHRASE_LENGTH = 10_000;
/** A quick test that spares most texts the slower search for names. */
const MAY_NAME_SECRET = /token|secret|p(?:ass|w|at\b)|credential|key|auth|cookie|sig|dsn|jwt|bearer/i;

/** Whether a value is a sample, a variable, a mask or a default password. */
export const isPlaceholder = (value: string): boolean =>
  SAMPLE.test(value) || VARIABLE.test(value) || COMMON_WORDS.test(value) || value.includes(WITHHELD_PREFIX);

const hasLetterAndDigit = (value: string): boolean => /\d/.test(value) && /[a-z]/i.test(value);

/** Whether a value is unlikely to occur in a text by chance. */
export const isDistinctive = (value: string): boolean =>
  value.length >= 8 || (value.length >= MIN_SECRET_LENGTH && hasLetterAndDigit(value));

/** Whether a value looks like a key or a password: it is random, or it mixes letters and digits and is nothing harmless. */
function looksLikeCredential(value: string): boolean {
  const isLongAsciiWord = /^[!-~]{8,}$/.test(value);
  if (!isLongAsciiWord || isPlaceholder(value) || isPath(value) || value.includes('://')) return false;
  const mayBeCallOrIndex = /[([]/.test(value);
  // Code with a long name in it can look random too, so a value with a bracket must pass the stricter test below.
  if (looksRandom(value) && !mayBeCallOrIndex) return true;
  return hasLetterAndDigit(value) && !CODE.test(value) && !TECHNICAL_TERM.test(value) && !looksLikeSetting(value);
}

/** Whether both the name and the value suggest a secret. */
function isNamedSecret(name: string, value: string): boolean {
  if (!isSecretName(name) || !looksLikeCredential(value)) return false;
  // A name such as `key` says little, so the value must have a long run of letters and digits.
  if (GENERAL_NAME.test(name)) return /[A-Za-z\d]{24}/.test(value);
  // A name such as `pageToken` only sounds secret.
  return !VAGUE_NAME.test(name);
}

const namedSecret = (name: string, value: string): FoundSecret => ({
  value,
  kind: `the value of ${name}`,
  variable: toVariableName(name),
});

const accessToken = (value: string): FoundSecret => ({ value, kind: 'an access token', variable: 'AUTH_TOKEN' });

const isRandomCredential = (value: string): boolean => looksRandom(value) && !isPlaceholder(value);

/** The punctuation of a sentence is not part of a value. */
const withoutPunctuation = (value: string): string => value.replace(/[.,:)\]}]{1,5}$/, '');

/** The credentials that follow `Bearer`, `Basic`, or a name that suggests a secret. */
function namedSecretsIn(text: string): FoundSecret[] {
  // This quick test spares most texts the slower search. Its pattern covers `Bearer`, but not `Basic`.
  if (!MAY_NAME_SECRET.test(text) && !text.includes('Basic ')) return [];
  const afterScheme = bearerTokensIn(text).map(withoutPunctuation).filter(looksLikeCredential).map(accessToken);
  const inSentences = Array.from(text.matchAll(IN_A_SENTENCE), ([, name = '', value = '']) => ({ name, value }));
  // Each name is judged in the form of a variable, so that `api key` and `--api-key` are both `API_KEY`.
  const afterName = [...secretAssignmentsIn(text), ...inSentences]
    .map(({ name, value }) => namedSecret(name, withoutPunctuation(value)))
    .filter(({ variable, value }) => isNamedSecret(variable, value));
  return [...afterScheme, ...afterName];
}

/** The passwords of logins such as `user:password@host`, except those that are very short or look like samples. */
function passwordsIn(text: string): FoundSecret[] {
  return loginsIn(text)
    .filter(({ user, password }) => {
      // A password that repeats the user's name, as in `app:app@db`, counts as a sample too.
      const isSample = password === user || isPlaceholder(password) || SAMPLE_PASSWORD.test(password);
      return password.length >= MIN_LOGIN_PASSWORD_LENGTH && !isSample;
    })
    .map(({ password }) => ({ value: password, kind: 'a password', variable: 'PASSWORD' }));
}

/** Whether a field's whole value is a secret. In a field that is named like a password, even plain words count. */
function isSecretField(name: string, value: string): boolean {
  const withoutScheme = value.replace(/^(?:Bearer|Basic|token) /, '');
  if (isNamedSecret(name, withoutScheme)) return true;
  if (!PASSWORD_NAME.test(name)) return false;
  if (value.trim().length < MIN_SECRET_LENGTH || value.length > MAX_PASSPHRASE_LENGTH) return false;
  return !isPlaceholder(value) && !isPath(value) && !CODE.test(value) && !DESCRIPTION.test(value);
}

interface SearchOptions {
  /** Values that are known to be secret, such as those of the user's configs. */
  known?: readonly string[];
  /** The name of the field whose value the text is. */
  field?: string;
}

/**
 * The tokens of a known shape, except samples. Only the start is tested, since a long key may hold `xxxxx` by chance.
 */
const finishedTokensIn = (text: string): FoundSecret[] =>
  tokensIn(text).filter(({ value }) => !SAMPLE.test(value.slice(0, 80)));

function knownSecretsIn(text: string, known: readonly string[]): FoundSecret[] {
  // The marks of withheld secrets are removed first, or a known password such as "withheld" would be found in them.
  const unmarked = text.replace(WITHHELD_MARK, '\0');
  const kind = 'a secret that is stored on this computer';
  return spellingsIn(unmarked, known).map((value) => ({ value, kind, variable: 'SECRET' }));
}

/** The secrets in a file that is not text. Its bytes could pass for a name or a login by chance, so those do not count. */
export function findSecretsInBytes(bytes: Uint8Array, known: readonly string[]): FoundSecret[] {
  const text = new TextDecoder().decode(bytes);
  return [...finishedTokensIn(text), ...knownSecretsIn(text, known)];
}

/** The secrets in a text. One that lies only inside a longer one is not listed. */
export function findSecrets(text: string, { known = [], field }: SearchOptions = {}): FoundSecret[] {
  if (text.length < MIN_SECRET_LENGTH) return [];
  const found = [
    ...finishedTokensIn(text),
    // `finishedTokensIn` leaves out samples by itself, but this search does not.
    ...unfinishedTokensIn(text).filter(({ value }) => !SAMPLE.test(value)),
    ...encodedTokensIn(text, finishedTokensIn),
    ...passwordsIn(text),
    ...urlTokensIn(text).filter(isRandomCredential).map(accessToken),
    ...namedSecretsIn(text),
  ];
  // The whole text is taken for a secret only if no part of it has been recognised as one.
  if (found.length === 0 && field && isSecretField(field, text)) found.push(namedSecret(field, text));
  found.push(...knownSecretsIn(text, known));
  return outermostSecrets(text, found);
}

/** Maps each value to the first secret in the list that has it. */
export function firstByValue(secrets: FoundSecret[]): Map<string, FoundSecret> {
  const byValue = new Map<string, FoundSecret>();
  for (const secret of secrets) {
    if (!byValue.has(secret.value)) byValue.set(secret.value, secret);
  }
  return byValue;
}

/** Lists each of the secrets once, in the order of the text, except those that occur only inside a longer one. */
function outermostSecrets(text: string, found: FoundSecret[]): FoundSecret[] {
  if (found.length < 2) return found;
  const byValue = firstByValue(found);
  // The finder prefers the longest value, so a value that occurs only inside a longer one is not matched.
  const outermost = new Set(finderOf(byValue.keys()).matchesIn(text));
  return [...outermost].flatMap((value) => byValue.get(value) ?? []);
}

/** A short hash that identifies a value. At 32 bits (FNV-1a), it is too short to give a token away. */
export function fingerprintOf(value: string): string {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(value)) hash = Math.imul(hash ^ byte, 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}

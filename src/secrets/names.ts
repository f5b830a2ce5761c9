import { isPath } from './harmless.ts';

const SECRET_WORDS = /token|secret|passw|passphrase|credential|api.?key|authorization|cookie|signature/i;
const SECRET_PARTS = /(^|[^a-z])(key|pass|pwd?|pat|auth|sig|dsn|jwt|bearer)$/i;
const ABOUT_A_SECRET =
  /(file|path|dir|url|uri|endpoint|type|mode|limit|tokens|^notSecrets|(issue|project|space|sort|cache|partition|object).?key)$/i;

/** A value with such a name may be plain words. */
export const PASSWORD_NAME = /(?:passw(?:or)?d|passphrase|secret)$/i;

/** Default passwords and the like. Masking one everywhere would hide ordinary words, and so reveal the password. */
export const COMMON_WORDS =
  /^(true|false|none|null|bearer|basic|postgres|mysql|redis|mongo|neo4j|root|admin|user|guest|test|demo|local|default|example|password|secret)$/i;

export function isSecretName(name: string): boolean {
  const inWords = name.replace(/([a-z])([A-Z])/g, '$1_$2');
  return (SECRET_WORDS.test(name) || SECRET_PARTS.test(inWords)) && !ABOUT_A_SECRET.test(name);
}

/**
 * Whether the name marks this value as a secret. `PWD` with a path as its value is the working folder, not a password.
 */
export const isSecretPair = (name: string, value: string): boolean =>
  isSecretName(name) && !(/pwd$/i.test(name) && isPath(value));

/**
 * Any text as the name of an environment variable: `apiKey` and `api-key` become `API_KEY`. A name cannot start with a
 * digit, so `2fa` becomes `_2FA`. Text with no ASCII letter or digit becomes `SECRET`.
 */
export function toVariableName(text: string): string {
  const words = text.replace(/([a-z])([A-Z])/g, '$1_$2').match(/[A-Za-z\d]+/g) ?? ['SECRET'];
  return words
    .join('_')
    .toUpperCase()
    .replace(/^(?=\d)/, '_');
}

// An idle `runsheet hook` loads this file, so it imports nothing.

// Agent Skills allow 64 characters. The rest is room for a number that distinguishes equal names.
const MAX_LENGTH = 58;
/** The room for a hyphen and the result of `shortHash`. */
const HASH_SUFFIX_LENGTH = 8;
/** Claude Code reserves the skill folder `synced`, and Windows reserves the other names. */
const RESERVED = /^(?:synced|con|prn|aux|nul|com\d|lpt\d)$/;
const COMBINING_ACCENTS = /[\u0300-\u036f]/g;
/** Anything but ASCII, white space, and punctuation such as dashes and quotes, which may become hyphens. */
const CHARACTER_THAT_IS_LOST = /[^ -~\s\u2010-\u2027]/;

const withoutAccents = (text: string): string => text.normalize('NFKD').replace(COMBINING_ACCENTS, '');

/** FNV-1a. It only has to keep names apart, the same way on every machine. */
function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(36);
}

/**
 * A name for a skill, a command or an agent: `a-z0-9` and single hyphens. If the slug is empty, must be cut, or has lost
 * characters such as Chinese ones, a hash of the name keeps it distinct.
 */
export function slugOf(name: string, fallback = 'workflow', maxLength = MAX_LENGTH): string {
  const plain = withoutAccents(name).toLowerCase();
  const slug = plain.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
  // Windows and Claude Code reserve some file names, so `con` becomes `con-workflow`.
  if (RESERVED.test(slug)) return `${slug}-${fallback}`;
  const losesCharacters = CHARACTER_THAT_IS_LOST.test(plain);
  if (slug && slug.length <= maxLength && !losesCharacters) return slug;
  const stem = (slug || fallback).slice(0, maxLength - HASH_SUFFIX_LENGTH).replace(/-$/, '');
  // An accented letter can be encoded in two ways, and both must give the same hash.
  return `${stem}-${shortHash(name.normalize())}`;
}

// An idle `runsheet hook` loads this file, so it imports nothing.

// Agent Skills allow 64 characters. The rest is room for a number that distinguishes equal names.
const MAX_LENGTH = 58;
/** The room for a hyphen and the result of `shortHash`. */
const HASH_SUFFIX_LENGTH = 8;
const RESERVED = /^(?:synced|con|prn|aux|nul|com\d|lpt\d)$/;

/** FNV-1a. It only has to keep names apart, the same way on every machine. */
function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** A name for a skill, a command or an agent: `a-z0-9` and single hyphens. If characters are lost, a hash keeps it distinct. */
export function slugOf(name: string, fallback = 'workflow', maxLength = MAX_LENGTH): string {
  const plain = name
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  const slug = plain.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
  if (RESERVED.test(slug)) return `${slug}-${fallback}`;
  // Spaces, dashes and other punctuation may become hyphens. Any other character outside ASCII would be lost.
  const losesCharacters = /[^ -~\s\u2010-\u2027]/.test(plain);
  if (slug && slug.length <= maxLength && !losesCharacters) return slug;
  const stem = (slug || fallback).slice(0, maxLength - HASH_SUFFIX_LENGTH).replace(/-$/, '');
  return `${stem}-${shortHash(name.normalize())}`;
}

import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { MAX_FILE_BYTES } from '../workflow/limits.ts';
import { placeOf, refusal, SPLIT_WORKFLOW, TOO_LARGE } from './refusal.ts';

/** Decodes UTF-8, or UTF-16 with a byte-order mark. Any other encoding is refused rather than guessed. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    // Decoding again without `fatal` puts U+FFFD at the first bad byte, which gives the place for the message.
    const shown = new TextDecoder(encoding).decode(bytes);
    throw refusal(
      `The text at ${placeOf(shown, shown.indexOf('\uFFFD'))} is not ${encoding.toUpperCase()}. If the file is in another encoding, such as Windows-1252 or UTF-16 with no byte-order mark, save it as UTF-8.`,
    );
  }
  if (!text.includes('\0')) return text;
  throw refusal(
    'The file holds NUL characters, so it is binary, UTF-32, or UTF-16 with no byte-order mark. Save it as UTF-8.',
  );
}

/** Returns the text of a file's bytes or of pasted text. Throws if it is over the size limit. */
export function textOf(source: Uint8Array | string): string {
  if (isTooLarge(source)) throw refusal(`${TOO_LARGE} ${SPLIT_WORKFLOW}`);
  return (typeof source === 'string' ? source : decodeText(source)).replace(/^\uFEFF+/, '');
}

function isTooLarge(source: Uint8Array | string): boolean {
  if (source.length > MAX_FILE_BYTES) return true;
  // One UTF-16 unit takes at most three bytes of UTF-8.
  if (typeof source !== 'string' || source.length * 3 <= MAX_FILE_BYTES) return false;
  return new TextEncoder().encode(source).length > MAX_FILE_BYTES;
}

/**
 * Reads a file by its path relative to the entry file's folder, such as `references/a.md` or `../../agents/b.md`.
 */
export type ReadFile = (path: string) => Uint8Array | string | undefined;

/** Returns undefined for bytes that are not text. */
export function textIn(bytes: Uint8Array): string | undefined {
  try {
    return decodeText(bytes);
  } catch {
    return undefined;
  }
}

import { MAX_FILE_BYTES } from '../workflow/limits.ts';
import { placeOf, refusal, TOO_LARGE, wrongFile } from './refusal.ts';
import type { Log } from './report.ts';

const SIGNATURES = [
  ['PK\x03\x04', 'a ZIP archive or an Office document'],
  ['\x1f\x8b', 'a gzip archive'],
  ['%PDF', 'a PDF document'],
  ['\x89PNG', 'a PNG image'],
  ['\xff\xd8\xff', 'a JPEG image'],
  ['{\\rtf', 'a rich-text (RTF) document'],
] as const;

/** The text of a file, in whichever encoding an editor or a shell saved it. */
export function decode(source: Uint8Array | string, log: Log): string {
  if (isTooLarge(source)) throw refusal(TOO_LARGE);
  const text = typeof source === 'string' ? source : decodeBytes(source, log);
  return text.replace(/^\uFEFF+/, '');
}

function isTooLarge(source: Uint8Array | string): boolean {
  if (source.length > MAX_FILE_BYTES) return true;
  // One UTF-16 unit takes at most three bytes of UTF-8.
  if (typeof source !== 'string' || source.length * 3 <= MAX_FILE_BYTES) return false;
  return new TextEncoder().encode(source).length > MAX_FILE_BYTES;
}

function decodeBytes(bytes: Uint8Array, log: Log): string {
  const head = String.fromCharCode(...bytes.subarray(0, 8));
  const signature = SIGNATURES.find(([start]) => head.startsWith(start));
  if (signature) throw wrongFile(signature[1]);
  if (/^(\xff\xfe\0\0|\0\0\xfe\xff|[^\0]\0{3}[^\0]\0{3}|\0{3}[^\0]\0{3})/.test(head)) {
    throw refusal('The file is in UTF-32. Save it as UTF-8.');
  }
  // JSON starts with ASCII, so UTF-16 shows in the first bytes even without its mark.
  if (/^(\xff\xfe|[^\0]\0[^\0]\0)/.test(head)) return new TextDecoder('utf-16le').decode(bytes);
  if (/^(\xfe\xff|\0[^\0]\0[^\0])/.test(head)) return new TextDecoder('utf-16be').decode(bytes);
  if (head.includes('\0')) throw wrongFile('a binary file');
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return decodeLegacy(bytes, log);
  }
}

/** Only Western text is guessed at: there an accented letter stands among ASCII, and nothing is valid UTF-8. */
function decodeLegacy(bytes: Uint8Array, log: Log): string {
  // Streaming holds back a character that a truncated file cuts in two, so that the parser reports the truncation.
  const asUtf8 = new TextDecoder().decode(bytes, { stream: true });
  const firstBad = asUtf8.indexOf('\uFFFD');
  if (firstBad < 0) return asUtf8;
  if (bytes.includes(0)) throw wrongFile('a binary file');
  const place = placeOf(asUtf8, firstBad);
  if (/[\u0080-\uFFFC]|\uFFFD(?:[@-~]?\uFFFD){3}/.test(asUtf8)) {
    throw refusal(`The text at ${place} is not UTF-8. Open the file in its own encoding and save it as UTF-8.`);
  }
  log.note('ENCODING_GUESSED', `The file is not UTF-8 and was read as Windows-1252. Check the text at ${place}.`);
  // Without `stream`, some Node releases decode this as Latin-1 and lose the curly quotes.
  return new TextDecoder('windows-1252').decode(bytes, { stream: true });
}

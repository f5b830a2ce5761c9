// If a JSON text has more keys than the value that it parses to, a key is repeated.
import { MAX_NESTING } from '../workflow/limits.ts';
import { placeOf, refusal, TOO_DEEP } from './refusal.ts';

/** Counts the keys of JSON text, and refuses nesting past the limit before any parser has to descend into it. */
export function countKeysInText(text: string): number {
  let depth = 0;
  let keys = 0;
  for (let at = 0; at < text.length; at++) {
    switch (text[at]) {
      case '"':
        at = endOfString(text, at);
        break;
      case '/':
        at = endOfComment(text, at);
        break;
      case ':':
        keys++;
        break;
      case '[':
      case '{':
        depth++;
        if (depth > MAX_NESTING) throw refusal(`${TOO_DEEP}, at ${placeOf(text, at)}. Flatten that value.`);
        break;
      case ']':
      case '}':
        depth--;
    }
  }
  return keys;
}

/** The offset of the closing quote. A quote after an odd number of backslashes is escaped. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** The offset of the comment's last character, or `start` if the slash there begins no comment. */
function endOfComment(text: string, start: number): number {
  const kind = text[start + 1];
  if (kind !== '/' && kind !== '*') return start;
  const end = kind === '/' ? /[\r\n]/g : /\*\//g;
  end.lastIndex = start + 2;
  return end.test(text) ? end.lastIndex - 1 : text.length;
}

/** Counts the keys of all the objects in a parsed value. */
export function countKeysInValue(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const isList = Array.isArray(value);
  const items = isList ? value : Object.values(value);
  let count = isList ? 0 : items.length;
  for (const item of items) count += countKeysInValue(item);
  return count;
}

import { MAX_NESTING } from '../workflow/limits.ts';
import { placeOf, refusal, TOO_DEEP } from './refusal.ts';

const [QUOTE, BACKSLASH, COLON, SLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Array.from(
  '"\\:/[]{}',
  (character) => character.charCodeAt(0),
);

/** Counts the keys of JSON text, and refuses nesting past the limit before any parser has to descend into it. */
export function surveyKeys(text: string): number {
  let [depth, keys] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 32) continue;
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COLON) keys++;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === SLASH) at = endOfComment(text, at);
    else if ((code === OPEN_LIST || code === OPEN_OBJECT) && ++depth > MAX_NESTING) {
      throw refusal(`${TOO_DEEP}, at ${placeOf(text, at)}. Flatten that value.`);
    }
  }
  return keys;
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(end - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

function endOfComment(text: string, start: number): number {
  const kind = text[start + 1];
  if (kind !== '/' && kind !== '*') return start;
  const end = kind === '/' ? /[\r\n]/g : /\*\//g;
  end.lastIndex = start + 2;
  return end.test(text) ? end.lastIndex - 1 : text.length;
}

export function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const items = Array.isArray(value) ? value : Object.values(value);
  let count = items === value ? 0 : items.length;
  for (const item of items) if (typeof item === 'object') count += countKeys(item);
  return count;
}

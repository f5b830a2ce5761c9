import { type ParseErrorCode, printParseErrorCode, visit } from 'jsonc-parser';
import { MAX_NESTING } from '../workflow/limits.ts';
import { roundingIn, wouldRound } from '../workflow/numbers.ts';
import { excerpt } from '../workflow/values.ts';
import { placeOf, refusal, refuseForeignText, TOO_DEEP } from './refusal.ts';
import { type Log, type NotedCode, quoted } from './report.ts';

export const STARTS_AS_JSON = /^\s*(?:[{["]|\/[/*])/;

/** JSON as people save and paste it: with comments, trailing commas or a markdown fence. */
export function parseJson(source: string, log: Log): unknown {
  if (!source.trim()) throw refusal('The file is empty. Restore it from git or a backup, or choose another.');
  const text = STARTS_AS_JSON.test(source) ? source : fencedPart(source);
  const keys = countKeysInText(text);
  try {
    const value: unknown = JSON.parse(text);
    // JSON.parse silently drops repeated keys and rounds long numbers. The slower parser below reports both.
    if (countKeys(value) === keys && roundingIn(text) === undefined) return value;
  } catch {
    refuseMergeMarkers(text);
  }
  // Text copied from a web page is often indented with no-break spaces.
  return parseLeniently(text.replace(/^[ \t\u00A0\u3000]+/gm, blanked), log);
}

export function refuseMergeMarkers(text: string): void {
  const marker = /^(?:<{7,}|>{7,})(?: |$)|^<{2,6} |^={7}$/m.exec(text);
  if (!marker) return;
  throw refusal(
    `The file has git merge conflict markers, the first at ${placeOf(text, marker.index)}. Choose between the sides in the editor, or resolve the conflict by hand.`,
  );
}

/**
 * Finds the workflow in a code fence. The text before it becomes spaces, so that errors keep their line numbers.
 */
export function fencedWorkflow(source: string): string | undefined {
  const opening = /^[ \t]*(?:`{3,}|~{3,})(?:[ \t]*json\w*)?\s{0,200}(?=[{/])/gim;
  // A JSON string cannot hold a line break, so a fence at the start of a line is never inside one.
  const closing = /^[ \t]*(?:```|~~~)|(?<=\}) ?```[ \t]*$/gm;
  while (opening.test(source)) {
    const start = opening.lastIndex;
    closing.lastIndex = start;
    const end = closing.exec(source)?.index ?? source.length;
    const block = source.slice(start, end);
    if (block.includes('"nodes"')) return blanked(source.slice(0, start)) + block;
    opening.lastIndex = end + 1;
  }
  return undefined;
}

function fencedPart(source: string): string {
  refuseMergeMarkers(source);
  const fenced = fencedWorkflow(source);
  if (fenced !== undefined) return fenced;
  refuseForeignText(source);
  throw refusal(
    `This is not JSON: at ${placeOf(source, source.search(/\S/))} it starts with ${quoted(source)}. A workflow file starts with "{".`,
  );
}

/** Replaces everything but line breaks with spaces. */
export const blanked = (text: string): string => text.replace(/[^\r\n]+/g, (line) => ' '.repeat(line.length));

// Finding a line takes a pass over the file, so a file full of such faults gets only the first few.
const MAX_PARSER_NOTES = 20;

/** The library finds the faults; `JSON.parse` still builds the value, as only it keeps a `__proto__` key as data. */
function parseLeniently(text: string, log: Log): unknown {
  const edits: { offset: number; length: number; text?: string }[] = [];
  const openObjects: Set<string>[] = [];
  let lastComma: number | undefined;
  let comments = 0;
  let notes = 0;
  const note = (code: NotedCode, offset: number, message: string): void => {
    if (notes++ < MAX_PARSER_NOTES) log.note(code, `At ${placeOf(text, offset)}: ${message}`);
  };
  const onValue = (): void => {
    lastComma = undefined;
  };
  const onEnd = (): void => {
    if (lastComma !== undefined) edits.push({ offset: lastComma, length: 1 });
    onValue();
  };
  visit(
    text,
    {
      onArrayBegin: onValue,
      onArrayEnd: onEnd,
      onObjectBegin() {
        openObjects.push(new Set());
        onValue();
      },
      onObjectEnd() {
        openObjects.pop();
        onEnd();
      },
      onObjectProperty(key, offset) {
        const keys = openObjects.at(-1);
        if (keys?.has(key)) note('KEY_REPEATED', offset, `${quoted(key)} is set twice. The later value is used.`);
        keys?.add(key);
      },
      onLiteralValue(value, offset, length) {
        onValue();
        const written = typeof value === 'number' ? text.slice(offset, offset + length) : '';
        if (!wouldRound(written)) return;
        edits.push({ offset, length, text: `"${written}"` });
        note('NUMBER_ROUNDED', offset, `${excerpt(written, 60)} would be rounded as a number, so it is kept as text.`);
      },
      onSeparator(character, offset) {
        if (character === ',') lastComma = offset;
      },
      onComment(offset, length) {
        comments++;
        edits.push({ offset, length });
      },
      onError(code, offset, length) {
        refuseForeignText(text);
        throw refusal(describeError(text, code, offset, length));
      },
    },
    { allowTrailingComma: true },
  );
  if (comments > 0) log.note('COMMENTS_IGNORED', 'The file has comments, which a save does not keep. Use note steps.');
  let clean = '';
  let from = 0;
  for (const { offset, length, text: replacement = '' } of edits.sort((a, b) => a.offset - b.offset)) {
    clean += text.slice(from, offset) + replacement;
    from = offset + length;
  }
  return JSON.parse(clean + text.slice(from));
}

const SYNTAX_ERRORS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: 'a key in double quotes is expected',
  ValueExpected: 'a value is expected',
  ColonExpected: 'a colon is expected',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: '"}" is expected',
  CloseBracketExpected: '"]" is expected',
  EndOfFileExpected: 'more text follows the end of the workflow',
  UnexpectedEndOfString: 'the text has no closing quote on its line (write a line break as \\n)',
  InvalidEscapeCharacter: 'the text has a lone backslash (write it as \\\\)',
  InvalidUnicode: 'the text has a broken \\u escape',
  InvalidCharacter: 'the text has a tab or a control character (write a tab as \\t)',
};

function describeError(text: string, code: ParseErrorCode, offset: number, length: number): string {
  const name = printParseErrorCode(code);
  const end = text.trimEnd().length;
  const reachesEnd = offset >= end || (offset + length >= end && !/[}\]]/.test(text.slice(offset, offset + 1)));
  if (reachesEnd && !isComplete(text, offset)) {
    return `The file is cut short: it ends at ${placeOf(text, end)} before its JSON does. Restore it from git or copy it again in full.`;
  }
  const fault = describeToken(text.slice(offset, offset + length), SYNTAX_ERRORS[name]);
  return `The JSON is broken at ${placeOf(text, offset)}: ${fault}. Correct it there.`;
}

function describeToken(token: string, syntaxError: string | undefined): string {
  if (/^['‘’“”]/.test(token)) return 'JSON needs straight double quotes';
  if (/^\s/.test(token)) return 'a no-break space is used instead of a plain space';
  return syntaxError ?? `${JSON.stringify(excerpt(token, 30) || token.slice(0, 1))} does not belong there`;
}

/** Whether the top-level value had closed before `offset`. */
function isComplete(text: string, offset: number): boolean {
  let complete = true;
  const onError = (): void => {
    complete = false;
  };
  visit(text.slice(0, offset), { onError }, { allowTrailingComma: true });
  return complete;
}

const [QUOTE, BACKSLASH, COLON, SLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Array.from(
  '"\\:/[]{}',
  (character) => character.charCodeAt(0),
);

/** Counts the keys of JSON text, and refuses nesting past the limit before any parser has to descend into it. */
function countKeysInText(text: string): number {
  let depth = 0;
  let keys = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code <= 32) continue;
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === COLON) keys++;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === SLASH) at = endOfComment(text, at);
    else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      depth++;
      if (depth > MAX_NESTING) throw refusal(`${TOO_DEEP}, at ${placeOf(text, at)}. Flatten that value.`);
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

function countKeys(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0;
  const items = Array.isArray(value) ? value : Object.values(value);
  let count = items === value ? 0 : items.length;
  for (const item of items) if (typeof item === 'object') count += countKeys(item);
  return count;
}

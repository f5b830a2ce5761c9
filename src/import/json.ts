import { type JSONVisitor, visit } from 'jsonc-parser';
import { findInexactNumeral, wouldRound } from '../workflow/numbers.ts';
import { excerpt } from '../workflow/values.ts';
import { describeError } from './json-errors.ts';
import { countKeysInText, countKeysInValue } from './json-keys.ts';
import { placeOf, refusal, refuseForeignText } from './refusal.ts';
import { type Log, type NotedCode, quoted } from './report.ts';

export const STARTS_AS_JSON = /^\s*(?:[{["]|\/[/*])/;

/** JSON as people save and paste it: with comments, trailing commas or a markdown fence. */
export function parseJson(source: string, log: Log): unknown {
  if (!source.trim()) throw refusal('The file is empty. Restore it from git or a backup, or choose another.');
  const text = STARTS_AS_JSON.test(source) ? source : fencedPart(source);
  const writtenKeys = countKeysInText(text);
  try {
    const value: unknown = JSON.parse(text);
    // JSON.parse silently drops repeated keys and rounds long numbers. The slower parser below reports both.
    if (countKeysInValue(value) === writtenKeys && findInexactNumeral(text) === undefined) return value;
  } catch {
    // A merge conflict gets a message of its own. Any other error is repaired or described by the parser below.
    refuseMergeMarkers(text);
  }
  // Text copied from a web page is often indented with no-break spaces.
  return parseLeniently(text.replace(/^[ \t\u00A0\u3000]+/gm, blanked), log);
}

/** Git's markers have seven characters, but its `conflict-marker-size` attribute can make them longer or shorter. */
const MERGE_MARKER = /^(?:<{7,}|>{7,})(?: |$)|^<{2,6} |^={7}$/m;

export function refuseMergeMarkers(text: string): void {
  const marker = MERGE_MARKER.exec(text);
  if (!marker) return;
  throw refusal(
    `The file has git merge conflict markers, the first at ${placeOf(text, marker.index)}. Choose between the sides in the editor, or resolve the conflict by hand.`,
  );
}

/**
 * Finds the workflow in a code fence. The text before it becomes spaces, so that errors keep their line numbers.
 */
export function fencedWorkflow(source: string): string | undefined {
  // This matches a fence with `json` or no language, up to the `{` or the comment that its content starts with.
  const opening = /^[ \t]*(?:`{3,}|~{3,})(?:[ \t]*json\w*)?\s{0,200}(?=[{/])/gim;
  // A fence closes at the start of a line, or after a `}` at the end of one. Neither place can be inside a JSON
  // string, which cannot hold a line break.
  const closing = /^[ \t]*(?:```|~~~)|(?<=\}) ?```[ \t]*$/gm;
  while (opening.test(source)) {
    const start = opening.lastIndex;
    closing.lastIndex = start;
    const end = closing.exec(source)?.index ?? source.length;
    const block = source.slice(start, end);
    if (block.includes('"nodes"')) return blanked(source.slice(0, start)) + block;
    // The search continues inside the closing fence, so that it is not taken for an opening one.
    opening.lastIndex = end + 1;
  }
  return undefined;
}

/** The workflow in a text that does not start as JSON. Throws if no code fence holds one. */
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

/** A part of the text to replace. Without a `replacement` it is removed. */
interface JsonEdit {
  offset: number;
  length: number;
  replacement?: string;
}

/** `JSON.parse` builds the value, because jsonc-parser would not keep a `__proto__` key as data. */
function parseLeniently(text: string, log: Log): unknown {
  return JSON.parse(withEdits(text, editsToStrictJson(text, log)));
}

/**
 * Returns the edits that remove comments and trailing commas, and that quote the numbers that would be rounded. It also
 * reports repeated keys, and throws at a syntax error.
 */
function editsToStrictJson(text: string, log: Log): JsonEdit[] {
  const note = limitedNotes(text, log);
  const commas = new TrailingCommas();
  const comments: JsonEdit[] = [];
  const quotedNumbers: JsonEdit[] = [];
  const keysOfOpenObjects: Set<string>[] = [];
  const visitor: JSONVisitor = {
    onSeparator: (character, offset) => commas.seeSeparator(character, offset),
    onArrayBegin: () => commas.seeValue(),
    onArrayEnd: () => commas.seeClosingBracket(),
    onObjectBegin() {
      keysOfOpenObjects.push(new Set());
      commas.seeValue();
    },
    onObjectEnd() {
      keysOfOpenObjects.pop();
      commas.seeClosingBracket();
    },
    onObjectProperty(key, offset) {
      const keys = keysOfOpenObjects.at(-1);
      if (keys?.has(key)) note('KEY_REPEATED', offset, `${quoted(key)} is set twice. The later value is used.`);
      keys?.add(key);
    },
    onLiteralValue(value, offset, length) {
      commas.seeValue();
      if (typeof value !== 'number') return;
      const written = text.slice(offset, offset + length);
      if (!wouldRound(written)) return;
      quotedNumbers.push({ offset, length, replacement: `"${written}"` });
      note('NUMBER_ROUNDED', offset, `${excerpt(written, 60)} would be rounded as a number, so it is kept as text.`);
    },
    onComment: (offset, length) => comments.push({ offset, length }),
    onError(code, offset, length) {
      refuseForeignText(text);
      throw refusal(describeError(text, code, offset, length));
    },
  };
  visit(text, visitor, { allowTrailingComma: true });
  if (comments.length > 0) {
    log.note('COMMENTS_IGNORED', 'The file has comments, which a save does not keep. Use note steps.');
  }
  return [...comments, ...commas.removals, ...quotedNumbers];
}

/** Returns a function that logs a note with its place in the text, up to `MAX_PARSER_NOTES` times. */
function limitedNotes(text: string, log: Log): (code: NotedCode, offset: number, message: string) => void {
  let count = 0;
  return (code, offset, message) => {
    if (count++ < MAX_PARSER_NOTES) log.note(code, `At ${placeOf(text, offset)}: ${message}`);
  };
}

/** Finds each comma that is followed by a closing bracket instead of a value. */
class TrailingCommas {
  readonly removals: JsonEdit[] = [];
  /** The offset of the last comma, until a value or a closing bracket follows it. */
  #pending: number | undefined;

  seeSeparator(character: string, offset: number): void {
    if (character === ',') this.#pending = offset;
  }

  seeValue(): void {
    this.#pending = undefined;
  }

  seeClosingBracket(): void {
    if (this.#pending !== undefined) this.removals.push({ offset: this.#pending, length: 1 });
    this.#pending = undefined;
  }
}

function withEdits(text: string, edits: JsonEdit[]): string {
  let result = '';
  let copiedUpTo = 0;
  for (const { offset, length, replacement = '' } of edits.toSorted((a, b) => a.offset - b.offset)) {
    result += text.slice(copiedUpTo, offset) + replacement;
    copiedUpTo = offset + length;
  }
  return result + text.slice(copiedUpTo);
}

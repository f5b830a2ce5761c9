// Collects what a command prints, within a limit on memory.
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { truncationNote } from '../engine/results.ts';

/** How many characters of each stream are kept. The end is kept, because a test run prints its summary there. */
export const MAX_OUTPUT = 200_000;
/** How many characters a log keeps from its start, and from its end. */
const MAX_LOG_HALF = 5_000_000;
/**
 * A word that a cut has split may be half of a secret, which would not be masked. So the word at a cut is dropped too,
 * up to this many characters.
 */
const MAX_SPLIT_WORD = 2000;

function withoutFirstWord(text: string): string {
  return text.slice(0, MAX_SPLIT_WORD).replace(/^\S+/, '') + text.slice(MAX_SPLIT_WORD);
}

function withoutLastWord(text: string): string {
  return text.slice(0, -MAX_SPLIT_WORD) + text.slice(-MAX_SPLIT_WORD).replace(/\S+$/, '');
}

/** Appends a chunk to a text of which only the end is kept. Cutting only at twice the limit keeps the time linear. */
function appendToEnd(end: string, chunk: string, limit: number): string {
  const kept = end.length > 2 * limit ? end.slice(-limit) : end;
  return kept + chunk;
}

interface CommandLog {
  add(chunk: string): void;
  text(): string;
}

/** Collects both streams of a command. Past the limit, it drops the middle. */
export function createLog(): CommandLog {
  let start = '';
  let end = '';
  let length = 0;
  return {
    add(chunk) {
      length += chunk.length;
      if (start.length < MAX_LOG_HALF) start += chunk;
      else end = appendToEnd(end, chunk, MAX_LOG_HALF);
    },
    text() {
      const lengthAfterStart = length - start.length;
      if (lengthAfterStart <= MAX_LOG_HALF) return stripVTControlCharacters(start + end);
      const keptStart = withoutLastWord(start);
      const keptEnd = withoutFirstWord(end.slice(-MAX_LOG_HALF));
      const cut = (length - keptStart.length - keptEnd.length).toLocaleString('en');
      return stripVTControlCharacters(`${keptStart}\n(${cut} characters are cut.)\n${keptEnd}`);
    },
  };
}

/** Starts to collect a stream, and returns a function that gives the end of what it has printed. */
export function captureEnd(stream: Readable): () => string {
  let text = '';
  let length = 0;
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    length += chunk.length;
    text = appendToEnd(text, chunk, MAX_OUTPUT);
  });
  return () => {
    if (length <= MAX_OUTPUT) return stripVTControlCharacters(text);
    // The space or line break after the dropped word goes too.
    const kept = withoutFirstWord(text.slice(-MAX_OUTPUT)).replace(/^\s/, '');
    return truncationNote(length - kept.length) + stripVTControlCharacters(kept);
  };
}

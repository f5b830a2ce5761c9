// Collects what a command prints, within a limit on memory.
import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { truncationNote } from '../engine/results.ts';

/** How many characters of each stream are kept. The end is kept, because a test run prints its summary there. */
export const MAX_OUTPUT = 200_000;
/** How many characters a log keeps from its start, and from its end. */
const MAX_LOG_HALF = 5_000_000;

/** Appends a chunk to a text of which only the end is kept. Cutting only at twice the limit keeps the time linear. */
function appendToEnd(end: string, chunk: string, limit: number): string {
  const kept = end.length > 2 * limit ? end.slice(-limit) : end;
  return kept + chunk;
}

export interface Log {
  add(chunk: string): void;
  text(): string;
}

/** Collects both streams of a command. Past the limit, it drops the middle. */
export function createLog(): Log {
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
      if (length - start.length <= MAX_LOG_HALF) return stripVTControlCharacters(start + end);
      // The words on both sides of the cut are dropped too, up to 2000 characters of each. A word that the cut has
      // split may be half of a secret, which would not be masked.
      const keptStart = start.slice(0, -2000) + start.slice(-2000).replace(/\S+$/, '');
      const keptEnd = end.slice(-MAX_LOG_HALF).replace(/^\S{0,2000}/, '');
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
    // The first word is dropped too, because half of a secret would not be masked.
    const kept = text.slice(-MAX_OUTPUT).replace(/^\S{0,2000}\s?/, '');
    return truncationNote(length - kept.length) + stripVTControlCharacters(kept);
  };
}

// Searches a text for many values at once. Short values share one regular expression, and long ones stay out of it.
import { escapeRegExp } from './escape-reg-exp.ts';
import { occurrencesOf } from './occurrences.ts';

/** A longer text makes a regular expression slow to compile and to run, and V8 refuses a much longer one. */
export const MAX_LENGTH_IN_PATTERN = 2000;
const MATCHES_NOTHING = /(?!)/g;

export const fitsInPattern = (text: string): boolean => text.length <= MAX_LENGTH_IN_PATTERN;

export const longestFirst = (texts: Iterable<string>): string[] =>
  [...new Set(texts)].sort((a, b) => b.length - a.length);

export interface Finder {
  /** The matches, in the order of the text. */
  matchesIn(text: string): string[];
  replaceIn(text: string, replace: (match: string, index: number) => string): string;
}

/** A part of the searched text. It is either one of the long texts, or what lies between them. */
interface Piece {
  text: string;
  /** Its index in the searched text. */
  start: number;
  isLongText: boolean;
}

/** Cuts a piece before and after each occurrence of `longText`. */
function cutAround(longText: string, piece: Piece): Piece[] {
  if (piece.isLongText) return [piece];
  const pieces: Piece[] = [];
  let end = 0;
  for (const index of occurrencesOf(longText, piece.text)) {
    pieces.push({ text: piece.text.slice(end, index), start: piece.start + end, isLongText: false });
    pieces.push({ text: longText, start: piece.start + index, isLongText: true });
    end = index + longText.length;
  }
  pieces.push({ text: piece.text.slice(end), start: piece.start + end, isLongText: false });
  return pieces;
}

/** Finds the `longTexts` exactly, and prefers the longest. Between them, it finds the first of the `patterns` that fits. */
export function createFinder({ longTexts, patterns }: { longTexts: string[]; patterns: string[] }): Finder {
  const sortedLongTexts = longestFirst(longTexts);
  const pattern = patterns.length > 0 ? new RegExp(patterns.join('|'), 'g') : MATCHES_NOTHING;

  function piecesOf(text: string): Piece[] {
    let pieces: Piece[] = [{ text, start: 0, isLongText: false }];
    for (const longText of sortedLongTexts) pieces = pieces.flatMap((piece) => cutAround(longText, piece));
    return pieces;
  }

  return {
    matchesIn(text) {
      return piecesOf(text).flatMap((piece) => (piece.isLongText ? piece.text : (piece.text.match(pattern) ?? [])));
    },
    replaceIn(text, replace) {
      const replaced = piecesOf(text).map((piece) => {
        if (piece.isLongText) return replace(piece.text, piece.start);
        return piece.text.replace(pattern, (match, index: number) => replace(match, piece.start + index));
      });
      return replaced.join('');
    },
  };
}

/** Finds any of the texts, and prefers the longest. `patternFor` gives the pattern for each text that fits in one. */
export function finderOf(texts: Iterable<string>, patternFor: (text: string) => string = escapeRegExp): Finder {
  const sorted = longestFirst(texts);
  return createFinder({
    longTexts: sorted.filter((text) => !fitsInPattern(text)),
    patterns: sorted.filter(fitsInPattern).map(patternFor),
  });
}

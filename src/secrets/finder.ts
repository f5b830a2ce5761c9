// Searches a text for many values at once. A regular expression holds the short ones, and only the start of each long one.
import { escapeRegExp } from './escape-reg-exp.ts';
import { linearIndexOf } from './linear-index-of.ts';

/** A longer text makes a regular expression slow to compile and to run, and V8 refuses a much longer one. */
const MAX_LENGTH_IN_PATTERN = 2000;
/** Only this much of a long text goes into a regular expression, to find the places where the whole may be. */
const START_LENGTH = 50;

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

/** Matches the first of the patterns that fits. With no patterns, it matches nothing. */
const anyOf = (patterns: string[]): RegExp => new RegExp(patterns.length > 0 ? patterns.join('|') : '(?!)', 'g');

/** Returns a test for whether a long text is at an index of `text`. Call it with rising indexes. */
function occurrenceTest(text: string): (longText: string, index: number) => boolean {
  // Remembering where each one occurs next avoids a new search at every near match before that place.
  const nextIndexes = new Map<string, number>();
  return (longText, index) => {
    let next = nextIndexes.get(longText) ?? -1;
    if (next < index) {
      next = linearIndexOf(longText, text, index) ?? Infinity;
      nextIndexes.set(longText, next);
    }
    return next === index;
  };
}

/** Returns a function that cuts a text before and after each of the long texts in it, and prefers the longest. */
function cutterAround(longTexts: string[]): (text: string) => Piece[] {
  const textsByStart = new Map<string, string[]>();
  for (const longText of longestFirst(longTexts)) {
    const start = longText.slice(0, START_LENGTH);
    textsByStart.set(start, [...(textsByStart.get(start) ?? []), longText]);
  }
  const anyStart = anyOf([...textsByStart.keys()].map(escapeRegExp));

  return (text) => {
    const occursAt = occurrenceTest(text);
    const pieces: Piece[] = [];
    let end = 0;
    for (let match = anyStart.exec(text); match; match = anyStart.exec(text)) {
      const [start] = match;
      const { index } = match;
      const longText = textsByStart.get(start)?.find((candidate) => occursAt(candidate, index));
      if (longText !== undefined) {
        pieces.push({ text: text.slice(end, index), start: end, isLongText: false });
        pieces.push({ text: longText, start: index, isLongText: true });
        end = index + longText.length;
      }
      // After a near match, the real one may begin at the very next character.
      anyStart.lastIndex = Math.max(end, index + 1);
    }
    return [...pieces, { text: text.slice(end), start: end, isLongText: false }];
  };
}

/** Finds the `longTexts` exactly, and prefers the longest. Between them, it finds the first of the `patterns` that fits. */
export function createFinder({ longTexts, patterns }: { longTexts: string[]; patterns: string[] }): Finder {
  const piecesOf = cutterAround(longTexts);
  const pattern = anyOf(patterns);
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

// Recognises a known value also where it is escaped or encoded.
import { escapeRegExp } from './escape-reg-exp.ts';
import { createFinder, type Finder, fitsInPattern, longestFirst } from './finder.ts';
import { looksLikeSetting } from './harmless.ts';

/** A shorter text is not searched for in base64, as a start or in a name, where it could match by chance. */
const MIN_ENCODED_LENGTH = 8;
const MIN_LINE_LENGTH = 16;
/** This much is enough to recognise a very long key, and keeps the regular expression small. */
const MAX_START_LENGTH = 200;

const bytesOf = (text: string): number[] => [...new TextEncoder().encode(text)];

function hexPattern(code: number, digits: number): string {
  const hex = code.toString(16).padStart(digits, '0');
  return hex.replace(/[a-f]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}

/** Programs differ in which characters they escape, so each character may be written in any of these ways. */
function characterPattern(character: string): string {
  // If a text is percent-encoded twice, each `%` becomes `%25`.
  const percentEncoded = bytesOf(character).map((byte) => `%(?:25)?${hexPattern(byte, 2)}`);
  const utf16Units = character.split('');
  const unicodeEscaped = utf16Units.map((unit) => `\\\\u${hexPattern(unit.charCodeAt(0), 4)}`);
  // This is the character itself, or the letter of its JSON escape, such as `n` for a line break.
  const afterBackslash = JSON.stringify(character).at(-2) ?? '';
  const forms = [
    percentEncoded.join(''),
    unicodeEscaped.join(''),
    `\\\\${escapeRegExp(afterBackslash)}`,
    escapeRegExp(character),
  ];
  // A URL's query may write a space as `+`.
  if (character === ' ') forms.push('\\+');
  return `(?:${forms.join('|')})`;
}

const escapedPattern = (value: string): string => value.replace(/[^A-Za-z\d]/gu, characterPattern);

/** Base64 writes three bytes at a time, so a value has three forms, depending on how many bytes come before it. */
function base64Patterns(value: string): string[] {
  const binary = String.fromCharCode(...bytesOf(value));
  return [0, 1, 2].map((offset) => {
    const bits = (offset + binary.length) * 8;
    const encoded = btoa('\0'.repeat(offset) + binary);
    // A base64 character holds 6 bits. One at either end that shares its bits with a neighbouring byte is cut off.
    const firstOwn = Math.ceil((offset * 8) / 6);
    const endOfOwn = Math.floor(bits / 6);
    const own = encoded.slice(firstOwn, endOfOwn);
    // The URL-safe alphabet and percent-encoding write these two characters differently.
    const pattern = own.replaceAll('+', '(?:[+-]|%2B)').replaceAll('/', '(?:[/_]|%2F)');
    // If the value ends inside a character, that character and the padding are matched too, so that they are hidden.
    return bits % 6 === 0 ? pattern : `${pattern}[\\w+/-]?={0,2}`;
  });
}

/**
 * If the value looks like a key, returns a pattern for any word that begins with its first half. An autosave can write
 * such a part while the key is being typed. The start of a short key is more than half, so as not to match by chance.
 */
function startPatterns(value: string): string[] {
  const isOneLongWord = /^[\w-]{12,}$/.test(value);
  if (!isOneLongWord) return [];
  const startLength = Math.max(MIN_ENCODED_LENGTH, value.length / 2);
  const start = value.slice(0, Math.min(startLength, MAX_START_LENGTH));
  const hasDigitOrMixedCase = /\d|[a-z][A-Z]/.test(start);
  const isKey = hasDigitOrMixedCase && !looksLikeSetting(start);
  return isKey ? [`${escapeRegExp(start)}[\\w-]*`] : [];
}

/** A key that has several lines is often quoted one line at a time. */
const longLinesOf = (value: string): string[] =>
  value.split(/\r?\n/).filter((line) => line.length >= MIN_LINE_LENGTH && !line.startsWith('-----'));

/** The patterns for the ways in which all of a text may be written. A short text gets no base64, which could match by chance. */
function wholeTextPatterns(text: string): string[] {
  if (text.length < MIN_ENCODED_LENGTH) return [escapedPattern(text)];
  return [escapedPattern(text), ...base64Patterns(text)];
}

/** A text that is too long for a pattern is found only as it is, and as JSON writes it between quotes. */
const plainSpellings = (text: string): string[] => [text, JSON.stringify(text).slice(1, -1)];

/**
 * Finds any of the values, or a long line of one: as it is, escaped for JSON, a URL or a shell, in base64, or cut
 * short.
 */
export function finderOfSpellings(values: readonly string[]): Finder {
  // The first pattern that fits wins, so a text must come before any shorter one that it begins with.
  const texts = longestFirst([...values, ...values.flatMap(longLinesOf)]);
  return createFinder({
    longTexts: texts.filter((text) => !fitsInPattern(text)).flatMap(plainSpellings),
    patterns: [...texts.filter(fitsInPattern).flatMap(wholeTextPatterns), ...texts.flatMap(startPatterns)],
  });
}

/**
 * Returns the value as it would appear in a step's name, which is made from the title in lower case with hyphens.
 * Returns nothing for a value that is short or only ordinary words, since a name could contain that by chance.
 */
function spellingsInName(value: string): string[] {
  const isUnusual = value.length >= MIN_ENCODED_LENGTH && /\d|[a-z][A-Z]|[^\w\s-]/.test(value);
  const fitsInTitle = !value.includes('\n');
  if (!isUnusual || !fitsInTitle) return [];
  const words = value.toLowerCase().match(/[\p{L}\p{M}\p{N}_-]+/gu) ?? [];
  const name = words.join('-');
  return name.length >= MIN_ENCODED_LENGTH ? [name] : [];
}

/** Caches the finder for each list of values, because one search tests thousands of texts against the same list. */
const finders = new WeakMap<readonly string[], Finder>();

/** Each different way in which the text writes one of the values, including the form that it has in a step's name. */
export function spellingsIn(text: string, values: readonly string[]): string[] {
  if (values.length === 0) return [];
  const finder = finders.get(values) ?? finderOfSpellings([...values, ...values.flatMap(spellingsInName)]);
  finders.set(values, finder);
  return [...new Set(finder.matchesIn(text))];
}

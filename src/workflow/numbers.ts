// JSON can contain numbers that JavaScript rounds, such as the id 1234567890123456789. We never round one
// silently.
import { excerpt } from './values.ts';

const NUMERAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
/** A quick test. Only a numeral of 16 characters or more, or with a three-digit exponent, can be rounded. */
const MAY_ROUND = /\d[\d.]{15}|\de[-+]?\d{3}/i;
const SAFE_DIGITS = 14;
const MAX_FRACTION_DIGITS = 17;

/** A numeral's digits without its point, its exponent, and the zeros at both ends. */
function significantDigitsOf(numeral: string): string {
  const digits = numeral.replace(/e.*|\./gi, '');
  return /[1-9](?:\d*[1-9])?/.exec(digits)?.[0] ?? '';
}

/** Parses a number. Returns undefined if `text` is not one, or if JavaScript would round it. */
export function exactNumber(text: string): number | undefined {
  const number = Number(text);
  if (!NUMERAL.test(text) || !Number.isFinite(number)) return undefined;
  const digits = significantDigitsOf(text);
  if (significantDigitsOf(String(number)) === digits) return number;
  // Some programs print 0.1 as 0.10000000000000001. Both texts mean the same number, so the longer one is accepted too.
  // That does not apply to an integer, which may be an id, or to more digits than it takes to identify any number.
  const mayBeLongerSpelling = !Number.isInteger(number) && digits.length <= MAX_FRACTION_DIGITS;
  const isLongerSpelling = mayBeLongerSpelling && significantDigitsOf(number.toPrecision(digits.length)) === digits;
  return isLongerSpelling ? number : undefined;
}

export const wouldRound = (text: string): boolean => NUMERAL.test(text) && exactNumber(text) === undefined;

export const tooManyDigitsMessage = (numeral: string): string =>
  `${excerpt(numeral, 60)} has more digits than a JavaScript number can hold, and would be rounded.`;

/** Finds the first number in an already parsed value that looks as if it was rounded. */
export function findRoundedNumber(value: unknown): number | undefined {
  if (typeof value === 'object' && value !== null) return Object.values(value).map(findRoundedNumber).find(Boolean);
  const isUnsafe = typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (!isUnsafe) return undefined;
  // A large number with few significant digits, such as 1e21, was most likely written that way, and not rounded.
  const hasLostDigits = !Number.isFinite(value) || significantDigitsOf(String(value)).length > SAFE_DIGITS;
  return hasLostDigits ? value : undefined;
}

/** Replaces each number in JSON text that parsing would round. Digits inside a string are left alone. */
function replaceRounding(json: string, replace: (numeral: string) => string): string {
  if (!MAY_ROUND.test(json)) return json;
  let isInString = false;
  // A token is an escape, a quote or a number. Matching escapes keeps `\"` from ending a string.
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    return !isInString && wouldRound(token) ? replace(token) : token;
  });
}

/** The first number in JSON text that parsing would round. */
export function findInexactNumeral(json: string): string | undefined {
  let first: string | undefined;
  // This only searches, so the text that `replaceRounding` returns is not used.
  replaceRounding(json, (numeral) => {
    first ??= numeral;
    return '';
  });
  return first;
}

/** JSON text with quotes around each number that parsing would round. */
export const keepingDigits = (json: string): string => replaceRounding(json, (numeral) => `"${numeral}"`);

export const parseKeepingDigits = (json: string): unknown => JSON.parse(keepingDigits(json));

/** Japanese and Chinese use no spaces, so a change of script also ends a word: `UIを実装` holds `ui`. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー`;
const WORD = new RegExp(String.raw`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+`, 'gu');
const CONTRACTION = /(?:\b[a-z]{1,7}n['’]t|(?<=\p{L})['’](?:s|d|m|ll|re|ve))(?![\p{L}\p{N}])/gu;

const STOP_WORDS = new Set(
  `a about an and any are as at be been but by can could do does for from has have i if in into is it its me my of on
  onto or our please should so some than that the their them then there these they this those to us via was we were
  when which while will with would you your`.split(/\s+/),
);

/** Lower-cased, and split on everything but letters and digits. */
export function wordsOf(text: string): string[] {
  return text.normalize('NFKC').toLowerCase().replace(CONTRACTION, '').match(WORD) ?? [];
}

export const keywordsOf = (words: string[]): string[] => [...new Set(words)].filter((word) => !STOP_WORDS.has(word));

/**
 * The possible English plurals of a word, such as policies, indexes or indices, and patches. Some are not real words.
 */
function pluralsOf(word: string): string[] {
  if (/[^aeiou]y$/.test(word)) return [`${word.slice(0, -1)}ies`, `${word}s`];
  if (/[ei]x$/.test(word)) return [`${word}es`, `${word.slice(0, -2)}ices`];
  if (/(?:[sxz]|[cs]h)$/.test(word)) return [`${word}es`];
  return word.endsWith('o') ? [`${word}s`, `${word}es`] : [`${word}s`];
}

/**
 * The index of a trigger's first match in `words`, or -1. Its words must be adjacent, each whole or as its plural.
 */
export function findTrigger(words: string[], trigger: string): number {
  const formsOfEachWord = wordsOf(trigger).map((word) => [word, ...pluralsOf(word)]);
  if (formsOfEachWord.length === 0) return -1;
  const matchesAt = (start: number): boolean =>
    formsOfEachWord.every((forms, offset) => forms.includes(words[start + offset] ?? ''));
  return words.findIndex((_, start) => matchesAt(start));
}

export const matchedTriggers = (words: string[], triggers: string[]): string[] =>
  triggers.filter((trigger) => findTrigger(words, trigger) >= 0);

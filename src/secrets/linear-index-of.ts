// The Knuth-Morris-Pratt search. `indexOf` and regular expressions start again after each near match, so they take
// quadratic time on a long text that repeats one word.

/** How much of `wanted` is matched after one more character, if `matched` characters were matched before it. */
function matchedAfter(character: number, matched: number, wanted: string, fallbacks: Uint32Array): number {
  let length = matched;
  while (length > 0 && wanted.charCodeAt(length) !== character) length = fallbacks[length] ?? 0;
  return wanted.charCodeAt(length) === character ? length + 1 : 0;
}

/** For each length of a partial match, the length of the longest shorter match that ends at the same place. */
function fallbacksOf(wanted: string): Uint32Array {
  const fallbacks = new Uint32Array(wanted.length + 1);
  let matched = 0;
  for (let index = 1; index < wanted.length; index++) {
    matched = matchedAfter(wanted.charCodeAt(index), matched, wanted, fallbacks);
    fallbacks[index + 1] = matched;
  }
  return fallbacks;
}

/** The index of the first occurrence of `wanted` in the text at or after `from`. Undefined if there is none. */
export function linearIndexOf(wanted: string, text: string, from: number): number | undefined {
  if (from + wanted.length > text.length) return undefined;
  const fallbacks = fallbacksOf(wanted);
  let matched = 0;
  for (let index = from; index < text.length; index++) {
    matched = matchedAfter(text.charCodeAt(index), matched, wanted, fallbacks);
    if (matched === wanted.length) return index + 1 - wanted.length;
  }
  return undefined;
}

// An idle `runsheet hook` loads this, so it imports no code.

/** Whether the text is the pattern, with any text in place of each `wildcard`. */
export function fitsWildcards(pattern: string, wildcard: string, text: string): boolean {
  const [prefix = '', ...middleParts] = pattern.split(wildcard);
  const suffix = middleParts.pop();
  if (suffix === undefined) return text === prefix;
  if (!text.startsWith(prefix)) return false;
  let matchedUpTo = prefix.length;
  for (const part of middleParts) {
    const start = text.indexOf(part, matchedUpTo);
    if (start < 0) return false;
    matchedUpTo = start + part.length;
  }
  return text.slice(matchedUpTo).endsWith(suffix);
}

/** Stands in a pattern for any text, such as a value that Runsheet does not know. */
export const GAP = '\0';

/** Whether the text is the pattern, with any text in place of each `GAP`. */
export function fitsWithGaps(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split(GAP);
  const last = parts.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.slice(position).endsWith(last);
}

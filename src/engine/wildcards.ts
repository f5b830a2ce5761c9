import { fitsWildcards } from '../workflow/wildcards.ts';

/** Stands in a pattern for any text, such as a value that Runsheet does not know. */
export const GAP = '\0';

/** Whether the text is the pattern, with any text in place of each `GAP`. */
export function fitsWithGaps(pattern: string, text: string): boolean {
  return fitsWildcards(pattern, GAP, text);
}

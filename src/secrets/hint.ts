// This is a separate file, so that the catalogue of problems does not pull the search into the editor's first load.

/** The start of a secret, by which its owner can find it. It shows at most six characters, and at most a quarter. */
export const hintOf = (value: string): string => `${value.slice(0, Math.min(6, Math.floor(value.length / 4)))}…`;

/** A hint for each value. Values that start alike are numbered, so that a diff still shows that one replaced another. */
export function distinctHints(values: string[]): Map<string, string> {
  const hints = new Map<string, string>();
  const usesByHint = new Map<string, number>();
  for (const value of new Set(values)) {
    const hint = hintOf(value);
    const uses = (usesByHint.get(hint) ?? 0) + 1;
    usesByHint.set(hint, uses);
    hints.set(value, uses === 1 ? hint : `${hint}(${uses})`);
  }
  return hints;
}

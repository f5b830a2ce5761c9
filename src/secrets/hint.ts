// This is a separate file, so that the catalogue of problems does not pull the search into the editor's first load.

/** The start of a secret, by which its owner can find it. It shows at most six characters, and at most a quarter. */
export const hintOf = (value: string): string => `${value.slice(0, Math.min(6, Math.floor(value.length / 4)))}…`;

/**
 * A hint for each value. A hint is numbered if another value has it, or if it is already written in one of the `texts`.
 * A diff then still shows that one replaced the other.
 */
export function distinctHints(values: string[], texts: string[] = []): Map<string, string> {
  const writtenHints = texts.filter((text) => text.includes('…')).join('\n');
  const hints = new Map<string, string>();
  const lastNumbers = new Map<string, number>();
  for (const value of new Set(values)) {
    const hint = hintOf(value);
    let number = (lastNumbers.get(hint) ?? 0) + 1;
    while (writtenHints.includes(numbered(hint, number))) number++;
    lastNumbers.set(hint, number);
    hints.set(value, numbered(hint, number));
  }
  return hints;
}

const numbered = (hint: string, number: number): string => (number === 1 ? hint : `${hint}(${number})`);

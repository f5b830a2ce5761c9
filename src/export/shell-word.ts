/** Text as one word of a POSIX shell line. */
export const shellWord = (word: string): string =>
  /^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

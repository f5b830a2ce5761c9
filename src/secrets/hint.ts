// This is a separate file, so that the catalogue of problems does not pull the search into the editor's first load.

/** The start of a secret, by which its owner can find it. It shows at most six characters, and at most a quarter. */
export const hintOf = (value: string): string => `${value.slice(0, Math.min(6, Math.floor(value.length / 4)))}…`;

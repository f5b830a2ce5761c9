// This is a separate file, so that the catalogue of problems does not pull the search into the editor's first load.

/** Enough of a secret for its owner to find it in a text. */
export const hintOf = (value: string): string => `${value.slice(0, Math.min(6, Math.floor(value.length / 4)))}…`;

// The names under which a run stores the values of a for-each. Each function takes the for-each's id.

export const itemListName = (forEachId: string): string => `items-${forEachId}`;

/** The latest result in the current item. It becomes that item's result when the item ends. */
export const lastResultName = (forEachId: string | undefined): string => `last-${forEachId}`;

/** The indexes of the items to repeat. */
export const redoListName = (forEachId: string): string => `redo-${forEachId}`;

/** Each item's result is a value of its own, so that storing one does not rewrite the others. */
export const itemResultName = (forEachId: string, item: number): string => `result-${item}-${forEachId}`;

export const isItemResultName = (name: string): boolean => /^result-\d+-/.test(name);

export const MAX_NODES = 10_000;
export const MAX_FILE_BYTES = 20 * 1024 * 1024;
export const MAX_NESTING = 100;
/** How many workflows may call each other in a row. Each adds to the names of all the steps below it. */
export const MAX_CALL_DEPTH = 20;

export const MAX_NODES = 10_000;
export const MAX_FILE_BYTES = 20 * 1024 * 1024;
export const MAX_NESTING = 100;

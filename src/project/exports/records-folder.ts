// An idle `runsheet hook` needs this path, and has no time to load `records.ts`.
export const RECORDS_FOLDER = '.runsheet/exports';

import { readFileSync } from 'node:fs';
import { decodeText } from '../import/decode.ts';
import { type JsonObject, recordOf } from '../workflow/values.ts';

/** Returns undefined if the file is missing or damaged. */
export function readJson(path: string): unknown {
  try {
    return JSON.parse(decodeText(readFileSync(path)));
  } catch {
    return undefined;
  }
}

/** Reads a file that holds a JSON object. A file that is missing or damaged counts as empty. */
export const readJsonOrEmpty = (path: string): JsonObject => recordOf(readJson(path));

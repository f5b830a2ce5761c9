import { readFileSync } from 'node:fs';
import { decodeText } from '../import/decode.ts';
import { type JsonObject, recordOf } from '../workflow/values.ts';

/** Reads a file that holds a JSON object. A file that is missing or damaged counts as empty. */
export function readJsonOrEmpty(path: string): JsonObject {
  try {
    return recordOf(JSON.parse(decodeText(readFileSync(path))));
  } catch {
    return {};
  }
}

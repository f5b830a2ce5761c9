import { readFileSync } from 'node:fs';
import { decodeText } from '../import/decode.ts';

/** Returns undefined if the file is missing or damaged. */
export function readJson(path: string): unknown {
  try {
    return JSON.parse(decodeText(readFileSync(path)));
  } catch {
    return undefined;
  }
}

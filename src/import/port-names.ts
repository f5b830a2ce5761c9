import { INPUT_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { keyword } from './conform.ts';

const PLAIN_SPELLINGS = new Set(['', 'in', 'out', 'default', INPUT_PORT, OUTPUT_PORT]);

/** Whether `port` is one of the spellings of a step's ordinary input or output. */
export const isPlain = (port: string): boolean => PLAIN_SPELLINGS.has(port) || PLAIN_SPELLINGS.has(keyword(port));

/** The position that a port such as `branch-0` names. */
export function positionOf(port: string): number | undefined {
  const digits = /^ ?branch[-_]?(\d{1,4}) ?$/i.exec(port)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

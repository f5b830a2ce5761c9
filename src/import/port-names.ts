import { INPUT_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { keyword } from './conform.ts';

const INPUT_AND_OUTPUT_NAMES = new Set(['', 'in', 'out', 'default', INPUT_PORT, OUTPUT_PORT]);

/** Whether `port` is one of the spellings of a step's ordinary input or output. */
export const isInputOrOutputName = (port: string): boolean =>
  INPUT_AND_OUTPUT_NAMES.has(port) || INPUT_AND_OUTPUT_NAMES.has(keyword(port));

/** The position that a port such as `branch-0` names. */
export function positionOf(port: string): number | undefined {
  const digits = /^ ?branch[-_]?(\d{1,4}) ?$/i.exec(port)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

import type { VariableOption } from '../store/variables.ts';

/** A variable that is being typed. */
export interface PartialVariable {
  /** With `to`, the range of text that a chosen variable replaces, including the braces. */
  from: number;
  to: number;
  /** The variables that match what has been typed. */
  options: VariableOption[];
  /** There is no variable at all, whatever is typed. */
  hasNoVariables: boolean;
}

const MAX_SCAN_LENGTH = 200;

/** The variable that is being typed at `caret`, if any. */
export function partialVariableAt(
  text: string,
  caret: number,
  variables: () => VariableOption[],
): PartialVariable | undefined {
  const before = text.slice(Math.max(0, caret - MAX_SCAN_LENGTH), caret);
  // `opening` is `{{` and the path up to the caret. `typed` is that path alone.
  const [opening, typed = ''] = /\{\{ ?([^\s{}]*)$/.exec(before) ?? [];
  if (!opening) return undefined;
  // Inside a complete variable, the rest of it is replaced too.
  const after = text.slice(caret, caret + MAX_SCAN_LENGTH);
  const [closing = ''] = /^[^\s{}]* ?\}\}/.exec(after) ?? [];
  const known = variables();
  return {
    from: caret - opening.length,
    to: caret + closing.length,
    options: known.filter(({ path }) => path.toLowerCase().includes(typed.toLowerCase())),
    hasNoVariables: known.length === 0,
  };
}

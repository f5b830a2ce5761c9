import type { VariableOption } from '../store/variables.ts';

/** The range of text that a chosen variable replaces, including the braces. */
export interface OpenVariable {
  from: number;
  to: number;
  options: VariableOption[];
  /** There is no variable at all, whatever is typed. */
  hasNoVariables: boolean;
}

const MAX_SCAN_LENGTH = 200;

/** The variable that is being typed at `caret`, if any. */
export function openVariableAt(
  text: string,
  caret: number,
  variables: () => VariableOption[],
): OpenVariable | undefined {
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

import type { VariableOption } from '../store/variables.ts';

/** The stretch of a text that a chosen variable replaces, braces and all. */
export interface OpenVariable {
  from: number;
  to: number;
  options: VariableOption[];
  /** There is no variable at all, whatever is typed. */
  hasNothingToOffer: boolean;
}

const REACH = 200;

/** The variable that is being typed at `caret`, if any. */
export function openVariableAt(
  text: string,
  caret: number,
  variables: () => VariableOption[],
): OpenVariable | undefined {
  const [opening, typed = ''] = /\{\{ ?([^\s{}]*)$/.exec(text.slice(Math.max(0, caret - REACH), caret)) ?? [];
  if (!opening) return undefined;
  const [closing = ''] = /^[^\s{}]* ?\}\}/.exec(text.slice(caret, caret + REACH)) ?? [];
  const known = variables();
  return {
    from: caret - opening.length,
    to: caret + closing.length,
    options: known.filter(({ path }) => path.toLowerCase().includes(typed.toLowerCase())),
    hasNothingToOffer: known.length === 0,
  };
}

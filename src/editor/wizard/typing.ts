import { useEffect, useState } from 'react';
import { closestName } from '../../workflow/names.ts';
import { findVariables } from '../../workflow/variables.ts';
import type { VariableOption } from '../store/variables.ts';

/** Warns about an undefined variable. It does not block, since the input or step may be added later. */
export function unknownVariable(text: string, variables: () => VariableOption[]): string | undefined {
  const used = findVariables(text).filter(({ scope, afterDollar }) => scope !== 'free' && !afterDollar);
  if (used.length === 0) return undefined;
  const known = variables().map(({ path }) => path);
  const unknown = used.find(({ path }) => !known.includes(path.replace(/(?<=^steps\.[^.]+\.item)\..+/, '')));
  if (!unknown) return undefined;
  const prefix = `${unknown.scope}.`;
  const siblings = known.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const closest = closestName(unknown.path.slice(prefix.length), siblings);
  const advice = closest ? `Did you mean {{${prefix}${closest}}}?` : 'Add it before you export.';
  return `${unknown.raw} names no ${unknown.field ? 'field' : unknown.scope.slice(0, -1)}. ${advice}`;
}

const PAUSE_MS = 300;

/** The value as it was when typing last paused. */
export function useSettledValue<Value>(value: Value): Value {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

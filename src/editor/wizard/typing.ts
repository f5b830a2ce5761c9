import { useEffect, useState } from 'react';
import { closestName } from '../../workflow/names.ts';
import { findVariables } from '../../workflow/variables.ts';
import type { VariableOption } from '../store/variables.ts';

/** A for-each's item may have any field, so `steps.each.item.title` is checked as `steps.each.item`. */
const withoutItemField = (path: string): string => path.replace(/(?<=^steps\.[^.]+\.item)\..+/, '');

/** A warning about the first undefined variable. It is not an error, since the input or step may be added later. */
export function unknownVariable(text: string, variables: () => VariableOption[]): string | undefined {
  // Free variables, such as `{{name}}`, are not checked. Nor is `${{ … }}`, which may be an expression of a CI file.
  const used = findVariables(text).filter(({ scope, afterDollar }) => scope !== 'free' && !afterDollar);
  if (used.length === 0) return undefined;
  const known = variables().map(({ path }) => path);
  const unknown = used.find(({ path }) => !known.includes(withoutItemField(path)));
  if (!unknown) return undefined;
  const prefix = `${unknown.scope}.`;
  const namesInScope = known.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const closest = closestName(unknown.path.slice(prefix.length), namesInScope);
  const advice = closest ? `Did you mean {{${prefix}${closest}}}?` : 'Add it before you export.';
  // The scopes are plurals, such as `inputs` and `steps`.
  const noun = unknown.field ? 'field' : unknown.scope.slice(0, -1);
  return `${unknown.raw} names no ${noun}. ${advice}`;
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

import type { ErrorObject } from 'ajv';
import { checkFields, hasJointRules, type Issue } from './fields.ts';
import type { Schema } from './shapes.ts';
import { schemaErrors } from './validators.ts';

const COMBINATORS = new Set(['anyOf', 'oneOf', 'if', 'not', 'contains', 'const', 'enum', 'unevaluatedProperties']);

function sentence({ params, message = 'is not valid' }: ErrorObject): string {
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  return `${message.charAt(0).toUpperCase()}${message.slice(1).replace('NOT', 'not')}${extra ? ` (${extra})` : ''}.`;
}

const pathOf = ({ instancePath }: ErrorObject): string[] =>
  instancePath
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));

const isWithin = (path: string[], outer: string[]): boolean => outer.every((key, depth) => path[depth] === key);

/** Leaves out what may come right once the variables at these places have their values. */
function certainErrors(errors: ErrorObject[], open: string[][]): ErrorObject[] {
  const undecided = errors
    .filter(({ keyword }) => COMBINATORS.has(keyword))
    .map(pathOf)
    .filter((outer) => open.some((path) => isWithin(path, outer)));
  const unknown = [...open, ...undecided];
  return errors.filter((error) => !unknown.some((outer) => isWithin(pathOf(error), outer)));
}

/**
 * What is wrong with a tool's arguments. Ajv cannot judge a value that holds a variable, and for a union it lists
 * the faults of every branch. So each field is checked against the branch it suits, and Ajv has the last word
 * on the whole wherever it can.
 */
export function checkArguments(root: Schema, values: Schema, allowsVariables = true): Issue[] {
  const open: string[][] = [];
  const issues = checkFields(root, values, allowsVariables, open);
  if (!hasJointRules(root)) return issues;
  const errors = schemaErrors(root, values);
  if (errors?.length === 0 && open.length === 0) return [];
  const [first] = issues.length > 0 ? [] : certainErrors(errors ?? [], open);
  return first ? [{ path: pathOf(first), cause: 'rule', message: sentence(first) }] : issues;
}

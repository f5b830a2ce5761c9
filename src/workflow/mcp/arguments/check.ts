import type { ErrorObject } from 'ajv';
import { capitalized } from '../../values.ts';
import { unescapePointerKey } from '../tools.ts';
import { hasJointRules, type Issue, inspectFields } from './fields.ts';
import type { Schema } from './shapes.ts';
import { schemaErrors } from './validators.ts';

const COMBINATORS = new Set(['anyOf', 'oneOf', 'if', 'not', 'contains', 'const', 'enum', 'unevaluatedProperties']);

/** Turns an Ajv message, such as "must NOT have additional properties", into a sentence. */
function errorSentence({ params, message = 'is not valid' }: ErrorObject): string {
  const forbiddenKey = params.additionalProperty ?? params.unevaluatedProperty;
  const words = capitalized(message.replace('NOT', 'not'));
  return forbiddenKey ? `${words} (${forbiddenKey}).` : `${words}.`;
}

/** Splits the JSON Pointer of an error, such as `/edits/0`, into keys. */
const pathOf = ({ instancePath }: ErrorObject): string[] => instancePath.split('/').slice(1).map(unescapePointerKey);

const isWithin = (path: string[], outer: string[]): boolean => outer.every((key, depth) => path[depth] === key);

/** Leaves out the errors that may disappear once the variables and empty items at `pathsWithoutValue` are filled in. */
function certainErrors(errors: ErrorObject[], pathsWithoutValue: string[][]): ErrorObject[] {
  // A union or a condition around an unknown value may still be met, so no error inside it is certain.
  const undecided = errors
    .filter(({ keyword }) => COMBINATORS.has(keyword))
    .map(pathOf)
    .filter((outer) => pathsWithoutValue.some((path) => isWithin(path, outer)));
  const unknown = [...pathsWithoutValue, ...undecided];
  return errors.filter((error) => !unknown.some((outer) => isWithin(pathOf(error), outer)));
}

/**
 * Checks a tool's arguments. Ajv cannot check a value that contains a variable, and for a union it lists the errors of
 * every branch. So each field is first checked against the branch that it matches. If the schema has rules that span
 * several fields, Ajv then checks the whole. It can clear the fields' issues, or add one if they have none.
 */
export function checkArguments(root: Schema, values: Schema, allowsVariables = true): Issue[] {
  const { issues, pathsWithoutValue } = inspectFields(root, values, { allowsVariables });
  if (!hasJointRules(root)) return issues;
  const errors = schemaErrors(root, values);
  const isSchemaUnusable = errors === undefined;
  if (isSchemaUnusable) return issues;
  const isCertainlyValid = errors.length === 0 && pathsWithoutValue.length === 0;
  if (isCertainlyValid) return [];
  if (issues.length > 0) return issues;
  const [first] = certainErrors(errors, pathsWithoutValue);
  return first ? [{ path: pathOf(first), cause: 'rule', message: errorSentence(first) }] : [];
}

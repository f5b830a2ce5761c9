import { UserError } from '../../errors.ts';
import { findInexactNumeral, tooManyDigitsMessage } from '../../numbers.ts';
import { excerpt, isRecord } from '../../values.ts';
import { fillVariables, type Variable, wholeVariable } from '../../variables.ts';
import { argumentsSchema, memberSchema, type Schema, shapesOf } from './shapes.ts';
import { matchShape, parseJson, TYPE_NOUNS, typeOfValue } from './values.ts';

export const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/**
 * Returns the value if it is allowed. Otherwise tries it parsed from JSON text, or written as JSON text, and returns
 * undefined if that is not allowed either. Throws if parsing would round a number.
 */
function convertIfNeeded({ raw }: Variable, value: unknown, isAllowed: (candidate: unknown) => boolean): unknown {
  if (isAllowed(value)) return value;
  const convertedValue = typeof value === 'string' ? parseJson(value, undefined) : asText(value);
  if (convertedValue === undefined || !isAllowed(convertedValue)) return undefined;
  const roundedNumber = typeof value === 'string' ? findInexactNumeral(value) : undefined;
  if (roundedNumber) {
    throw new UserError(
      'failed',
      `${raw}: ${tooManyDigitsMessage(roundedNumber)} Pass it as text, if the tool takes that.`,
    );
  }
  return convertedValue;
}

/**
 * The value to send for a variable that fills a whole field. Null is never converted. Returns undefined if the field is
 * to be left out, which is when an optional variable is empty and empty text is not allowed there.
 */
function valueForField(variable: Variable, value: unknown, schema: unknown, root: Schema): unknown {
  const { type, raw, optional } = variable;
  function isAllowed(candidate: unknown): boolean {
    if (type) return typeOfValue(candidate) === type;
    return matchShape(shapesOf(schema, root), candidate, root) !== undefined;
  }
  if (value === null) return null;
  if (optional && value === '' && !isAllowed(value)) return undefined;
  const allowedValue = convertIfNeeded(variable, value, isAllowed);
  if (allowedValue !== undefined) return allowedValue;
  // No conversion fits. If the variable declares no type, its value is sent as it is, and the tool can refuse it.
  if (!type) return value;
  const shownValue = excerpt(JSON.stringify(value), 60);
  throw new UserError(
    'failed',
    `${raw} must be ${TYPE_NOUNS[type]}, but is ${shownValue}. Correct it where it is set.`,
  );
}

function duplicateKeyError(key: string): UserError {
  const shown = JSON.stringify(excerpt(key, 60));
  return new UserError('failed', `Two keys of one object are both ${shown}. Give their variables different values.`);
}

/**
 * Fills in the variables to give the arguments that are sent. A variable that fills a whole field is converted to the
 * type that it declares. If it declares none, it keeps its type if the field allows that, and is converted if not.
 * A variable's value is data, and is not searched for further variables.
 */
export function fillArguments(values: Schema, lookup: (variable: Variable) => unknown, root: Schema = {}): Schema {
  const fillText = (text: string): string => fillVariables(text, (variable) => asText(lookup(variable)));

  function fillMembers(members: Schema, schema: Schema): Schema {
    const filled = new Map<string, unknown>();
    for (const [writtenKey, writtenItem] of Object.entries(members)) {
      const key = fillText(writtenKey);
      const item = fill(writtenItem, memberSchema(schema, key));
      // A field is left out if its whole key is an optional variable that has no value.
      const isKeyUnset = key === '' && wholeVariable(writtenKey)?.optional;
      if (item === undefined || isKeyUnset) continue;
      if (filled.has(key)) throw duplicateKeyError(key);
      filled.set(key, item);
    }
    return Object.fromEntries(filled);
  }

  /** Returns undefined for a field or a list item that is to be left out. */
  function fill(value: unknown, schema: unknown): unknown {
    const variable = wholeVariable(value);
    if (variable) return valueForField(variable, lookup(variable), schema, root);
    if (typeof value === 'string') return fillText(value);
    const matchedSchema = matchShape(shapesOf(schema, root), value, root)?.schema ?? {};
    if (isRecord(value)) return fillMembers(value, matchedSchema);
    if (!Array.isArray(value)) return value;
    const items = value.map((item, index) => fill(item, memberSchema(matchedSchema, index)));
    return items.filter((item) => item !== undefined);
  }

  return fillMembers(values, argumentsSchema(root));
}

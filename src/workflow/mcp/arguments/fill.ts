import { UserError } from '../../errors.ts';
import { roundingIn, tooLong } from '../../numbers.ts';
import { excerpt, isRecord } from '../../values.ts';
import { fillVariables, type Variable, wholeVariable } from '../../variables.ts';
import { argumentsSchema, memberSchema, type Schema, shapesOf } from './shapes.ts';
import { matchShape, parseJson, TYPE_NOUNS, typeOfValue } from './values.ts';

export const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/**
 * Returns the value if it is allowed. Otherwise tries it parsed from JSON text, or written as JSON text, and returns
 * undefined if that is not allowed either. Throws if parsing would round a number.
 */
function converted({ raw }: Variable, value: unknown, isAllowed: (candidate: unknown) => boolean): unknown {
  if (isAllowed(value)) return value;
  const other = typeof value === 'string' ? parseJson(value, undefined) : asText(value);
  if (other === undefined || !isAllowed(other)) return undefined;
  const roundedNumber = typeof value === 'string' ? roundingIn(value) : undefined;
  if (roundedNumber) {
    throw new UserError('failed', `${raw}: ${tooLong(roundedNumber)} Pass it as text, if the tool takes that.`);
  }
  return other;
}

/**
 * Fills in the variables to give the arguments that are sent. A variable that fills a whole field is converted to the
 * type that it declares. If it declares none, it keeps its type if the field allows that, and is converted if not.
 * A variable's value is data, and is not searched for further variables.
 */
export function fillArguments(values: Schema, lookup: (variable: Variable) => unknown, root: Schema = {}): Schema {
  /** Returns undefined if the field is to be left out, which is when an optional variable has no value. */
  function fillWhole(variable: Variable, schema: unknown): unknown {
    const { type, raw, optional } = variable;
    const value = lookup(variable);
    function isAllowed(candidate: unknown): boolean {
      if (type) return typeOfValue(candidate) === type;
      return matchShape(shapesOf(schema, root), candidate, root) !== undefined;
    }
    if (value === null) return null;
    if (optional && value === '' && !isAllowed(value)) return undefined;
    const result = converted(variable, value, isAllowed);
    if (result !== undefined) return result;
    // No conversion fits. If the variable declares no type, its value is sent as it is, and the tool can refuse it.
    if (!type) return value;
    const shownValue = excerpt(JSON.stringify(value), 60);
    throw new UserError(
      'failed',
      `${raw} must be ${TYPE_NOUNS[type]}, but is ${shownValue}. Correct it where it is set.`,
    );
  }

  const fillText = (text: string): string => fillVariables(text, (variable) => asText(lookup(variable)));

  function fillMembers(members: Schema, schema: Schema): Schema {
    const filled = new Map<string, unknown>();
    for (const [writtenKey, writtenItem] of Object.entries(members)) {
      const key = fillText(writtenKey);
      const item = fill(writtenItem, memberSchema(schema, key));
      const isKeyUnset = key === '' && wholeVariable(writtenKey)?.optional;
      if (item === undefined || isKeyUnset) continue;
      if (filled.has(key)) {
        const shown = JSON.stringify(excerpt(key, 60));
        throw new UserError(
          'failed',
          `Two keys of one object are both ${shown}. Give their variables different values.`,
        );
      }
      filled.set(key, item);
    }
    return Object.fromEntries(filled);
  }

  function fill(value: unknown, schema: unknown): unknown {
    const whole = wholeVariable(value);
    if (whole) return fillWhole(whole, schema);
    if (typeof value === 'string') return fillText(value);
    const inner = matchShape(shapesOf(schema, root), value, root)?.schema ?? {};
    if (isRecord(value)) return fillMembers(value, inner);
    if (!Array.isArray(value)) return value;
    return value.map((item, index) => fill(item, memberSchema(inner, index))).filter((item) => item !== undefined);
  }

  return fillMembers(values, argumentsSchema(root));
}

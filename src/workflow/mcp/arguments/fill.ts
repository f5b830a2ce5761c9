import { UserError } from '../../errors.ts';
import { roundingIn, tooLong } from '../../numbers.ts';
import { excerpt, isRecord } from '../../values.ts';
import { fillVariables, type Variable, wholeVariable } from '../../variables.ts';
import { argumentsSchema, memberSchema, type Schema, shapesOf } from './shapes.ts';
import { matchShape, parseJson, TYPE_NOUNS, typeOfValue } from './values.ts';

export const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

/** The value, or else what it writes or how it is written: the first of these that `suits`. */
function converted({ raw }: Variable, value: unknown, suits: (candidate: unknown) => boolean): unknown {
  if (suits(value)) return value;
  const other = typeof value === 'string' ? parseJson(value, undefined) : asText(value);
  if (other === undefined || !suits(other)) return undefined;
  const numeral = typeof value === 'string' && roundingIn(value);
  if (numeral) throw new UserError('failed', `${raw}: ${tooLong(numeral)} Pass it as text, if the tool takes that.`);
  return other;
}

/**
 * The arguments as they are sent. A variable that fills a field takes the type that it names, or else one that the
 * field allows, its own first. What a variable holds is data, and is not searched for further variables.
 */
export function fillArguments(values: Schema, lookup: (variable: Variable) => unknown, root: Schema = {}): Schema {
  function fillWhole(variable: Variable, schema: unknown): unknown {
    const { type, raw, optional } = variable;
    const value = lookup(variable);
    const suits = (candidate: unknown): boolean =>
      type ? typeOfValue(candidate) === type : matchShape(shapesOf(schema, root), candidate, root) !== undefined;
    if (value === null) return null;
    if (optional && value === '' && !suits(value)) return undefined;
    const result = converted(variable, value, suits);
    if (result !== undefined) return result;
    if (!type) return value;
    const held = excerpt(JSON.stringify(value), 60);
    throw new UserError('failed', `${raw} must be ${TYPE_NOUNS[type]}, but is ${held}. Correct it where it is set.`);
  }

  function fillMembers(members: Schema, schema: Schema): Schema {
    const entries = Object.entries(members).map(([key, item]) => [key, fill(item, memberSchema(schema, key))]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  }

  function fill(value: unknown, schema: unknown): unknown {
    const whole = wholeVariable(value);
    if (whole) return fillWhole(whole, schema);
    if (typeof value === 'string') return fillVariables(value, (variable) => asText(lookup(variable)));
    const inner = matchShape(shapesOf(schema, root), value, root)?.schema ?? {};
    if (!Array.isArray(value)) return isRecord(value) ? fillMembers(value, inner) : value;
    return value.map((item, index) => fill(item, memberSchema(inner, index))).filter((item) => item !== undefined);
  }

  return fillMembers(values, argumentsSchema(root));
}

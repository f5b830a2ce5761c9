import { isRecord, isSameJson, listOf, recordOf } from '../../values.ts';
import { type Variable, type VariableType, wholeVariable } from '../../variables.ts';
import { memberSchema, propertiesOf, requiredOf, type Schema, type Shape, shapesOf } from './shapes.ts';

export const ownValue = (values: Schema, name: string): unknown =>
  Object.hasOwn(values, name) ? values[name] : undefined;

/** Formats a path for people, such as `edits 1 › newText`. Items count from 1, as in the form. */
export function placeName(path: string[]): string {
  const parts = path.map((key, depth) => {
    if (depth === 0) return key;
    const isIndex = /^\d+$/.test(key);
    return isIndex ? ` ${Number(key) + 1}` : ` › ${key}`;
  });
  return parts.join('');
}

export const TYPE_NOUNS: Record<VariableType, string> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
  list: 'a list',
  object: 'an object',
};

export function typeOfValue(value: unknown): VariableType | undefined {
  if (value === null || value === undefined) return undefined;
  return Array.isArray(value) ? 'list' : (typeof value as VariableType);
}

/** The types of the values that have this shape. The list is empty for null and for any JSON. */
export function typesOfShape({ kind, schema, options }: Shape): VariableType[] {
  if (kind === 'choice') return [...new Set(options.flatMap(({ value }) => typeOfValue(value) ?? []))];
  if (kind === 'json') return schema.type === 'object' ? ['object'] : [];
  if (kind === 'null') return [];
  const types = { text: 'string', number: 'number', array: 'list', object: 'object' } as const;
  return [types[kind]];
}

export const NO_MATCH = 0;
/** The value is an object, but a fixed field shows that it has another shape. */
export const OTHER_OBJECT_MATCH = 0.1;
const ANY_JSON_MATCH = 1;
const TYPE_MATCH = 2;
export const TYPE_AND_CONTENT_MATCH = 3;

/** Scores how well a value matches a shape: 0 if it cannot have that shape, and higher for a closer match. */
export function matchScore(shape: Shape, value: unknown, root: Schema): number {
  const variableType = wholeVariable(value)?.type;
  if (variableType) return variableMatchScore(shape, variableType);
  if (!canHaveShape(value, shape)) return NO_MATCH;
  switch (shape.kind) {
    case 'choice':
      return TYPE_AND_CONTENT_MATCH;
    case 'json':
      return ANY_JSON_MATCH;
    case 'array':
      return arrayMatchScore(shape.schema, listOf(value), root);
    case 'object':
      return objectMatchScore(shape.schema, recordOf(value), root);
    default:
      return TYPE_MATCH;
  }
}

function canHaveShape(value: unknown, { kind, schema, options }: Shape): boolean {
  switch (kind) {
    case 'text':
      return typeof value === 'string';
    case 'number':
      return typeof value === 'number';
    case 'null':
      return value === null;
    case 'choice':
      return options.some((option) => isSameJson(option.value, value));
    case 'array':
      return Array.isArray(value);
    case 'json':
      return schema.type !== 'object' || isRecord(value);
    case 'object':
      return isRecord(value);
  }
}

/** A variable has no value yet, so it is matched by its declared type. */
function variableMatchScore(shape: Shape, type: NonNullable<Variable['type']>): number {
  if (typesOfShape(shape).includes(type)) return TYPE_MATCH;
  const takesAnyJson = shape.kind === 'json' && shape.schema.type !== 'object';
  return takesAnyJson ? ANY_JSON_MATCH : NO_MATCH;
}

/** Only the first item is looked at. */
function arrayMatchScore(schema: Schema, items: unknown[], root: Schema): number {
  const firstItemShapes = shapesOf(memberSchema(schema, 0), root);
  return matchShape(firstItemShapes, items[0], root) ? TYPE_AND_CONTENT_MATCH : TYPE_MATCH;
}

// What each key adds to an object's score. A key with only one allowed value, such as `"type": "circle"`, outweighs all
// else, and missing keys only break ties.
const FIXED_VALUE_POINTS = 100;
const FITTING_KEY_POINTS = 2.5;
const KNOWN_KEY_POINTS = 2;
const MISSING_KEY_PENALTY = 0.01;
const BELOW_ANY_JSON_MATCH = ANY_JSON_MATCH / 2;

/** Scores an object against one schema of a union: higher for each key that the schema knows, lower for missing ones. */
function objectMatchScore(schema: Schema, value: Record<string, unknown>, root: Schema): number {
  const keys = Object.keys(value);
  // If this schema knows none of the object's keys, a schema that takes any JSON should win.
  let score = keys.length === 0 ? TYPE_MATCH : BELOW_ANY_JSON_MATCH;
  const knownKeys = keys.filter((key) => Object.hasOwn(propertiesOf(schema), key));
  for (const name of knownKeys) {
    score += memberMatchScore(shapesOf(memberSchema(schema, name), root), value[name], root);
  }
  const missingKeys = requiredOf(schema).filter((name) => !Object.hasOwn(value, name));
  score -= missingKeys.length * MISSING_KEY_PENALTY;
  // A wrong `"type": "circle"` makes the sum negative, but any object still gets the lowest score that is a match.
  return Math.max(OTHER_OBJECT_MATCH, score);
}

/** What one field, which may have these shapes, adds to its object's score. */
function memberMatchScore(shapes: Shape[], member: unknown, root: Schema): number {
  const fixed = onlyAllowedValue(shapes);
  // A variable has no value yet, so it cannot be compared with the fixed one.
  if (fixed !== undefined && !wholeVariable(member)) {
    return isSameJson(fixed, member) ? FIXED_VALUE_POINTS : -FIXED_VALUE_POINTS;
  }
  // Looking deeper would take exponential time in a recursive union.
  const fits = typeof member !== 'object' && matchShape(shapes, member, root) !== undefined;
  return fits ? FITTING_KEY_POINTS : KNOWN_KEY_POINTS;
}

/** The shape that a value matches best. Returns undefined if it can have none of them. */
export function matchShape(shapes: Shape[], value: unknown, root: Schema): Shape | undefined {
  const scores = shapes.map((shape) => matchScore(shape, value, root));
  const best = Math.max(...scores);
  return best > NO_MATCH ? shapes[scores.indexOf(best)] : undefined;
}

/** The one value that a field allows, if it allows only one. */
export function onlyAllowedValue([shape, ...others]: Shape[]): unknown {
  return others.length === 0 && shape?.options.length === 1 ? shape.options[0]?.value : undefined;
}

export function parseJson(text: string, fallback: unknown): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return fallback;
  }
}

import { isRecord, isSameJson, recordOf } from '../../values.ts';
import { type Variable, type VariableType, wholeVariable } from '../../variables.ts';
import {
  argumentsSchema,
  memberSchema,
  propertiesOf,
  requiredOf,
  type Schema,
  type Shape,
  shapesOf,
} from './shapes.ts';

const MAX_PREFILL_DEPTH = 4;

export const ownValue = (values: Schema, name: string): unknown =>
  Object.hasOwn(values, name) ? values[name] : undefined;

/** Formats a path for people, such as `edits 1 › newText`. Items count from 1, as in the form. */
export function placeName(path: string[]): string {
  const parts = path.map((key, depth) => (depth > 0 && /^\d+$/.test(key) ? ` ${Number(key) + 1}` : ` › ${key}`));
  return parts.join('').slice(' › '.length);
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

const NO_MATCH = 0;
/** The value is an object, but a fixed field shows that it has another shape. */
export const OTHER_OBJECT_MATCH = 0.1;
/** The shape is free JSON, which takes almost any value. */
const LOOSE_MATCH = 1;
const TYPE_MATCH = 2;
/** The content fits as well as the type. */
const CLOSE_MATCH = 3;

/** Scores how well a value matches a shape: 0 if it cannot have that shape, and higher for a closer match. */
export function affinity(shape: Shape, value: unknown, root: Schema): number {
  const variableType = wholeVariable(value)?.type;
  if (variableType) return variableAffinity(shape, variableType);
  switch (shape.kind) {
    case 'text':
      return typeof value === 'string' ? TYPE_MATCH : NO_MATCH;
    case 'number':
      return typeof value === 'number' ? TYPE_MATCH : NO_MATCH;
    case 'null':
      return value === null ? TYPE_MATCH : NO_MATCH;
    case 'choice':
      return shape.options.some((option) => isSameJson(option.value, value)) ? CLOSE_MATCH : NO_MATCH;
    case 'array':
      return Array.isArray(value) ? arrayAffinity(shape.schema, value, root) : NO_MATCH;
    case 'json':
      return shape.schema.type !== 'object' || isRecord(value) ? LOOSE_MATCH : NO_MATCH;
    case 'object':
      return isRecord(value) ? objectAffinity(shape.schema, value, root) : NO_MATCH;
  }
}

/** A variable has no value yet, so it is matched by its declared type. */
function variableAffinity(shape: Shape, type: NonNullable<Variable['type']>): number {
  if (typesOfShape(shape).includes(type)) return TYPE_MATCH;
  const takesAnyJson = shape.kind === 'json' && shape.schema.type !== 'object';
  return takesAnyJson ? LOOSE_MATCH : NO_MATCH;
}

/** Only the first item is looked at. */
function arrayAffinity(schema: Schema, items: unknown[], root: Schema): number {
  const firstItemShapes = shapesOf(memberSchema(schema, 0), root);
  return matchShape(firstItemShapes, items[0], root) ? CLOSE_MATCH : TYPE_MATCH;
}

/**
 * A fixed value that identifies the shape outweighs all else. Known keys add a little, and missing keys break
 * ties.
 */
function objectAffinity(schema: Schema, value: Schema, root: Schema): number {
  const keys = Object.keys(value);
  let score = keys.length === 0 ? 2 : 0.5;
  for (const name of keys.filter((key) => Object.hasOwn(propertiesOf(schema), key))) {
    const member = value[name];
    const shapes = shapesOf(memberSchema(schema, name), root);
    const tag = fixedValue(shapes);
    if (tag !== undefined && !wholeVariable(member)) score += isSameJson(tag, member) ? 100 : -100;
    // Looking deeper would take exponential time in a recursive union.
    else score += typeof member !== 'object' && matchShape(shapes, member, root) ? 2.5 : 2;
  }
  const missing = requiredOf(schema).filter((name) => !Object.hasOwn(value, name));
  return Math.max(OTHER_OBJECT_MATCH, score - missing.length / 100);
}

export function matchShape(shapes: Shape[], value: unknown, root: Schema): Shape | undefined {
  const scores = shapes.map((shape) => affinity(shape, value, root));
  const best = Math.max(...scores);
  return best > 0 ? shapes[scores.indexOf(best)] : undefined;
}

function fixedValue([shape, ...others]: Shape[]): unknown {
  return others.length === 0 && shape?.options.length === 1 ? shape.options[0]?.value : undefined;
}

/** An object with the required fields that have a fixed value or a default. Optional fields stay unset. */
export function prefilled(schema: Schema, root: Schema, depth = 0): Schema {
  const entries = requiredOf(schema).map((name) => [name, startingValue(memberSchema(schema, name), root, depth + 1)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The initial value of a required field or a new item. */
export function startingValue(schema: unknown, root: Schema, depth = 0): unknown {
  const shapes = shapesOf(schema, root);
  const [first] = shapes;
  if (first && 'default' in first.schema && matchShape(shapes, first.schema.default, root)) return first.schema.default;
  if (first?.kind === 'object' && depth <= MAX_PREFILL_DEPTH) return prefilled(first.schema, root, depth);
  return fixedValue(shapes);
}

/**
 * A field's value after the user picks another shape: its `earlier` value in that shape, plus whatever still fits.
 */
export function inShape(shape: Shape, value: unknown, earlier: unknown, root: Schema): unknown {
  if (shape.kind !== 'object') {
    const isShared = shape.kind === 'array' ? affinity(shape, value, root) === 3 : affinity(shape, value, root) > 0;
    return isShared ? value : earlier;
  }
  const shared = Object.entries(recordOf(value)).filter(
    ([name, member]) =>
      Object.hasOwn(propertiesOf(shape.schema), name) &&
      (wholeVariable(member) ?? matchShape(shapesOf(memberSchema(shape.schema, name), root), member, root)),
  );
  return { ...prefilled(shape.schema, root), ...recordOf(earlier), ...Object.fromEntries(shared) };
}

export const startingArguments = (root: Schema): Schema => prefilled(argumentsSchema(root), root);

export function parseJson(text: string, fallback: unknown): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return fallback;
  }
}

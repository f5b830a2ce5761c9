import { isRecord } from '../../values.ts';
import { fillVariables, wholeVariable } from '../../variables.ts';
import {
  argumentsSchema,
  isSameJson,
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

/** How well a value suits a shape: 0 if it cannot be of that shape, and more for a closer match. */
export function affinity(shape: Shape, value: unknown, root: Schema): number {
  switch (shape.kind) {
    case 'text':
      return typeof value === 'string' ? 2 : 0;
    case 'number':
      return typeof value === 'number' ? 2 : 0;
    case 'null':
      return value === null ? 2 : 0;
    case 'choice':
      return shape.options.some((option) => isSameJson(option.value, value)) ? 3 : 0;
    case 'array':
      if (!Array.isArray(value)) return 0;
      return matchShape(shapesOf(memberSchema(shape.schema, 0), root), value[0], root) ? 3 : 2;
    case 'json':
      return shape.schema.type !== 'object' || isRecord(value) ? 1 : 0;
    case 'object':
      return isRecord(value) ? objectAffinity(shape.schema, value, root) : 0;
  }
}

function objectAffinity(schema: Schema, value: Schema, root: Schema): number {
  const keys = Object.keys(value);
  let score = keys.length === 0 ? 2 : 0.5;
  for (const name of keys.filter((key) => Object.hasOwn(propertiesOf(schema), key))) {
    const tag = fixedValue(shapesOf(memberSchema(schema, name), root));
    score += tag === undefined ? 2 : isSameJson(tag, value[name]) ? 100 : -100;
  }
  const lacking = requiredOf(schema).filter((name) => !Object.hasOwn(value, name));
  return Math.max(0.1, score - lacking.length / 100);
}

export function matchShape(shapes: Shape[], value: unknown, root: Schema): Shape | undefined {
  const scores = shapes.map((shape) => affinity(shape, value, root));
  const best = Math.max(...scores);
  return best > 0 ? shapes[scores.indexOf(best)] : undefined;
}

function fixedValue([shape, ...others]: Shape[]): unknown {
  return others.length === 0 && shape?.options.length === 1 ? shape.options[0]?.value : undefined;
}

/** An object with those required fields that need no decision: fixed values and defaults. Optional ones stay unset. */
export function prefilled(schema: Schema, root: Schema, depth = 0): Schema {
  const entries = requiredOf(schema).map((name) => [name, startingValue(memberSchema(schema, name), root, depth + 1)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** What a required field or a new item starts as. */
export function startingValue(schema: unknown, root: Schema, depth = 0): unknown {
  const shapes = shapesOf(schema, root);
  const [first] = shapes;
  if (first && 'default' in first.schema && matchShape(shapes, first.schema.default, root)) return first.schema.default;
  if (first?.kind === 'object' && depth <= MAX_PREFILL_DEPTH) return prefilled(first.schema, root, depth);
  return fixedValue(shapes);
}

export const startingArguments = (root: Schema): Schema => prefilled(argumentsSchema(root), root);

/** The arguments with a sample for each variable. A variable that fills a field takes that field's type. */
export function fillSamples(root: Schema, values: Schema, sampleOf: (path: string) => string): Schema {
  function fillMembers(schema: Schema, members: Schema): Schema {
    return Object.fromEntries(
      Object.entries(members).map(([key, item]) => [key, fill(memberSchema(schema, key), item)]),
    );
  }
  function fill(schema: unknown, value: unknown): unknown {
    const shapes = shapesOf(schema, root);
    if (typeof value === 'string') {
      const text = fillVariables(value, ({ path }) => sampleOf(path));
      const takesText = shapes.some((shape) => shape.kind !== 'json' && affinity(shape, text, root) > 0);
      return wholeVariable(value) && !takesText ? parseJson(text, text) : text;
    }
    const inner = matchShape(shapes, value, root)?.schema ?? {};
    if (Array.isArray(value)) return value.map((item, index) => fill(memberSchema(inner, index), item));
    return isRecord(value) ? fillMembers(inner, value) : value;
  }
  return fillMembers(argumentsSchema(root), values);
}

export function parseJson(text: string, fallback: unknown): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return fallback;
  }
}

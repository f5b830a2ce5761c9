import { isRecord, listOf, recordOf } from '../../values.ts';
import { localReference } from '../tools.ts';

export type Schema = Record<string, unknown>;

/** One form that a value may take, with references followed and `allOf` merged. */
export interface Shape {
  kind: 'text' | 'number' | 'choice' | 'object' | 'array' | 'json' | 'null';
  label: string;
  schema: Schema;
  /** Empty unless the kind is `choice`. */
  options: { value: unknown; label: string }[];
}

const MAX_ALTERNATIVES = 500;
const ANYTHING: Schema = {};

export const propertiesOf = (schema: Schema): Schema => recordOf(schema.properties);
export const requiredOf = (schema: Schema): string[] => listOf(schema.required).map(String);

/**
 * A schema with the rules of both. `required` and `properties` are combined. Where both set any other keyword, `outer`
 * wins.
 */
function merge(inner: Schema, outer: Schema): Schema {
  const merged = { ...inner, ...outer };
  if (inner.required && outer.required) merged.required = [...new Set([...requiredOf(inner), ...requiredOf(outer)])];
  if (inner.properties && outer.properties) {
    merged.properties = mergeProperties(propertiesOf(inner), propertiesOf(outer));
  }
  return merged;
}

/** Lists the outer properties first. A property that both have must fit both of its schemas. */
function mergeProperties(inner: Schema, outer: Schema): Schema {
  const sharedNames = Object.keys(inner).filter((name) => Object.hasOwn(outer, name));
  const shared = Object.fromEntries(sharedNames.map((name) => [name, { allOf: [inner[name], outer[name]] }]));
  return { ...outer, ...inner, ...shared };
}

/** Rewrites a schema as a list of plain ones, of which a value must fit one. They have no `$ref`, `allOf` or union. */
function alternativesOf(schema: unknown, root: Schema, known: Map<unknown, Schema[]>): Schema[] {
  if (!isRecord(schema)) return [ANYTHING];
  const cached = known.get(schema);
  if (cached) return cached;
  // This temporary entry ends the recursion if the schema refers to itself. Such a reference then allows any value.
  known.set(schema, [ANYTHING]);
  const { $ref, allOf, anyOf, oneOf, ...own } = schema;
  const expand = (inner: unknown): Schema[] => alternativesOf(inner, root, known);
  const requirements = [
    typeof $ref === 'string' ? expand(localReference($ref, root)) : [],
    ...listOf(allOf).map(expand),
    listOf(anyOf).flatMap(expand),
    listOf(oneOf).flatMap(expand),
  ];
  const alternatives = combineRequirements(own, requirements);
  known.set(schema, alternatives);
  return alternatives;
}

/** Lists the ways to fit `own` and meet every requirement. A requirement is met by any one of its options. */
function combineRequirements(own: Schema, requirements: Schema[][]): Schema[] {
  let alternatives = [own];
  for (const options of requirements) {
    if (options.length === 0) continue;
    const combinations = alternatives.flatMap((outer) => options.map((inner) => merge(inner, outer)));
    // Each union multiplies the combinations, so those beyond the limit are dropped.
    alternatives = combinations.slice(0, MAX_ALTERNATIVES);
  }
  return alternatives;
}

/** The shape of a field that must have one of `values`. A value with no entry in `optionLabels` labels itself. */
function choiceShape(schema: Schema, values: unknown[], optionLabels: unknown[] = []): Shape {
  const options = values.map((value, index) => {
    // Empty text keeps its quotes, so that its label is not blank.
    const isNonEmptyText = typeof value === 'string' && value !== '';
    const valueAsText = isNonEmptyText ? value : JSON.stringify(value);
    return { value, label: String(optionLabels[index] ?? valueAsText) };
  });
  return { kind: 'choice', label: 'choice', schema, options };
}

/** Stands for the type of a schema that allows all types. It is not a type of JSON Schema. */
const ANY_TYPE = 'any';

/** The type of a schema that names none. */
function impliedType(schema: Schema): string {
  if (schema.properties) return 'object';
  return schema.items || schema.prefixItems ? 'array' : ANY_TYPE;
}

/**
 * The shapes of one of the `alternativesOf` a schema. It has several if it names several types. Two keywords from
 * outside JSON Schema are read too: `enumNames`, which labels the values of `enum`, and OpenAPI's `nullable`.
 */
function shapesOfAlternative(schema: Schema): Shape[] {
  if ('const' in schema) {
    const labels = typeof schema.title === 'string' ? [schema.title] : [];
    return [choiceShape(schema, [schema.const], labels)];
  }
  if (Array.isArray(schema.enum)) return [choiceShape(schema, schema.enum, listOf(schema.enumNames))];
  const types: unknown[] = [schema.type ?? impliedType(schema)].flat();
  if (schema.nullable) types.push('null');
  return types.map((type) => shapeOfType(schema, type));
}

function shapeOfType(schema: Schema, type: unknown): Shape {
  const typed = type === ANY_TYPE ? schema : { ...schema, type };
  const shape = (kind: Shape['kind'], label: string): Shape => ({ kind, label, schema: typed, options: [] });
  switch (type) {
    case 'string':
      return shape('text', typeof schema.format === 'string' ? `text (${schema.format})` : 'text');
    case 'number':
    case 'integer':
      return shape('number', type);
    case 'boolean':
      return { ...choiceShape(typed, [true, false]), label: 'boolean' };
    case 'array':
      return shape('array', 'list');
    case 'null':
      return shape('null', 'null');
    case 'object':
      return Object.keys(propertiesOf(schema)).length > 0 ? shape('object', 'object') : shape('json', 'JSON object');
    default:
      return shape('json', 'any JSON');
  }
}

/** The one value that a schema allows, by `const` or by an `enum` of one. The list is empty for any other schema. */
function constantsOf(schema: unknown): unknown[] {
  if (!isRecord(schema)) return [];
  if ('const' in schema) return [schema.const];
  const values = listOf(schema.enum);
  return values.length === 1 ? values : [];
}

const MAX_LABEL_WORDS = 3;

/** Labels one object of a union by its fixed values, or else by its first fields. */
function objectLabel({ schema }: Shape): string {
  const properties = propertiesOf(schema);
  const fixedValues = Object.values(properties).flatMap(constantsOf);
  const names = requiredOf(schema).length > 0 ? requiredOf(schema) : Object.keys(properties);
  const words = fixedValues.length > 0 ? fixedValues : names;
  return `object: ${words.slice(0, MAX_LABEL_WORDS).join(', ')}`;
}

/** If there are several objects, gives each a label that describes it. */
function withObjectLabels(shapes: Shape[]): Shape[] {
  const objects = shapes.filter(({ kind }) => kind === 'object');
  if (objects.length < 2) return shapes;
  return shapes.map((shape) => (shape.kind === 'object' ? { ...shape, label: objectLabel(shape) } : shape));
}

/** Replaces several choices with one that has all their options, at the position of the first. */
function withChoicesMerged(shapes: Shape[]): Shape[] {
  const choices = shapes.filter(({ kind }) => kind === 'choice');
  if (choices.length < 2) return shapes;
  const options = choices.flatMap((choice) => choice.options);
  return shapes.flatMap((shape) => {
    if (shape.kind !== 'choice') return [shape];
    return shape === choices[0] ? [{ ...shape, label: 'choice', options }] : [];
  });
}

/** Two shapes are duplicates if they differ only in their title and description. */
function withoutDuplicates(shapes: Shape[]): Shape[] {
  if (shapes.length < 2) return shapes;
  const byRules = new Map<string, Shape>();
  for (const shape of shapes) {
    const { description, title, ...rules } = shape.schema;
    byRules.set(JSON.stringify([shape.kind, rules]), shape);
  }
  return [...byRules.values()];
}

const caches = new WeakMap<Schema, { alternatives: Map<unknown, Schema[]>; shapes: Map<unknown, Shape[]> }>();

/** Lists the shapes that a value of `schema` may have. Only one level is resolved, so a schema may be recursive. */
export function shapesOf(schema: unknown, root: Schema): Shape[] {
  const cache = caches.get(root) ?? { alternatives: new Map(), shapes: new Map<unknown, Shape[]>() };
  caches.set(root, cache);
  const cached = cache.shapes.get(schema);
  if (cached) return cached;
  const alternatives = alternativesOf(schema, root, cache.alternatives);
  const allShapes = alternatives.flatMap(shapesOfAlternative);
  const shapes = withoutDuplicates(withChoicesMerged(withObjectLabels(allShapes)));
  cache.shapes.set(schema, shapes);
  return shapes;
}

/** The arguments are always one object. Where the schema offers several, it has the fields of them all. */
export function argumentsSchema(root: Schema): Schema {
  const schemas = shapesOf(root, root).map(({ schema }) => schema);
  if (schemas.length === 1) return { ...schemas[0], type: 'object' };
  const names = [...new Set(schemas.flatMap((schema) => Object.keys(propertiesOf(schema))))];
  function schemasOfField(name: string): unknown[] {
    const all = schemas.flatMap((schema) => propertiesOf(schema)[name] ?? []);
    return [...new Set(all)];
  }
  return {
    type: 'object',
    properties: Object.fromEntries(names.map((name) => [name, { anyOf: schemasOfField(name) }])),
    required: names.filter((name) => schemas.every((schema) => requiredOf(schema).includes(name))),
  };
}

/** The schema of a list's item or an object's field. `false` forbids that member, and `true` allows any value. */
export function memberSchema(schema: Schema, key: string | number): unknown {
  return typeof key === 'string' ? fieldSchema(schema, key) : itemSchema(schema, key);
}

function fieldSchema(schema: Schema, name: string): unknown {
  const properties = propertiesOf(schema);
  if (Object.hasOwn(properties, name)) return properties[name];
  // Keys are not matched against `patternProperties` here, so a schema that has any allows every other key.
  if (schema.patternProperties) return true;
  return schema.additionalProperties ?? true;
}

function itemSchema(schema: Schema, index: number): unknown {
  // Before JSON Schema 2020-12, a tuple listed its schemas in `items`.
  if (Array.isArray(schema.items)) return schema.items[index] ?? schema.additionalItems ?? true;
  return listOf(schema.prefixItems)[index] ?? schema.items ?? true;
}

import { isRecord } from '../workflow/values.ts';
import type { Fields, Log } from './report.ts';

/** The part of JSON Schema that the format's fields use. */
export interface FieldSchema {
  description?: string;
  type?: string | string[];
  enum?: readonly unknown[];
  minimum?: number;
  required?: string[];
  properties?: Record<string, FieldSchema>;
  items?: FieldSchema;
}

/** These are left empty without a note, because a later pass fills them in and reports that. */
const FILLED_LATER = new Set(['id', 'fromPort', 'toPort']);

/** Repairs a field whose value has the wrong type, or whose list has items that are not objects. */
export type Coerce = (owner: Fields, key: string, shape: FieldSchema, log: Log) => void;

/**
 * Makes an object's known fields match the schema, in place, and fills in missing required fields.
 * Without `coerce`, a value of the wrong type stays, for the schema to refuse.
 */
export function conform(
  owner: Fields,
  { properties = {}, required = [] }: FieldSchema,
  log: Log,
  coerce?: Coerce,
): void {
  for (const key in properties) {
    const shape = properties[key] as FieldSchema;
    repairWrongType(owner, key, shape, log, coerce);
    const value = owner[key];
    if (value === undefined && required.includes(key)) addEmptyField(owner, key, shape, log);
    if (shape.properties && isRecord(value)) conform(value, shape, log, coerce);
    if (!shape.items?.properties) continue;
    for (const item of recordsIn(owner, key, log, coerce)) conform(item, shape.items, log, coerce);
  }
}

/** A `null` that does not fit is removed, as if the field were not set. Any other wrong value is left to `coerce`. */
function repairWrongType(owner: Fields, key: string, shape: FieldSchema, log: Log, coerce?: Coerce): void {
  const value = owner[key];
  if (value === undefined || fits(value, shape)) return;
  if (value === null) {
    delete owner[key];
    log.count('NULLS_REMOVED');
  } else {
    coerce?.(owner, key, shape, log);
  }
}

/** The objects in a list field. If the list has other items too, `coerce` is called to repair it. */
export function recordsIn(owner: Fields, key: string, log: Log, coerce?: Coerce): Fields[] {
  const list = owner[key];
  if (!Array.isArray(list)) return [];
  if (list.every(isRecord)) return list;
  coerce?.(owner, key, { type: 'array' }, log);
  return list.filter(isRecord);
}

/**
 * Whether the value is one of the field's choices, or else has its type. An integer must also reach the minimum. The
 * members of a list or an object are not checked.
 */
export function fits(value: unknown, shape: FieldSchema): boolean {
  if (shape.enum) return shape.enum.includes(value);
  // The only fields with a list of types are those that hold a text or null.
  if (Array.isArray(shape.type)) return value === null || typeof value === 'string';
  switch (shape.type) {
    case undefined:
      return true;
    case 'array':
      return Array.isArray(value);
    case 'object':
      return isRecord(value);
    case 'number':
      return Number.isFinite(value);
    case 'integer':
      return Number.isInteger(value) && Number(value) >= (shape.minimum ?? -Infinity);
    default:
      return typeof value === shape.type;
  }
}

/** Also reads a number that is written as text, such as `"12"` or `"12px"`. */
export function toNumber(value: unknown): number | undefined {
  const isNumberAsText = typeof value === 'string' && /^-?\d+(\.\d+)?(px)?$/.test(value);
  const number = isNumberAsText ? Number.parseFloat(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

/** Adds a missing field with an empty value, if its type has one. */
function addEmptyField(owner: Fields, key: string, shape: FieldSchema, log: Log): void {
  // An empty text would not be one of the field's choices.
  if (shape.enum) return;
  if (shape.type === 'string') owner[key] = '';
  else if (shape.type === 'array') owner[key] = [];
  // An empty object would still be invalid if the object has required fields of its own.
  else if (shape.type === 'object' && !shape.required) owner[key] = {};
  else return;
  if (!FILLED_LATER.has(key)) log.note('FIELD_ADDED', `"${key}" was missing and is now empty.`);
}

/** Normalises a keyword by removing the case, spacing and punctuation that people vary when they type it. */
export function keyword(value: unknown): string {
  if (typeof value !== 'string') return '';
  const lowerCase = value.normalize('NFKC').toLowerCase();
  return lowerCase.replace(/[\s._-]/g, '');
}

/** Returns a copy with one key renamed, and the keys in the same order. An existing key named `to` is dropped. */
export function withKeyRenamed(owner: Fields, from: string, to: string): Fields {
  const entries = Object.entries(owner).filter(([key]) => key !== to);
  return Object.fromEntries(entries.map(([key, value]) => [key === from ? to : key, value]));
}

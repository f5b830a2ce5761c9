import { isRecord } from '../workflow/values.ts';
import { type Fields, type Log, quoted, setAside } from './report.ts';

/** The part of JSON Schema that the format's fields use. */
export interface Shape {
  description?: string;
  type?: string | string[];
  enum?: readonly unknown[];
  minimum?: number;
  required?: string[];
  properties?: Record<string, Shape>;
  items?: Shape;
}

/** Left empty here without a word: the passes that give them a value report it. */
const FILLED_LATER = new Set(['id', 'fromPort', 'toPort']);

/**
 * Brings an object's known fields into their shape, in place. What is missing is filled in. In an older file a value
 * of the wrong type is converted or set aside; in a current one it stays, for the schema to refuse.
 */
export function conform(owner: Fields, { properties = {}, required }: Shape, log: Log): void {
  for (const key in properties) {
    const shape = properties[key] as Shape;
    const value = owner[key];
    if (value !== undefined && !fits(value, shape)) mend(owner, key, shape, log);
    if (owner[key] !== undefined) conformInside(owner, key, shape, log);
    else if (required?.includes(key)) fill(owner, key, shape, log);
  }
}

function conformInside(owner: Fields, key: string, shape: Shape, log: Log): void {
  const value = owner[key];
  const { items } = shape;
  if (shape.properties && isRecord(value)) conform(value, shape, log);
  if (!items?.properties || !Array.isArray(value)) return;
  for (const item of recordsIn(owner, key, log)) conform(item, items, log);
}

/** The objects of a list. In an older file, whatever else the list holds is set aside. */
export function recordsIn(owner: Fields, key: string, log: Log): Fields[] {
  const list = owner[key];
  if (!Array.isArray(list)) return [];
  if (list.every(isRecord)) return list;
  const records = list.filter(isRecord);
  if (log.older) {
    const strays = list.filter((item) => !isRecord(item));
    owner[key] = records;
    setAside(owner, key, strays);
    log.note('VALUE_SET_ASIDE', `"${key}" cannot hold ${quoted(strays)}, which is kept in "originalValues".`);
  }
  return records;
}

function fits(value: unknown, shape: Shape): boolean {
  if (shape.enum) return shape.enum.includes(value);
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
      return (
        typeof value === shape.type || (Array.isArray(shape.type) && (value === null || typeof value === 'string'))
      );
  }
}

function mend(owner: Fields, key: string, shape: Shape, log: Log): void {
  const value = owner[key];
  if (value === null) {
    delete owner[key];
    log.count('NULLS_REMOVED');
    return;
  }
  if (!log.older) return;
  const converted = convert(value, shape);
  if (converted !== undefined && fits(converted, shape)) {
    owner[key] = converted;
    log.note('VALUE_CONVERTED', `"${key}" was ${quoted(value)} and is now ${quoted(converted)}.`);
  } else {
    delete owner[key];
    setAside(owner, key, value);
    log.note('VALUE_SET_ASIDE', `"${key}" cannot be ${quoted(value)}, which is kept in "originalValues".`);
  }
}

/** Only conversions that keep the meaning. */
function convert(value: unknown, { type, items, enum: choices }: Shape): unknown {
  if (choices) return choices.find((choice) => keyword(choice) === keyword(value));
  const isEmpty = value === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
  switch (type) {
    case 'string':
      if (typeof value === 'number' || typeof value === 'boolean') return String(value);
      return Array.isArray(value) && value.every((item) => typeof item === 'string') ? joined(value) : undefined;
    case 'number':
    case 'integer':
      return toNumber(value);
    case 'boolean':
      if (typeof value === 'object') return undefined;
      return FLAGS.get(String(value).toLowerCase());
    case 'array':
      if (isEmpty) return [];
      // PowerShell writes a list of one as the item alone.
      return isRecord(value) && items?.required?.some((key) => key in value) ? [value] : undefined;
    default:
      // PHP and Lua write an empty object as an empty list.
      return isEmpty ? {} : undefined;
  }
}

const FLAGS = new Map([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

/** A list of tool names becomes the comma-separated form; a list of sentences becomes lines. */
const joined = (texts: string[]): string =>
  texts.join(texts.every((text) => /^[\w*-]+(\(.*\))?$/.test(text)) ? ', ' : '\n');

export function toNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' && /^-?\d+(\.\d+)?(px)?$/.test(value) ? Number.parseFloat(value) : value;
  return typeof number === 'number' && Number.isFinite(number) ? number : undefined;
}

function fill(owner: Fields, key: string, shape: Shape, log: Log): void {
  if (shape.enum) return;
  if (shape.type === 'string') owner[key] = '';
  else if (shape.type === 'array') owner[key] = [];
  else if (shape.type === 'object' && !shape.required) owner[key] = {};
  else return;
  if (!FILLED_LATER.has(key)) log.note('FIELD_ADDED', `"${key}" was missing and is now empty.`);
}

/** A fixed word without the case, spacing and punctuation that people vary when they type it. */
export function keyword(value: unknown): string {
  return typeof value === 'string'
    ? value
        .normalize('NFKC')
        .toLowerCase()
        .replace(/[\s._-]/g, '')
    : '';
}

/** A copy in which a field has another name and the same place. */
export function withKeyRenamed(owner: Fields, from: string, to: string): Fields {
  const entries = Object.entries(owner).filter(([key]) => key !== to);
  return Object.fromEntries(entries.map(([key, value]) => [key === from ? to : key, value]));
}

export { escapeRegExp } from '../secrets/escape-reg-exp.ts';
export { percentDecoded } from '../secrets/percent-decoded.ts';

export type JsonObject = Record<string, unknown>;
export type MapText = (text: string) => string;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const recordOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const optionalText = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

export const idsOf = (items: { id: string }[] = []): string[] => items.map(({ id }) => id);

export const isBlank = (text: string | undefined): boolean => !text?.trim();

/** Lists the texts that a mapping function visits, and leaves them as they are. */
export function textsVisitedBy(map: (visit: MapText) => unknown): string[] {
  const texts: string[] = [];
  map((text) => {
    texts.push(text);
    return text;
  });
  return texts;
}

/** Applies `change` to every string in a JSON value. What does not change keeps its identity. */
export function mapStrings<Value>(value: Value, change: MapText): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (typeof value !== 'object' || value === null) return value;
  const before = Object.values(value);
  const after = before.map((item) => mapStrings(item, change));
  if (after.every((item, index) => item === before[index])) return value;
  if (Array.isArray(value)) return after as Value;
  return Object.fromEntries(Object.keys(value).map((key, index) => [key, after[index]])) as Value;
}

/** Like `mapStrings`, but also changes keys that contain a variable, as the keys in a tool's arguments may. */
export function mapJsonText<Value>(value: Value, change: MapText): Value {
  if (typeof value === 'string') return change(value) as Value;
  if (Array.isArray(value)) return mapKeeping(value, (item) => mapJsonText(item, change)) as Value;
  if (!isRecord(value)) return value;
  const keys = new Set(Object.keys(value));
  const before = Object.entries(value);
  const after = mapKeeping(before, (entry): [string, unknown] => {
    const [oldKey, oldItem] = entry;
    const wanted = oldKey.includes('{{') ? change(oldKey) : oldKey;
    // If the changed key is already in use, the old key stays, because two entries under one key would lose a value.
    const key = keys.has(wanted) ? oldKey : wanted;
    keys.add(key);
    const item = mapJsonText(oldItem, change);
    return key === oldKey && item === oldItem ? entry : [key, item];
  });
  return after === before ? value : (Object.fromEntries(after) as Value);
}

/** `mapJsonText` over the named fields only. */
export function mapFields<Data extends object>(data: Data, fields: readonly (keyof Data)[], change: MapText): Data {
  let result = data;
  for (const field of fields) {
    const changed = mapJsonText(data[field], change);
    if (changed !== data[field]) result = { ...result, [field]: changed };
  }
  return result;
}

/** Like `Array.map`, but returns the same array if no item changed. */
export function mapKeeping<Item>(items: Item[], change: (item: Item) => Item): Item[] {
  const changed = items.map(change);
  return changed.every((item, index) => item === items[index]) ? items : changed;
}

/** Merges a patch in which `undefined` removes a key. Keys keep their order, so diffs stay small. */
export function patched<Data extends object>(data: Data, patch: Partial<Data>): Data {
  const result = { ...data, ...patch };
  for (const [key, value] of Object.entries(result)) {
    if (value === undefined) Reflect.deleteProperty(result, key);
  }
  return result;
}

/** A copy without the keys whose value is `undefined`. */
export const withoutUndefined = <Data extends object>(data: Data): Data => patched(data, {});

/** Keys keep their order. `names` maps each old key to its new one. */
export function withKeysRenamed<Value>(
  record: Record<string, Value>,
  names: Map<string, string>,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [names.get(key) ?? key, value]));
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The text on one line, with one space between its words and none around them. */
export const singleSpaced = (text: string): string => text.replace(/\s+/g, ' ').trim();

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** `timeoutSeconds` gives "timeout seconds". */
export const camelCaseInWords = (key: string): string =>
  key.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

/** The text as one line. If that has more than `length` characters, an ellipsis replaces the rest. */
export function excerpt(text: string, length: number): string {
  const line = singleSpaced(text);
  // One character more than `length` shows whether to cut, and a character takes at most two UTF-16 units.
  const unitsNeeded = 2 * (length + 1);
  const characters = [...line.slice(0, unitsNeeded)];
  return characters.length > length ? `${characters.slice(0, length).join('')}…` : characters.join('');
}

/** JSON with sorted keys, for comparing values. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item) => {
    if (!isRecord(item)) return item;
    const sorted = Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1));
    return Object.fromEntries(sorted);
  });
}

/** Whether a value has more than `levels` objects or lists inside each other. */
export function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => nestsDeeper(item, levels - 1));
}

/** A path that starts at a root, a drive or the home folder. */
const ABSOLUTE_PATH = /^(?:[\\/~]|[A-Za-z]:)/;
const PARENT_FOLDER = /(?:^|[\\/])\.\.(?:[\\/]|$)/;

/** Whether a path stays inside the folder that it starts from. Symbolic links are not checked. */
export const staysInside = (path: string): boolean => !ABSOLUTE_PATH.test(path) && !PARENT_FOLDER.test(path);

/** The order of keys matters here. To ignore it, use `isSame`. */
export const isSameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Returns undefined for an empty list or object, so that its field is left out of a file. */
export const unlessEmpty = <Items extends object>(items: Items | undefined): Items | undefined =>
  items && Object.keys(items).length > 0 ? items : undefined;

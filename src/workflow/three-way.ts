import { groupBy, isRecord } from './values.ts';

export interface Sides<Value = unknown> {
  base: Value;
  ours: Value;
  theirs: Value;
}

/** A field's name, or an item of a list with the key that identifies it. */
export type PathPart = string | { key: string; item: Record<string, unknown> };

export interface MergeRules {
  /** Whether the value at a path is to be taken from one side, and never mixed. */
  isWhole?(path: PathPart[], sides: Sides): boolean;
  /** Both sides changed the value at a path. `undefined` is a value that is absent. */
  conflict(path: PathPart[], sides: Sides): unknown;
  /** Both sides put the items of a list in another order. */
  reordered(path: PathPart[], sides: Sides<string[]>): string[];
  /** Whether an item that one side removed, and the other left as it was, is a conflict all the same. */
  isNeeded?(path: PathPart[], by: 'ours' | 'theirs'): boolean;
}

/** As JSON, in any order of keys. It stops at the first difference, and skips what both sides share. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (!isRecord(a) || !isRecord(b)) return false;
  return (
    Object.keys(a).every((key) => isSame(a[key], Object.hasOwn(b, key) ? b[key] : undefined)) &&
    Object.keys(b).every((key) => Object.hasOwn(a, key) || b[key] === undefined)
  );
}

const mapSides = <From, To>({ base, ours, theirs }: Sides<From>, change: (side: From) => To): Sides<To> => ({
  base: change(base),
  ours: change(ours),
  theirs: change(theirs),
});

function keyOf({ id, name, plugin, hook, phase }: Record<string, unknown>): unknown {
  return id ?? name ?? (plugin === undefined ? undefined : JSON.stringify([plugin, hook, phase]));
}

/** A list by its items' keys, if each has one of its own. */
function keyed(list: unknown = []): Map<string, unknown> | undefined {
  if (!Array.isArray(list) || !list.every(isRecord)) return undefined;
  const items = new Map(list.map((item) => [keyOf(item), item]));
  return items.size === list.length && [...items.keys()].every((key) => typeof key === 'string')
    ? (items as Map<string, unknown>)
    : undefined;
}

function sharedOrder(keys: Sides<string[]>, reordered: (keys: Sides<string[]>) => string[]): string[] {
  if (isSame(keys.base, keys.ours)) return keys.theirs;
  if (isSame(keys.base, keys.theirs) || isSame(keys.ours, keys.theirs)) return keys.ours;
  return reordered(keys);
}

/** What only one side has goes after the key that it follows there. The result does not depend on which side is ours. */
function mergedOrder(keys: Sides<string[]>, reordered: (shared: Sides<string[]>) => string[]): string[] {
  const has = mapSides(keys, (side) => new Set(side));
  const isShared = (key: string): boolean => has.ours.has(key) && has.theirs.has(key) && has.base.has(key);
  const shared = mapSides(keys, (side) => side.filter(isShared));
  const frame = sharedOrder(shared, reordered);
  const runs = [keys.ours, keys.theirs].map((side) => {
    let anchor: string | undefined;
    return groupBy(side, (key) => {
      if (isShared(key)) anchor = key;
      return anchor;
    });
  });
  const following = (anchor?: string): string[] =>
    runs
      .map((run) => run.get(anchor) ?? [])
      .sort((a, b) => (a.join() < b.join() ? -1 : 1))
      .flat();
  return [...new Set([...following(), ...frame.flatMap(following)])];
}

/** Merges two changed copies of a JSON value: objects field by field, and lists whose items have ids or names item by item. */
export function mergeValues(sides: Sides, rules: MergeRules, path: PathPart[] = []): unknown {
  const { base, ours, theirs } = sides;
  if (!rules.isNeeded && (base === ours || base === theirs)) return base === ours ? theirs : ours;
  if (isSame(ours, theirs)) return ours;
  const lists = mapSides(sides, keyed);
  const isList = Array.isArray(ours ?? theirs) && lists.base && lists.ours && lists.theirs;
  if (isList && !rules.isWhole?.(path, sides)) {
    const items = lists as Sides<Map<string, unknown>>;
    const order = mergedOrder(
      mapSides(items, (side) => [...side.keys()]),
      (shared) => rules.reordered(path, shared),
    );
    const merged = order.flatMap((key) => {
      const versions = mapSides(items, (side) => side.get(key));
      const item = (versions.ours ?? versions.theirs) as Record<string, unknown>;
      return mergeValues(versions, rules, [...path, { key, item }]) ?? [];
    });
    return merged.length === 0 && (ours === undefined || theirs === undefined) && base !== undefined
      ? undefined
      : merged;
  }
  if (isRecord(ours) && isRecord(theirs) && (base === undefined || isRecord(base)) && !rules.isWhole?.(path, sides)) {
    const fields = mapSides({ base: base ?? {}, ours, theirs }, (side) => new Map(Object.entries(side)));
    const order = mergedOrder(
      mapSides(fields, (side) => [...side.keys()]),
      (shared) => shared.base,
    );
    const entries = order.map((key) => [
      key,
      mergeValues(
        mapSides(fields, (side) => side.get(key)),
        rules,
        [...path, key],
      ),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  if (isSame(base, ours) && !(theirs === undefined && rules.isNeeded?.(path, 'ours'))) return theirs;
  if (isSame(base, theirs) && !(ours === undefined && rules.isNeeded?.(path, 'theirs'))) return ours;
  return rules.conflict(path, sides);
}

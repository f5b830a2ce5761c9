import { groupBy, isRecord, withoutUndefined } from './values.ts';

/** Three versions of a value: the original, and two changed copies of it. */
export interface Sides<Value = unknown> {
  base: Value;
  ours: Value;
  theirs: Value;
}

/** A field's name, or an item of a list with the key that identifies it. */
export type PathPart = string | { key: string; item: Record<string, unknown> };

export interface MergeRules {
  /** Whether the value at a path must be taken from one side as a whole, and never merged. */
  isWhole?(path: PathPart[], sides: Sides): boolean;
  /** Called when both sides changed the value at a path. `undefined` means that the value is absent. */
  conflict(path: PathPart[], sides: Sides): unknown;
  /** Called when both sides reordered the items of a list. */
  reordered(path: PathPart[], sides: Sides<string[]>): string[];
  /** Whether it is a conflict that one side removed an item, even though the other side left it unchanged. */
  isStillUsed?(path: PathPart[], by: 'ours' | 'theirs'): boolean;
}

/**
 * Compares two values as JSON, ignoring the order of keys. It stops at the first difference, and skips shared
 * objects.
 */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (!isRecord(a) || !isRecord(b)) return false;
  // As in JSON, a key whose value is undefined counts as absent.
  const bHasAllOfA = Object.keys(a).every((key) => isSame(a[key], Object.hasOwn(b, key) ? b[key] : undefined));
  return bHasAllOfA && Object.keys(b).every((key) => Object.hasOwn(a, key) || b[key] === undefined);
}

const mapSides = <From, To>({ base, ours, theirs }: Sides<From>, change: (side: From) => To): Sides<To> => ({
  base: change(base),
  ours: change(ours),
  theirs: change(theirs),
});

/** What identifies an item of a list. A required check has no id or name, so its plugin, hook and phase do. */
function keyOf({ id, name, plugin, hook, phase }: Record<string, unknown>): unknown {
  const keyOfCheck = plugin === undefined ? undefined : JSON.stringify([plugin, hook, phase]);
  return id ?? name ?? keyOfCheck;
}

/** Returns undefined unless the value is a list in which every item has a unique key. An absent list counts as empty. */
function itemsByKey(list: unknown = []): Map<string, unknown> | undefined {
  if (!Array.isArray(list) || !list.every(isRecord)) return undefined;
  const items = new Map(list.map((item) => [keyOf(item), item]));
  const hasUniqueKeys = items.size === list.length && [...items.keys()].every((key) => typeof key === 'string');
  return hasUniqueKeys ? (items as Map<string, unknown>) : undefined;
}

/** Each side's items by key. Returns undefined if the sides cannot be merged item by item. */
function keyedListsOf(sides: Sides): Sides<Map<string, unknown>> | undefined {
  const { base, ours, theirs } = mapSides(sides, itemsByKey);
  return base && ours && theirs ? { base, ours, theirs } : undefined;
}

/** Chooses the order of keys that the two sides have reordered in different ways. */
type ResolveOrder = (keys: Sides<string[]>) => string[];

/** The order of the keys that all three versions have. The side that changed it wins. */
function sharedOrder(keys: Sides<string[]>, resolveConflict: ResolveOrder): string[] {
  if (isSame(keys.base, keys.ours)) return keys.theirs;
  if (isSame(keys.base, keys.theirs) || isSame(keys.ours, keys.theirs)) return keys.ours;
  return resolveConflict(keys);
}

/**
 * Merges two orders. A key that only one side has goes after the key that it follows there. Swapping the sides
 * gives the same result.
 */
function mergedOrder(keys: Sides<string[]>, resolveConflict: ResolveOrder): string[] {
  const sets = mapSides(keys, (side) => new Set(side));
  const isShared = (key: string): boolean => sets.ours.has(key) && sets.theirs.has(key) && sets.base.has(key);
  const sharedKeys = mapSides(keys, (side) => side.filter(isShared));

  /** Cuts a side into runs, each under the shared key that begins it. The keys before the first are under undefined. */
  function runsOf(side: string[]): Map<string | undefined, string[]> {
    let lastShared: string | undefined;
    return groupBy(side, (key) => {
      if (isShared(key)) lastShared = key;
      return lastShared;
    });
  }
  const ourRuns = runsOf(keys.ours);
  const theirRuns = runsOf(keys.theirs);
  const runStarts = [undefined, ...sharedOrder(sharedKeys, resolveConflict)];
  const merged = runStarts.flatMap((start) => {
    const ours = ourRuns.get(start) ?? [];
    const theirs = theirRuns.get(start) ?? [];
    // The alphabet decides which run comes first, so that neither side is favoured.
    return theirs.join() < ours.join() ? [...theirs, ...ours] : [...ours, ...theirs];
  });
  // A key that both sides have is in a run of each, and is kept only once.
  return [...new Set(merged)];
}

/** Merges item by item. Returns undefined if one side removed the list and no item is left. */
function mergeLists(sides: Sides, items: Sides<Map<string, unknown>>, rules: MergeRules, path: PathPart[]): unknown {
  const keys = mapSides(items, (side) => [...side.keys()]);
  const order = mergedOrder(keys, (shared) => rules.reordered(path, shared));
  const merged = order.flatMap((key) => {
    const versions = mapSides(items, (side) => side.get(key));
    const item = (versions.ours ?? versions.theirs) as Record<string, unknown>;
    const mergedItem = mergeValues(versions, rules, [...path, { key, item }]);
    // An item that the merge deletes has no value, and is left out.
    return mergedItem ?? [];
  });
  const wasRemoved = sides.base !== undefined && (sides.ours === undefined || sides.theirs === undefined);
  return wasRemoved && merged.length === 0 ? undefined : merged;
}

/** Merges field by field. A field that merges to undefined was removed. */
function mergeObjects(objects: Sides<Record<string, unknown>>, rules: MergeRules, path: PathPart[]): unknown {
  const fields = mapSides(objects, (side) => new Map(Object.entries(side)));
  const keys = mapSides(fields, (side) => [...side.keys()]);
  // The order of fields has no meaning. If both sides changed it, the old order stays.
  const order = mergedOrder(keys, (shared) => shared.base);
  const entries = order.map((key) => {
    const versions = mapSides(fields, (side) => side.get(key));
    return [key, mergeValues(versions, rules, [...path, key])];
  });
  return withoutUndefined(Object.fromEntries(entries));
}

/** Merges two changed copies of a JSON value: objects field by field, and lists whose items have ids or names item by item. */
export function mergeValues(sides: Sides, rules: MergeRules, path: PathPart[] = []): unknown {
  const { base, ours, theirs } = sides;
  // If one side is untouched, the other is the result, unless the rules must check that it deleted nothing in use.
  const checksDeletions = rules.isStillUsed !== undefined;
  if (!checksDeletions) {
    if (base === ours) return theirs;
    if (base === theirs) return ours;
  }
  if (isSame(ours, theirs)) return ours;

  const lists = keyedListsOf(sides);
  if (lists && !rules.isWhole?.(path, sides)) return mergeLists(sides, lists, rules, path);
  const areObjects = isRecord(ours) && isRecord(theirs) && (base === undefined || isRecord(base));
  if (areObjects && !rules.isWhole?.(path, sides)) return mergeObjects({ base: base ?? {}, ours, theirs }, rules, path);
  return mergeWhole(sides, rules, path);
}

/** The side that changed wins, unless it deleted something that the other side still needs. */
function mergeWhole(sides: Sides, rules: MergeRules, path: PathPart[]): unknown {
  const { base, ours, theirs } = sides;
  if (isSame(base, ours)) {
    const deletesUsedItem = theirs === undefined && rules.isStillUsed?.(path, 'ours');
    if (!deletesUsedItem) return theirs;
  }
  if (isSame(base, theirs)) {
    const deletesUsedItem = ours === undefined && rules.isStillUsed?.(path, 'theirs');
    if (!deletesUsedItem) return ours;
  }
  return rules.conflict(path, sides);
}

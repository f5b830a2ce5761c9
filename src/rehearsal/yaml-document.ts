// Finds places in the YAML of a scenario file. This loads the YAML library, so import it on demand.
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type { KeyPath } from './scenario.ts';

/** The YAML nodes of one entry. An item of a list has no key. */
interface Entry {
  key?: unknown;
  value?: unknown;
}

export const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

export function documentOf(text: string, lineCounter?: LineCounter): Document {
  return parseDocument(withLineFeeds(text), { compat: 'yaml-1.1', merge: true, uniqueKeys: false, lineCounter });
}

const withoutAlias = (document: Document, node: unknown): unknown => (isAlias(node) ? node.resolve(document) : node);

/** A single entry counts as a list of one, as it does when the file is read. */
function listEntry(document: Document, parent: unknown, index: number): Entry {
  const node = withoutAlias(document, parent);
  const item = isSeq(node) ? node.items[index] : node;
  return { value: withoutAlias(document, item) };
}

/** Finds the key in the map itself, or else in the maps that it merges with `<<`. */
function mapEntry(document: Document, parent: unknown, key: string): Entry | undefined {
  const node = withoutAlias(document, parent);
  // A `<<` merge may name a list of maps, and the first that has the key wins.
  if (isSeq(node)) return node.items.map((merged) => mapEntry(document, merged, key)).find(Boolean);
  if (!isMap(node)) return undefined;
  const pairNamed = (name: string) => node.items.find((pair) => isScalar(pair.key) && pair.key.source === name);
  const pair = pairNamed(key);
  if (pair) return { key: pair.key, value: withoutAlias(document, pair.value) };
  return mapEntry(document, pairNamed('<<')?.value, key);
}

/** Finds the entry of `parent` that has this key or index. It follows aliases. */
function childEntry(document: Document, parent: unknown, key: string | number): Entry | undefined {
  return typeof key === 'number' ? listEntry(document, parent, key) : mapEntry(document, parent, key);
}

/** Returns the root, and then the entry for each key of the path. It stops at a key that the document lacks. */
export function entriesAlong(document: Document, keyPath: KeyPath): Entry[] {
  const entries: Entry[] = [{ value: document.contents }];
  for (const key of keyPath) {
    const child = childEntry(document, entries.at(-1)?.value, key);
    if (!child) break;
    entries.push(child);
  }
  return entries;
}

/** Returns a function that gives the line of a path, or of its nearest parent. The text is parsed on the first call. */
export function lineFinder(text: string): (keyPath: KeyPath) => number {
  const lineCounter = new LineCounter();
  let document: Document | undefined;
  return (keyPath) => {
    document ??= documentOf(text, lineCounter);
    const nodes = entriesAlong(document, keyPath).map(({ key, value }) => key ?? value);
    const offset = nodes.findLast(isNode)?.range?.[0] ?? 0;
    return lineCounter.linePos(offset).line;
  };
}

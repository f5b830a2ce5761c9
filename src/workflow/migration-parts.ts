// What the migrations of all formats share.
import { isRecord } from './values.ts';

/** A JSON object that has not been checked yet. */
export type Fields = Record<string, unknown>;

/** Moves a field to `originalValues`, where it has no effect, and tells the user. */
export type SetAside = (owner: Fields, key: string) => void;

/** The objects in a value that may be one object, a list of them, or anything else. */
export function recordsOf(value: unknown): Fields[] {
  const items = Array.isArray(value) ? value : [value];
  return items.filter(isRecord);
}

/** Sets aside the fields whose names a new format now uses. */
export function reserveNames(owners: unknown, names: string[], setAside: SetAside): void {
  for (const owner of recordsOf(owners)) {
    for (const name of names) {
      if (Object.hasOwn(owner, name)) setAside(owner, name);
    }
  }
}

/** For a kind that a new format now uses. In an older file it was another tool's, so it must not start to run now. */
export function keepAsUnknownKind(node: Fields, setAside: SetAside): void {
  const { type } = node;
  setAside(node, 'type');
  node.type = `other-${type}`;
}

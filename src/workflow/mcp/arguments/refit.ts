import { excerpt, isRecord } from '../../values.ts';
import { checkArguments } from './check.ts';
import type { Schema } from './shapes.ts';
import { placeName } from './values.ts';

/** A value that was removed because the new schema does not allow it. */
export interface Dropped {
  place: string;
  value: unknown;
  reason: string;
}

export const droppedInWords = ({ place, value, reason }: Dropped): string =>
  `${place} = ${excerpt(JSON.stringify(value), 80)}. ${reason}`;

/**
 * Fits values to another schema. It drops `keysToDrop`, and each item or field that the schema rejects by itself.
 * Values that break a rule together are kept, since only the author can choose among them. An item of a tuple is kept
 * too, because the later items would move up.
 */
export function refit(root: Schema, values: Schema, keysToDrop: string[]): { values: Schema; dropped: Dropped[] } {
  const reasons = reasonsToDrop(root, values, keysToDrop);
  const dropped: Dropped[] = [];

  /** The entries of an object or a list that stay. The others are added to `dropped`. */
  function keptMembers(container: object, containerPath: string[]): [string, unknown][] {
    const kept: [string, unknown][] = [];
    for (const [key, value] of Object.entries(container)) {
      const path = [...containerPath, key];
      const reason = reasons.get(JSON.stringify(path));
      if (reason) dropped.push({ place: placeName(path), value, reason });
      else kept.push([key, withoutDropped(value, path)]);
    }
    return kept;
  }

  function withoutDropped(value: unknown, path: string[]): unknown {
    if (Array.isArray(value)) return keptMembers(value, path).map(([, item]) => item);
    return isRecord(value) ? Object.fromEntries(keptMembers(value, path)) : value;
  }

  return { values: Object.fromEntries(keptMembers(values, [])), dropped };
}

/** Says why each value is to be dropped. The key is the value's path as JSON. */
function reasonsToDrop(root: Schema, values: Schema, keysToDrop: string[]): Map<string, string | undefined> {
  const reasons = new Map<string, string | undefined>();
  for (const { path, cause, message, isInTuple } of checkArguments(root, values)) {
    const isRejectedByItself = cause === 'type' || cause === 'value';
    if (isRejectedByItself && !isInTuple) reasons.set(JSON.stringify(path), message);
  }
  for (const name of keysToDrop) reasons.set(JSON.stringify([name]), 'The tool has no such parameter.');
  return reasons;
}

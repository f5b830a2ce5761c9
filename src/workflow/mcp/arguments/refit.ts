import { excerpt, isRecord } from '../../values.ts';
import { checkArguments } from './check.ts';
import type { Schema } from './shapes.ts';
import { placeName } from './values.ts';

/** A value that another schema has no place for. */
export interface Dropped {
  place: string;
  value: unknown;
  reason: string;
}

export const droppedInWords = ({ place, value, reason }: Dropped): string =>
  `${place} = ${excerpt(JSON.stringify(value), 80)}. ${reason}`;

/**
 * Moves values to another schema. Only the very item or field that it rejects is dropped, and each of `gone`.
 * What breaks a rule about several values is kept, since only the author can say which must go. So is an item of a
 * tuple, without which the later ones would move up.
 */
export function refit(root: Schema, values: Schema, gone: string[]): { values: Schema; dropped: Dropped[] } {
  const reasons = new Map<string, string | undefined>();
  for (const { path, cause, message, isInTuple } of checkArguments(root, values)) {
    if ((cause === 'type' || cause === 'value') && !isInTuple) reasons.set(JSON.stringify(path), message);
  }
  for (const name of gone) reasons.set(JSON.stringify([name]), 'The tool has no such parameter.');
  const dropped: Dropped[] = [];

  function keptMembers(container: object, outer: string[]): [string, unknown][] {
    return Object.entries(container).flatMap(([key, value]): [string, unknown][] => {
      const path = [...outer, key];
      const reason = reasons.get(JSON.stringify(path));
      if (reason) {
        dropped.push({ place: placeName(path), value, reason });
        return [];
      }
      if (Array.isArray(value)) return [[key, keptMembers(value, path).map(([, item]) => item)]];
      return [[key, isRecord(value) ? Object.fromEntries(keptMembers(value, path)) : value]];
    });
  }

  return { values: Object.fromEntries(keptMembers(values, [])), dropped };
}

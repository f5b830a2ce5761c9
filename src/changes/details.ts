import { diffWordsWithSpace } from 'diff';
import { isSame } from '../workflow/three-way.ts';
import { isRecord } from '../workflow/values.ts';

/** A piece of a changed text. Long unchanged stretches are cut to the words beside a change. */
export interface Words {
  text: string;
  change?: 'added' | 'removed';
}

export interface Detail {
  field: string;
  words: Words[];
}

const CONTEXT = 30;
/** Past this many changed words a text counts as rewritten, since the search for them takes the square of their number. */
const MAX_CHANGED_WORDS = 400;

export function wordsOf(before: string, after: string): Words[] {
  const parts = (before && after && diffWordsWithSpace(before, after, { maxEditLength: MAX_CHANGED_WORDS })) || [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return parts.flatMap(({ value, added, removed }, index): Words[] => {
    if (added || removed) return value ? [{ text: value, change: added ? 'added' : 'removed' }] : [];
    const [head, tail] = [
      index > 0 ? value.slice(0, CONTEXT) : '',
      index < parts.length - 1 ? value.slice(-CONTEXT) : '',
    ];
    return [
      {
        text:
          head.length + tail.length + 10 < value.length
            ? `${head.replace(/\s\S*$/, ' ')}…${tail.replace(/^\S*\s/, ' ')}`
            : value,
      },
    ];
  });
}

const asText = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

/** A list of branches, inputs or the like, by what each is called. */
function byName(value: unknown): unknown {
  if (!Array.isArray(value) || value.length === 0 || !value.every(isRecord)) return value;
  const entries = value.map(({ id, ...item }) => [item.name ?? item.label, item]);
  const named = Object.fromEntries(entries);
  return Object.keys(named).length === value.length && entries.every(([name]) => name) ? named : value;
}

const ARGUMENTS = /^(?:arguments|parameterValues)\./;

/** The fields in which two values differ, each with its changed words. */
export function detailsOf(before: unknown, after: unknown, field = ''): Detail[] {
  if (isSame(before, after)) return [];
  // In a tool's arguments an id, a null and an empty object all say something.
  const isExact = ARGUMENTS.test(field);
  const [was, now] = [before, after].map((value) => (isExact ? value : byName(value ?? {})));
  if (isRecord(was) && isRecord(now)) {
    const inner = Object.keys({ ...was, ...now }).flatMap((key) =>
      detailsOf(was[key], now[key], [field, key].filter(Boolean).join('.')),
    );
    if (!Array.isArray(before) || !Array.isArray(after)) return inner;
    const order = (one: object, other: object): string =>
      Object.keys(one)
        .filter((key) => key in other)
        .join(', ');
    return [...inner, ...detailsOf(order(was, now), order(now, was), `order of ${field}`)];
  }
  // Quotes show the difference between "7" and 7.
  const [a, b] =
    asText(before) === asText(after)
      ? [JSON.stringify(before), JSON.stringify(after)]
      : [asText(before), asText(after)];
  return [{ field, words: wordsOf(a ?? '', b ?? '') }];
}

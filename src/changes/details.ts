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

export interface Change {
  change: 'added' | 'removed' | 'changed' | 'rewired';
  subject:
    | 'step'
    | 'hook'
    | 'pre-approval'
    | 'sub-flow'
    | 'called workflow'
    | 'settings'
    | 'way around the required check';
  name: string;
  /** It changes what may run, what may run without a prompt, which checks must run, or whether a run fails. */
  sensitive: boolean;
  details: Detail[];
  nodeId?: string;
  flowId?: string;
  /** The change is in this workflow, which the compared one calls. */
  calledWorkflow?: string;
}

/** How many unchanged characters are shown on each side of a change. */
const CONTEXT_LENGTH = 30;
/** Leaving out this many characters, or fewer, is not worth an ellipsis. */
const MIN_CUT_LENGTH = 10;
/** Past this many changed words a text counts as rewritten, since the search for them takes the square of their number. */
const MAX_CHANGED_WORDS = 400;

/** Cuts unchanged text to the whole words beside a change. */
function shortened(
  text: string,
  { followsChange, precedesChange }: { followsChange: boolean; precedesChange: boolean },
): string {
  const head = followsChange ? text.slice(0, CONTEXT_LENGTH) : '';
  const tail = precedesChange ? text.slice(-CONTEXT_LENGTH) : '';
  if (text.length - head.length - tail.length <= MIN_CUT_LENGTH) return text;
  const headWithoutLastWord = head.replace(/\s\S*$/, ' ');
  const tailWithoutFirstWord = tail.replace(/^\S*\s/, ' ');
  return `${headWithoutLastWord}…${tailWithoutFirstWord}`;
}

/**
 * Splits two texts into their removed, added and unchanged parts, and shortens the unchanged ones. If one text is
 * empty, or too many words changed, the old text is removed and the new one added as a whole.
 */
export function changedWords(before: string, after: string): Words[] {
  const hasBothTexts = before !== '' && after !== '';
  // The diff is undefined if too many words changed.
  const parts = hasBothTexts ? diffWordsWithSpace(before, after, { maxEditLength: MAX_CHANGED_WORDS }) : undefined;
  if (!parts) {
    const rewritten: Words[] = [
      { text: before, change: 'removed' },
      { text: after, change: 'added' },
    ];
    return rewritten.filter(({ text }) => text !== '');
  }
  return parts.map(({ value, added, removed }, index): Words => {
    if (added) return { text: value, change: 'added' };
    if (removed) return { text: value, change: 'removed' };
    return { text: shortened(value, { followsChange: index > 0, precedesChange: index < parts.length - 1 }) };
  });
}

const asJson = (value: unknown): string => JSON.stringify(value) ?? '';
const asText = (value: unknown): string => (typeof value === 'string' ? value : asJson(value));

/**
 * Turns a list of branches, inputs or the like into an object by name, so that items are compared by name and not by
 * position. Their ids are left out, so a new id alone is no change. Returns the value unchanged unless each item has
 * a name of its own.
 */
function byName(value: unknown): unknown {
  if (!Array.isArray(value) || value.length === 0 || !value.every(isRecord)) return value;
  const entries = value.map(({ id, ...item }) => [item.name ?? item.label, item]);
  const named = Object.fromEntries(entries);
  const hasUniqueNames = Object.keys(named).length === value.length && entries.every(([name]) => name);
  return hasUniqueNames ? named : value;
}

/** Joins the keys that both objects have with commas, in the order of the first. */
function sharedKeysInOrder(first: object, second: object): string {
  return Object.keys(first)
    .filter((key) => key in second)
    .join(', ');
}

/** Matches the path of a tool's argument, or of a value inside one. */
const ARGUMENT_PATH = /^(?:arguments|parameterValues)\./;

/** A tool's arguments are compared exactly. Elsewhere, list items are matched by name, and a missing value is `{}`. */
function comparableForm(value: unknown, field: string): unknown {
  return ARGUMENT_PATH.test(field) ? value : byName(value ?? {});
}

function printedDifference(before: unknown, after: unknown): Words[] {
  // "7" and 7 are the same as text. Only the quotes of JSON show the difference.
  const print = asText(before) === asText(after) ? asJson : asText;
  return changedWords(print(before), print(after));
}

/** The fields in which two values differ, each with its changed words. `field` is the dotted path to the two values. */
export function changedFields(before: unknown, after: unknown, field = ''): Detail[] {
  if (isSame(before, after)) return [];
  const oldFields = comparableForm(before, field);
  const newFields = comparableForm(after, field);
  if (!isRecord(oldFields) || !isRecord(newFields)) return [{ field, words: printedDifference(before, after) }];

  const details = Object.keys({ ...oldFields, ...newFields }).flatMap((key) => {
    const path = [field, key].filter((part) => part !== '').join('.');
    return changedFields(oldFields[key], newFields[key], path);
  });
  const areLists = Array.isArray(before) && Array.isArray(after);
  return areLists ? [...details, ...changedOrder(oldFields, newFields, field)] : details;
}

/** A comparison by name does not notice that a list was reordered, so this compares the order of the names. */
function changedOrder(oldItems: object, newItems: object, field: string): Detail[] {
  const oldOrder = sharedKeysInOrder(oldItems, newItems);
  const newOrder = sharedKeysInOrder(newItems, oldItems);
  return changedFields(oldOrder, newOrder, `order of ${field}`);
}

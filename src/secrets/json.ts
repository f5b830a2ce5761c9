import { type FoundSecret, findSecrets, firstByValue, isDistinctive } from './find.ts';
import { finderOf } from './finder.ts';
import { looksRandom } from './harmless.ts';

export type JsonPath = (string | number)[];

export interface PlacedSecret extends FoundSecret {
  /** The path of the text that holds the secret. For a secret in a key, the path of that member. */
  path: JsonPath;
}

interface Place {
  /** Valid only during the visit. */
  path: JsonPath;
  /** The name of the field that holds the text. Absent if the text is a key. */
  field?: string;
}

/** Changes each text of a JSON value, keys included. What does not change keeps its identity. */
export function mapTexts<Value>(whole: Value, change: (text: string, place: Place) => string): Value {
  const path: JsonPath = [];
  function visit(value: unknown, field: string): unknown {
    if (typeof value === 'string') return change(value, { path, field });
    if (typeof value !== 'object' || value === null) return value;
    const isList = Array.isArray(value);
    let hasChanged = false;
    const entries = Object.entries(value).map(([key, item]) => {
      path.push(isList ? Number(key) : key);
      const newKey = isList ? key : change(key, { path });
      const newItem = visit(item, isList ? field : fieldOf(value, key, field));
      path.pop();
      hasChanged ||= newKey !== key || newItem !== item;
      return [newKey, newItem];
    });
    if (!hasChanged) return value;
    return isList ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }
  return visit(whole, '') as Value;
}

/**
 * The field name by which the value at `key` is judged. A `default` gets the name of the input, parameter or schema
 * property that it belongs to, so the default of `api_token` is judged as `api_token`.
 */
function fieldOf(holder: object, key: string, holderField: string): string {
  if (key !== 'default') return key;
  return 'name' in holder && typeof holder.name === 'string' ? holder.name : holderField;
}

const STRUCTURE = /^(?:type|mode|id|from|to|fromPort|toPort|event|is)$/;

/**
 * Whether a text is a plain word that is a key, or the value of a field such as `type`. Such a word is not searched,
 * because it may equal a known password by chance.
 */
function isStructure(text: string, { field }: Place): boolean {
  const isKeyOrStructuralField = field === undefined || STRUCTURE.test(field);
  return isKeyOrStructuralField && /^[A-Za-z]+$/.test(text);
}

/** Like `mapTexts`, but leaves the structure alone, so that a password such as `node` does not rename `nodes`. */
export function mapContent<Value>(whole: Value, change: (text: string, place: Place) => string): Value {
  return mapTexts(whole, (text, place) => (isStructure(text, place) ? text : change(text, place)));
}

export function forEachText(whole: unknown, visit: (text: string, place: Place) => void): void {
  mapTexts(whole, (text, place) => {
    visit(text, place);
    return text;
  });
}

function searchEachText(whole: unknown, known: readonly string[]): PlacedSecret[] {
  const found: PlacedSecret[] = [];
  forEachText(whole, (text, place) => {
    if (isStructure(text, place)) return;
    const { path, field } = place;
    for (const secret of findSecrets(text, { known, field })) found.push({ ...secret, path: [...path] });
  });
  return found;
}

/** The texts that the JSON Schemas in a value offer as `enum` or `const`. */
function schemaChoicesIn(whole: unknown): Set<string> {
  const choices = new Set<string>();
  forEachText(whole, (text, { field }) => {
    if (field === 'enum' || field === 'const') choices.add(text);
  });
  return choices;
}

/**
 * The secrets in a JSON value. `known` has values that are already known to be secret. A secret that is recognised by
 * its name is also found wherever else it occurs, unless it is so short that it could occur there by chance.
 */
export function findSecretsInJson(whole: unknown, known: readonly string[] = []): PlacedSecret[] {
  const firstFindings = firstByValue(searchEachText(whole, known));
  if (firstFindings.size === 0) return [];
  const distinctive = [...firstFindings.keys()].filter(isDistinctive);
  const occurrences = searchEachText(whole, [...distinctive, ...known]);

  // A value from the user's config may also be one of the choices in a tool's schema. Such a value is not a secret,
  // unless it looks random.
  const choices = schemaChoicesIn(whole);
  const secrets = occurrences.filter(({ value }) => !choices.has(value) || looksRandom(value));
  // The second search was given only the values, so `kind` and `variable` are taken from the first.
  return secrets.map((secret) => ({ ...secret, ...firstFindings.get(secret.value), path: secret.path }));
}

/** Replaces each of the secrets in the texts where it was found. */
export function replaceSecrets<Value>(
  whole: Value,
  secrets: PlacedSecret[],
  replace: (value: string, path: JsonPath, textBefore: string) => string,
): Value {
  if (secrets.length === 0) return whole;
  const places = new Set(secrets.map(({ path }) => path.join('\n')));
  const finder = finderOf(secrets.map(({ value }) => value));
  return mapContent(whole, (text, { path }) => {
    if (!places.has(path.join('\n'))) return text;
    return finder.replaceIn(text, (value, at) => replace(value, path, text.slice(0, at)));
  });
}

import { type FoundSecret, findSecrets, isDistinctive } from './find.ts';
import { looksRandom } from './harmless.ts';
import { patternOf } from './spellings.ts';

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

/** The secrets in a JSON value. A secret that is recognised by its name is also found wherever else it occurs. */
export function findSecretsInJson(whole: unknown, known: readonly string[] = []): PlacedSecret[] {
  const choices = new Set<string>();
  function search(values: readonly string[]): PlacedSecret[] {
    const found: PlacedSecret[] = [];
    // This only visits the texts, so each is returned as it is.
    mapTexts(whole, (text, place) => {
      const { path, field } = place;
      if (field === 'enum' || field === 'const') choices.add(text);
      if (isStructure(text, place)) return text;
      for (const secret of findSecrets(text, { known: values, field })) found.push({ ...secret, path: [...path] });
      return text;
    });
    return found;
  }
  const firstPass = search(known);
  if (firstPass.length === 0) return [];
  // The second pass knows only the values, so each keeps the description of its first finding.
  const described = new Map(firstPass.toReversed().map(({ path, ...secret }) => [secret.value, secret]));
  // A value from the user's config may also be one of the `enum` choices in a tool's schema. Such a value is not a
  // secret, unless it looks random.
  const isChoice = (value: string): boolean => choices.has(value) && !looksRandom(value);
  const distinctive = [...described.keys()].filter(isDistinctive);
  return search([...distinctive, ...known])
    .filter(({ value }) => !isChoice(value))
    .map((secret) => ({ ...secret, ...described.get(secret.value) }));
}

/** Replaces each of the secrets in the texts where it was found. */
export function replaceSecrets<Value>(
  whole: Value,
  secrets: PlacedSecret[],
  replace: (value: string, path: JsonPath, textBefore: string) => string,
): Value {
  if (secrets.length === 0) return whole;
  const places = new Set(secrets.map(({ path }) => path.join('\n')));
  const pattern = patternOf(secrets.map(({ value }) => value));
  return mapTexts(whole, (text, { path }) => {
    if (!places.has(path.join('\n'))) return text;
    return text.replace(pattern, (value, at: number) => replace(value, path, text.slice(0, at)));
  });
}

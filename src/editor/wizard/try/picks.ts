// Turns a click on a value in a tool's result into a change to the step's fields.
import { nameClaimer, toName } from '../../../workflow/names.ts';
import type { FieldType, ItemField, Output } from '../../../workflow/results.ts';
import { isSameJson, patched } from '../../../workflow/values.ts';

/** What a step keeps from trying its tool. */
export interface FieldsAndSample {
  outputs?: Output[];
  sample?: unknown;
}

/** Returns undefined for an object and for null, which a field cannot hold. */
export function fieldTypeOf(value: unknown): FieldType | undefined {
  if (Array.isArray(value)) return 'list';
  const type = typeof value;
  return type === 'string' || type === 'number' || type === 'boolean' ? type : undefined;
}

export function fieldAt(outputs: Output[], path: string[]): Output | undefined {
  return outputs.find((output) => isSameJson(output.path ?? [output.name], path));
}

/** Names a field after its key. If that name is taken, the key above it comes first, as in `author-name`. */
function nameFor(outputs: Output[], path: string[], resultKeys: string[]): string {
  const isListIndex = (key: string): boolean => /^\d+$/.test(key);
  const keys = path.filter((key) => !isListIndex(key));
  // The result's other top-level keys count as taken, because a field of the same name would hide them.
  const ownTopKey = path.length === 1 ? path[0] : undefined;
  const otherTopKeys = resultKeys.filter((key) => key !== ownTopKey);
  const taken = [...outputs.map(({ name }) => name), ...otherTopKeys];
  // An empty path means that the whole result is a list.
  const fallback = path.length === 0 ? 'items' : 'item';
  const nameFromLastKeys = (count: number): string => toName(keys.slice(-count).join('-'), fallback);
  const shortName = nameFromLastKeys(1);
  const name = taken.includes(shortName) ? nameFromLastKeys(2) : shortName;
  const makeUnique = nameClaimer(taken);
  return makeUnique(name);
}

/** Adds a field for the value at `path`, or removes the one that is there. `resultKeys` are the result's top keys. */
export function toggleField(outputs: Output[], path: string[], type: FieldType, resultKeys: string[]): Output[] {
  const existing = fieldAt(outputs, path);
  if (existing) return outputs.filter((output) => output !== existing);
  return [...outputs, { name: nameFor(outputs, path, resultKeys), type, path }];
}

/** Adds or removes a field of the items of the list at `path`. The list becomes a field, if it is not one yet. */
export function toggleItemField(outputs: Output[], path: string[], field: ItemField, resultKeys: string[]): Output[] {
  const withList = fieldAt(outputs, path) ? outputs : toggleField(outputs, path, 'list', resultKeys);
  const list = fieldAt(withList, path);
  const before = list?.itemFields ?? [];
  const others = before.filter(({ name }) => name !== field.name);
  const wasPicked = others.length < before.length;
  const after = wasPicked ? others : [...before, field];
  const itemFields = after.length > 0 ? after : undefined;
  return withList.map((output) => (output === list ? patched(output, { itemFields }) : output));
}

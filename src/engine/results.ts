import { UserError } from '../workflow/errors.ts';
import { wouldRound } from '../workflow/numbers.ts';
import type { FieldType, Output } from '../workflow/results.ts';
import { excerpt, isRecord, recordOf } from '../workflow/values.ts';
import type { HookOutcome } from './events.ts';
import { parseIfJson, resultAt } from './variables.ts';

const TYPE_WORDS: Record<FieldType, string> = {
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
  list: 'a list',
};

const shown = (value: unknown): string => excerpt(JSON.stringify(value), 80);

/** Goes before a command's output when only its end was kept. */
export const truncationNote = (characters: number): string =>
  `(The first ${characters.toLocaleString('en')} characters are cut.)\n`;

/** Throws if the value is truncated output, in which something that seems missing may only have been cut. */
export function assertNotTruncated(value: unknown): void {
  if (typeof value !== 'string' || !/^\(The first [\d,]+ characters are cut\.\)\n/.test(value)) return;
  throw new UserError('invalid', "The command's output was too long to keep whole. Have it print less.");
}

function placeholderOf({ type, choices = [], itemFields }: Output): string {
  const choiceList = choices.map((choice) => JSON.stringify(choice)).join('|');
  switch (type) {
    case 'string':
      return choiceList || '"..."';
    case 'number':
      return 'NUMBER';
    case 'boolean':
      return 'true|false';
    case 'list':
      return itemFields?.length ? '[{...}, ...]' : `[${choiceList || '...'}]`;
  }
}

/** A result to copy and fill in, such as `{"files": [...], "risk": "low"|"high"}`. */
export function shapeOf(outputs: Output[]): string {
  const fields = outputs.map((output) => `${JSON.stringify(output.name)}: ${placeholderOf(output)}`);
  return `{${fields.join(', ')}}`;
}

/** Checks that the result has the field, with its type and within its choices. Returns at most one problem. */
function fieldProblems({ name, type, choices = [] }: Output, result: Record<string, unknown>): string[] {
  if (!Object.hasOwn(result, name)) return [`"${name}" is missing`];
  const value = result[name];
  // Runsheet's JSON parsing turns a number that it would have to round, such as a long id, into a string.
  if (type === 'number' && typeof value === 'string' && wouldRound(value)) {
    return [`"${name}" has more digits than a JavaScript number can hold, so its type must be string`];
  }
  const hasType = type === 'list' ? Array.isArray(value) : typeof value === type;
  if (!hasType) return [`"${name}" must be ${TYPE_WORDS[type]}, not ${shown(value)}`];
  const hasChoices = choices.length > 0 && (type === 'string' || type === 'list');
  if (!hasChoices) return [];
  const unknownItems = [value].flat().filter((item) => !choices.includes(item as string));
  if (unknownItems.length === 0) return [];
  return [`"${name}" must be one of ${choices.map(shown).join(', ')}, not ${shown(unknownItems[0])}`];
}

/** Parses a result and checks its fields. The error lists every problem. Extra fields are allowed. */
export function parseResult(outputs: Output[], text: string): Record<string, unknown> {
  assertNotTruncated(text);
  const result = parseIfJson(text);
  if (!isRecord(result)) throw new UserError('invalid', `It must be a JSON object: ${shapeOf(outputs)}`);
  const problems = outputs.flatMap((output) => fieldProblems(output, result));
  if (problems.length > 0) throw new UserError('invalid', `${problems.join('; ')}.`);
  return result;
}

/** What a tool returned: its structured content as `data`, and its text as `result`. */
export type ToolReply = Pick<HookOutcome, 'data' | 'result'>;

/** Returns a tool's structured content. Without any, it returns the text, parsed if that is JSON. */
export const toolValueOf = ({ data, result }: ToolReply): unknown => data ?? parseIfJson(result);

/**
 * Takes a step's fields from its tool's real result, and returns them by name beside the result's own keys.
 * The error lists every field that is missing or has the wrong type.
 */
export function parseToolResult(outputs: Output[], reply: ToolReply): Record<string, unknown> {
  const whole = toolValueOf(reply);
  const fields = outputs.map(({ name, type, path = [name] }): [string, unknown] => {
    // An empty path means the whole result. For that path, `resultAt` would give only the unparsed text.
    const value = path.length === 0 ? whole : resultAt(reply, path);
    // A tool may return a list as JSON inside a string.
    return [name, type === 'list' ? parseIfJson(value) : value];
  });
  const result = { ...recordOf(whole), ...Object.fromEntries(fields) };
  const problems = outputs.flatMap((output) => {
    const { name, path = [name] } = output;
    if (result[name] !== undefined) return fieldProblems(output, result);
    return `"${name}" is missing, because the tool's result has no ${path.join('.') || 'value'}`;
  });
  if (problems.length > 0) throw new UserError('invalid', `${problems.join('; ')}.`);
  return result;
}

/**
 * A lone number is valid JSON, but is read as a list with one line. That is what a command prints when it lists numbers
 * and finds only one.
 */
function isJsonOtherThanNumber(text: string): boolean {
  try {
    return typeof JSON.parse(text) !== 'number';
  } catch {
    return false;
  }
}

/** The start of a JSON list or object that does not parse. Read as lines, it would give items that nobody meant. */
const BROKEN_JSON = /^\s*(?:\[\s*(?:["'{]|$)|\{\s*\n)/;

/** Returns the items of a list. Text is read as a JSON list, or else as one item on each line. */
export function parseItems(value: unknown): unknown[] {
  assertNotTruncated(value);
  const parsed = parseIfJson(value);
  if (Array.isArray(parsed)) return parsed;
  // `parseIfJson` parses only lists and objects, so JSON such as `null` or `"a"` is still text here. It is refused too,
  // except for a lone number, which counts as one line.
  if (typeof parsed !== 'string' || isJsonOtherThanNumber(parsed)) {
    throw new UserError('invalid', `It must be a JSON list, but is ${shown(parsed)}. Put a single item in [brackets].`);
  }
  if (BROKEN_JSON.test(parsed)) {
    throw new UserError('invalid', `It must be a JSON list, or have one item on each line, but is ${shown(value)}.`);
  }
  const lines = parsed.split('\n').map((line) => line.trim());
  return lines.filter((line) => line !== '');
}

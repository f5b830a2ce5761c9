import { isRecord } from '../../workflow/values.ts';
import { type Coerce, type FieldSchema, fits, keyword, toNumber } from '../conform.ts';
import { quoted, setAside } from '../report.ts';

/** Studio never checked types, so a wrong value is converted, or else set aside. */
export const coerce: Coerce = (owner, key, shape, log) => {
  const value = owner[key];
  // A value that is already a list comes here only from `recordsIn`, because some of its items are not objects.
  if (shape.type === 'array' && Array.isArray(value)) {
    const strays = value.filter((item) => !isRecord(item));
    owner[key] = value.filter(isRecord);
    setAside(owner, key, strays);
    log.note('VALUE_SET_ASIDE', `"${key}" cannot hold ${quoted(strays)}, which is kept in "originalValues".`);
    return;
  }
  const converted = convert(value, shape);
  if (converted !== undefined && fits(converted, shape)) {
    owner[key] = converted;
    log.note('VALUE_CONVERTED', `"${key}" was ${quoted(value)} and is now ${quoted(converted)}.`);
  } else {
    delete owner[key];
    setAside(owner, key, value);
    log.note('VALUE_SET_ASIDE', `"${key}" cannot be ${quoted(value)}, which is kept in "originalValues".`);
  }
};

/** Converts a value to the schema's type. Returns undefined if no conversion would keep its meaning. */
function convert(value: unknown, { type, items, enum: choices }: FieldSchema): unknown {
  if (choices) return choices.find((choice) => keyword(choice) === keyword(value));
  switch (type) {
    case 'string':
      return toText(value);
    case 'number':
    case 'integer':
      return toNumber(value);
    case 'boolean':
      return typeof value === 'object' ? undefined : FLAGS.get(String(value).toLowerCase());
    case 'array':
      return toList(value, items);
    default:
      // PHP and Lua write an empty object as an empty list.
      return isEmpty(value) ? {} : undefined;
  }
}

function isEmpty(value: unknown): boolean {
  return typeof value === 'object' ? Object.keys(value ?? {}).length === 0 : value === '';
}

function toText(value: unknown): string | undefined {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (!Array.isArray(value) || !value.every((item) => typeof item === 'string')) return undefined;
  // A list of tool names becomes the comma-separated form, and a list of sentences becomes lines.
  const areToolNames = value.every((item) => /^[\w*-]+(\(.*\))?$/.test(item));
  return value.join(areToolNames ? ', ' : '\n');
}

/** Returns undefined unless the value is empty, or looks like one item of the list. */
function toList(value: unknown, itemShape: FieldSchema | undefined): unknown[] | undefined {
  if (isEmpty(value)) return [];
  // PowerShell writes a list of one as the item alone.
  const isOneItem = isRecord(value) && itemShape?.required?.some((key) => key in value);
  return isOneItem ? [value] : undefined;
}

const FLAGS = new Map([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

import { isRecord } from '../../workflow/values.ts';
import { type Coerce, type FieldSchema, fits, keyword, toNumber } from '../conform.ts';
import { quoted, setAside } from '../report.ts';

/** Studio never checked types, so a wrong value is converted, or else set aside. */
export const coerce: Coerce = (owner, key, shape, log) => {
  const value = owner[key];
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

/** Only conversions that keep the meaning. */
function convert(value: unknown, { type, items, enum: choices }: FieldSchema): unknown {
  if (choices) return choices.find((choice) => keyword(choice) === keyword(value));
  const isEmpty = value === '' || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
  switch (type) {
    case 'string':
      if (typeof value === 'number' || typeof value === 'boolean') return String(value);
      return Array.isArray(value) && value.every((item) => typeof item === 'string') ? joined(value) : undefined;
    case 'number':
    case 'integer':
      return toNumber(value);
    case 'boolean':
      if (typeof value === 'object') return undefined;
      return FLAGS.get(String(value).toLowerCase());
    case 'array':
      if (isEmpty) return [];
      // PowerShell writes a list of one as the item alone.
      return isRecord(value) && items?.required?.some((key) => key in value) ? [value] : undefined;
    default:
      // PHP and Lua write an empty object as an empty list.
      return isEmpty ? {} : undefined;
  }
}

const FLAGS = new Map([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

/** A list of tool names becomes the comma-separated form; a list of sentences becomes lines. */
const joined = (texts: string[]): string =>
  texts.join(texts.every((text) => /^[\w*-]+(\(.*\))?$/.test(text)) ? ', ' : '\n');

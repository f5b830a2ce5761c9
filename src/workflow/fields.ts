import { UserError } from './errors.ts';
import { closestName } from './names.ts';
import { excerpt, isRecord } from './values.ts';

const FLAGS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

const isScalar = (value: unknown): value is string | number | boolean => value !== null && typeof value !== 'object';

function asText(value: unknown): string {
  if (isScalar(value)) return String(value).trim();
  return Array.isArray(value) && value.every(isScalar) ? `[${value.join(', ')}]` : JSON.stringify(value);
}

/**
 * Reads a YAML mapping that a person wrote. It accepts the usual loose spellings, and its errors name the field's
 * path.
 */
export class FieldReader {
  readonly raw: Record<string, unknown>;
  private readonly path: string;

  constructor(value: unknown, path = '') {
    if (!isRecord(value)) {
      throw new UserError('invalid', `${path || 'The file'} must contain "key: value" lines, not ${shown(value)}.`);
    }
    this.raw = value;
    this.path = path;
  }

  has(key: string): boolean {
    return Object.hasOwn(this.raw, key) && this.raw[key] !== null;
  }

  /** Returns an error to throw. `fault` is the rest of a sentence that begins with the field's path. */
  refusal(key: string, fault: string): UserError {
    return new UserError('invalid', `${this.pathOf(key)} ${fault}`);
  }

  /**
   * Throws on a key that looks like a misspelling of a known key, since it would be silently ignored. Others are
   * allowed.
   */
  refuseMisspelledKeys(known: string[]): this {
    // A known key that is present as well cannot be the one that was meant.
    const absent = known.filter((key) => !Object.hasOwn(this.raw, key));
    for (const key of Object.keys(this.raw).filter((other) => !known.includes(other))) {
      const meant = closestName(key, absent);
      if (meant) throw this.refusal(key, `is not a known key. Did you mean "${meant}"?`);
    }
    return this;
  }

  text(key: string): string | undefined {
    if (!this.has(key)) return undefined;
    if (!isScalar(this.raw[key])) throw this.refusal(key, `must be text, not ${shown(this.raw[key])}. Quote it.`);
    return asText(this.raw[key]) || undefined;
  }

  requiredText(key: string): string {
    const text = this.text(key);
    if (text === undefined) throw this.refusal(key, 'is missing. Add it.');
    return text;
  }

  flag(key: string): boolean | undefined {
    if (!this.has(key)) return undefined;
    const flag = FLAGS.get(asText(this.raw[key]).toLowerCase());
    if (flag === undefined) throw this.refusal(key, `must be true or false, not ${shown(this.raw[key])}.`);
    return flag;
  }

  /** Distinct names, from a list or from one text with commas. */
  names(key: string): string[] {
    const value = this.has(key) ? this.raw[key] : [];
    const items: unknown[] = isScalar(value) ? String(value).split(',') : [value].flat();
    const wrong = items.find((item) => item !== null && !isScalar(item));
    if (wrong) throw this.refusal(key, `must be a list of names, but contains ${shown(wrong)}.`);
    return [...new Set(items.filter(isScalar).map(asText).filter(Boolean))];
  }

  /** Lines such as `url` or `type: security`, from a list of them or from a mapping. */
  lines(key: string): string[] {
    if (!this.has(key)) return [];
    const items = [this.raw[key]].flat().filter((item) => item !== null);
    return items.flatMap((item) => {
      if (!isRecord(item)) return [asText(item)];
      return Object.entries(item).map(([name, value]) => (value === null ? name : `${name}: ${asText(value)}`));
    });
  }

  mapping(key: string): FieldReader {
    return new FieldReader(this.has(key) ? this.raw[key] : {}, this.pathOf(key));
  }

  mappings(key: string): FieldReader[] {
    const value = this.has(key) ? this.raw[key] : [];
    if (!Array.isArray(value)) throw this.refusal(key, 'must be a list. Start each item with "- ".');
    return value.map((item, index) => new FieldReader(item, `${this.pathOf(key)}[${index}]`));
  }

  private pathOf(key: string): string {
    return [this.path, excerpt(key, 60)].filter(Boolean).join('.');
  }
}

const shown = (value: unknown): string => excerpt(JSON.stringify(value) ?? 'nothing', 60);

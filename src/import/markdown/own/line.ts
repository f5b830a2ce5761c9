import { SLOT } from '../../../export/wording.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { parseKeepingDigits } from '../../../workflow/numbers.ts';
import { refusal } from '../../refusal.ts';

const [CODE, ESCAPED] = ['\ue000', '\ue001'];
const ESCAPE = /\\([!-/:-@[-`{-~])/g;
const ESCAPE_OR_CODE = /\\[!-/:-@[-`{-~]|[\ue000\ue001]|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/gs;

/** Of the same length, with code spans and escapes blotted out, so that no phrase of ours is found inside them. */
const masked = (markdown: string): string =>
  markdown.replace(ESCAPE_OR_CODE, (found, ticks) => (ticks ? CODE : ESCAPED).repeat(found.length));

export const unescaped = (markdown: string): string => markdown.replace(ESCAPE, '$1');

const expressions = new Map<string, RegExp>();

function expressionOf(before: string, phrase: string, after: string): RegExp {
  const key = before + phrase + after;
  const known = expressions.get(key);
  if (known) return known;
  const pieces = phrase.split(SLOT);
  const literal = (index: number): string => masked(pieces[index] ?? '').replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const parts = pieces.map((piece, index) => {
    if (index % 2 === 0) return literal(index);
    if (piece !== '{}') return `(${CODE}+)`;
    // Only the last slot may reach past the words after it, or a long line would take quadratic time.
    return pieces.lastIndexOf('{}') > index ? `((?:(?!${literal(index + 1)}).)*)` : '(.*?)';
  });
  const expression = new RegExp(`^${before}${parts.join('')}${phrase.endsWith('{}') ? '$' : after}`, 'ds');
  expressions.set(key, expression);
  return expression;
}

export function jsonIn(text: string): unknown {
  try {
    return parseKeepingDigits(text);
  } catch (error) {
    throw refusal(`This is not valid JSON: ${text.replace(/\s+/g, ' ').slice(0, 60)} (${messageOf(error)}). Mend it.`);
  }
}

/** One line of markdown, from which our phrases are taken until nothing is left. Each gives what stood in its slots. */
export class Line {
  #mask: string;

  constructor(public source = '') {
    this.#mask = masked(source);
  }

  /** The author's words, with their escapes undone. */
  get text(): string {
    return unescaped(this.source).trim();
  }

  /** What a code span holds. */
  get code(): string {
    const content = this.source.replace(/^(`+)(.*)\1$/s, '$2');
    return /^ .*\S.* $/s.test(content) ? content.slice(1, -1) : content;
  }

  get codes(): string[] {
    return Array.from(this.#mask.matchAll(new RegExp(`${CODE}+`, 'g')), ({ 0: span, index }) =>
      this.#slice(index, index + span.length),
    ).map(({ code }) => code);
  }

  get json(): unknown {
    return jsonIn(this.code);
  }

  take(phrase: string): Line[] | undefined {
    const found = expressionOf('', phrase, '').exec(this.#mask);
    return found ? this.#cut(found, found[0].length, this.source.length) : undefined;
  }

  takeLast(phrase: string): Line[] | undefined {
    if (!this.#mask.endsWith(masked(phrase.split(SLOT).at(-1) ?? ''))) return undefined;
    const found = expressionOf('(.*)', phrase, '$').exec(this.#mask);
    return found ? this.#cut(found, 0, found[1]?.length ?? 0).slice(1) : undefined;
  }

  takeWhole(phrase: string): Line[] | undefined {
    if (!this.#mask.endsWith(masked(phrase.split(SLOT).at(-1) ?? ''))) return undefined;
    const found = expressionOf('', phrase, '$').exec(this.#mask);
    return found ? this.#cut(found, 0, 0) : undefined;
  }

  takeRest(): Line {
    return this.take('{}')?.[0] ?? new Line();
  }

  startsWith(phrase: string): boolean {
    return expressionOf('', phrase, '').test(this.#mask);
  }

  #slice(from: number, to: number): Line {
    const line = new Line();
    [line.source, line.#mask] = [this.source.slice(from, to), this.#mask.slice(from, to)];
    return line;
  }

  #cut({ indices }: RegExpExecArray, keptFrom: number, keptTo: number): Line[] {
    const slots = (indices ?? []).slice(1).map((span) => this.#slice(span?.[0] ?? 0, span?.[1] ?? 0));
    [this.source, this.#mask] = [this.source.slice(keptFrom, keptTo), this.#mask.slice(keptFrom, keptTo)];
    return slots;
  }
}

/** The characters that can begin or end markdown syntax anywhere in a line. An underscore inside a word cannot. */
const INLINE_SYNTAX =
  /[`*[~]|<(?!=? )|\\(?=[!-/:-@[-`{-~]|$)|&(?=#?\w+;)|(?<![A-Za-z0-9_])_+|(?<!_)_+(?![A-Za-z0-9_])/g;
/** A mark that has a meaning at the start of a line. For a numbered list, it captures the digits and their `.` or `)`. */
const LINE_SYNTAX = /^(?:[#>+=|:-]|(\d+)([.)]))/;
// Controls, and the characters that are invisible or reorder a line.
const UNPRINTABLE =
  /[\u007f-\u009f\u00ad\u200b-\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufffe\uffff]|\udb40[\udc00-\udfff]/g;
const LINE_BREAK = /[\n\r\u0085\u2028\u2029]/g;

export const oneLine = (text: string): string => text.replace(/[\s\u0085]+/g, ' ').trim();

export function escapeInline(text: string): string {
  return oneLine(text).replace(INLINE_SYNTAX, (syntax) => syntax.replace(/./g, '\\$&'));
}

/** Text that begins a line, where more characters have a meaning. */
export function escapeLine(text: string): string {
  return escapeInline(text).replace(LINE_SYNTAX, (mark, digits, dot) => (digits ? `${digits}\\${dot}` : `\\${mark}`));
}

export function escapeComment(text: string): string {
  return text.replace(/(--!?)>/g, '$1&gt;').replaceAll('<!--', '&lt;!--');
}

/** One more backtick than any run inside, so that the text cannot close it. */
export function delimiterFor(text: string, shortest: number): string {
  let length = shortest;
  for (const run of text.match(/`+/g) ?? []) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

export function codeSpan(text: string): string {
  // Markdown has no empty code span, so one space stands for an empty text.
  const content = text === '' ? ' ' : text.replace(LINE_BREAK, ' ');
  const ticks = delimiterFor(content, 1);
  // Markdown removes one space from each end of a span, unless the span is blank. The padding protects a space or a
  // backtick at an end.
  const isBlank = content.trim() === '';
  const hasSpaceOrBacktickAtEnd = /^[` ]|[` ]$/.test(content);
  const padding = hasSpaceOrBacktickAtEnd && !isBlank ? ' ' : '';
  return ticks + padding + content + padding + ticks;
}

export function unicodeEscape(characters: string): string {
  return characters.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Prints JSON in which invisible characters, and the marks that open or close an HTML comment, are Unicode escapes. */
export function visibleJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent)
    .replace(UNPRINTABLE, unicodeEscape)
    .replace(/<(?=!--)|(?<=--!?)>/g, unicodeEscape);
}

/** Text as one word of a POSIX shell line. */
export const shellWord = (word: string): string =>
  /^[\w./=:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

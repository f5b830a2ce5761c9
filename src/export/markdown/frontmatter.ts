import { unicodeEscape, visibleJson } from './escape.ts';

/** A field that is `undefined` is left out. */
export type Frontmatter = Record<string, unknown>;

/** Text that YAML reads as a string without quotes, unless it is a `KEYWORD`. */
const PLAIN = /^[A-Za-z](?:[\w.,/()-]| (?=[\w(]))*$/;
const KEYWORD = /^(?:true|false|null|yes|no|on|off|y|n)$/i;

/**
 * Block-style YAML whose strings are bare words or JSON. A general YAML writer would leave `---` in a value,
 * and both Claude Code and the Agent Skills validator end the frontmatter there.
 */
export function printFrontmatter(fields: Frontmatter, comments: string[] = []): string {
  return ['---', ...linesOf(fields), ...comments.map(commentLine), '---'].join('\n');
}

/** Escaped like a string, so that it stays on its line and cannot end the frontmatter. */
const commentLine = (comment: string): string => `# ${quoted(comment).slice(1, -1)}`;

/** JSON in which the third hyphen of `---` is escaped. */
const quoted = (value: unknown): string => visibleJson(value).replace(/(?<=--)-/g, unicodeEscape);

function scalar(value: unknown): string {
  if (typeof value === 'string' && PLAIN.test(value) && !KEYWORD.test(value) && !value.includes('---')) return value;
  return quoted(value);
}

function hasEntries(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

/** The YAML lines of an object or an array. Undefined values are left out. */
function linesOf(collection: object): string[] {
  const entries = Object.entries(collection).filter(([, value]) => value !== undefined);
  if (Array.isArray(collection)) return entries.flatMap(([, item]) => listItemLines(item));
  return entries.flatMap(([key, value]) => fieldLines(key, value));
}

const indented = (line: string): string => `  ${line}`;

function listItemLines(item: unknown): string[] {
  if (!hasEntries(item)) return [`- ${scalar(item)}`];
  return linesOf(item).map((line, index) => (index === 0 ? `- ${line}` : indented(line)));
}

function fieldLines(key: string, value: unknown): string[] {
  if (!hasEntries(value)) return [`${scalar(key)}: ${scalar(value)}`];
  return [`${scalar(key)}:`, ...linesOf(value).map(indented)];
}

// The one place that says where a markdown file's frontmatter begins and ends. It parses no YAML.

interface FrontmatterBlock {
  /** The text between the two lines of `---`. */
  yaml: string;
  yamlStart: number;
  /** The offset just after the closing `---`, before its line break. Undefined if the frontmatter never ends. */
  end?: number;
}

const OPENING_LINE = /^\s*---[^\S\r\n]*(?:\r\n?|\n)/;
const CLOSING_LINE = /^---[^\S\r\n]*$/m;
const FIRST_CONTENT_LINE = /^[ \t]*[^\s#].*/m;
const KEY = /^[ \t]*["']?[\w-]+["']? ?:/;
/** The start of a mapping in flow style, an explicit key, an anchor or a tag. */
const YAML_SIGN = /^[ \t]*(?:[{?&]|!!)/;
/** The word `hooks`, or a YAML escape with which a quoted key could spell it. */
export const MAY_NAME_HOOKS = /hooks|\\(?:[xuU][\da-fA-F]{2}|[\r\n])/;

/**
 * Finds frontmatter as its author meant it. A horizontal rule that is followed by prose is not frontmatter.
 * Frontmatter with no closing line takes the rest of the text, and is returned without `end`.
 */
export function findFrontmatter(text: string): FrontmatterBlock | undefined {
  const yamlStart = OPENING_LINE.exec(text)?.[0].length;
  if (yamlStart === undefined) return undefined;
  const rest = text.slice(yamlStart);
  const closing = CLOSING_LINE.exec(rest);
  const yaml = closing ? rest.slice(0, closing.index) : rest;
  const looksLikeYaml = yaml.trim() === '' || KEY.test(firstContentLineOf(yaml)) || maySetKeysInClaudeCode(rest);
  if (!looksLikeYaml) return undefined;
  if (!closing) return { yaml, yamlStart };
  return { yaml, yamlStart, end: yamlStart + closing.index + closing[0].length };
}

const firstContentLineOf = (yaml: string): string => FIRST_CONTENT_LINE.exec(yaml)?.[0] ?? '';

/** Whether Claude Code, which parses all text up to the next `---` as YAML, might find a key with a value in it. */
function maySetKeysInClaudeCode(afterOpeningLine: string): boolean {
  const end = afterOpeningLine.indexOf('---');
  if (end < 0) return false;
  const text = afterOpeningLine.slice(0, end);
  if (!text.includes(':')) return false;
  // A colon alone proves nothing, since prose has colons too.
  const hasKeyLine = text.split(/[\r\n]/).some((line) => KEY.test(line));
  if (hasKeyLine || YAML_SIGN.test(firstContentLineOf(text))) return true;
  // The key `hooks` runs shell commands, so text that might set it is never taken for prose.
  return MAY_NAME_HOOKS.test(text);
}

/** Splits a file into its frontmatter and its body. A file whose frontmatter never ends is all body. */
export function splitAtFrontmatter(text: string): { yaml: string; body: string } {
  const block = findFrontmatter(text);
  if (block?.end === undefined) return { yaml: '', body: text };
  return { yaml: block.yaml, body: text.slice(block.end) };
}

/** The number of lines that the frontmatter takes, with both lines of `---`. */
export function countFrontmatterLines(text: string): number {
  const end = findFrontmatter(text)?.end;
  return end === undefined ? 0 : text.slice(0, end).split('\n').length;
}

/**
 * Splits a file as Claude Code does, which is stricter: the frontmatter must start on line 1, and it ends at the next
 * `---`, even in the middle of a line. Use this to decide what Claude Code will allow or run.
 */
export function splitAsClaudeCode(text: string): { yaml: string; body: string } {
  const allBody = { yaml: '', body: text };
  // `OPENING_LINE` alone would also allow white space before the dashes.
  if (!text.startsWith('---')) return allBody;
  const yamlStart = OPENING_LINE.exec(text)?.[0].length;
  if (yamlStart === undefined) return allBody;
  const yamlEnd = text.indexOf('---', yamlStart);
  if (yamlEnd < 0) return allBody;
  return { yaml: text.slice(yamlStart, yamlEnd), body: text.slice(yamlEnd + '---'.length) };
}

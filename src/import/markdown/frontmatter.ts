import { UserError } from '../../workflow/errors.ts';
import { isRecord } from '../../workflow/values.ts';
import { refusal } from '../refusal.ts';
import type { Fields, Log } from '../report.ts';
import { parseYaml } from '../yaml.ts';

const OPENING = /^\s*---[ \t]*\n/;

/** Where the YAML of the frontmatter lies. `closing` is absent if it never ends. */
function locate(text: string): { start: number; closing?: RegExpExecArray } | undefined {
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const closing = /^---[ \t]*$/m.exec(text.slice(start)) ?? undefined;
  const header = text.slice(start, closing && start + closing.index);
  // A file may also begin with a rule.
  const hasKeys = /^(?:[ \t]*(?:#.*)?\n)*[ \t]*["']?[\w-]+["']? ?:/.test(header);
  return hasKeys || !header.trim() ? { start, closing } : undefined;
}

const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

export const beginsWithFrontmatter = (text: string): boolean => locate(withLineFeeds(text)) !== undefined;

/** `text` has `\n` for each line break. */
export function splitFrontmatter(text: string, log?: Log): { frontmatter: Fields; bodyStart: number } {
  const found = locate(text);
  if (!found) return { frontmatter: {}, bodyStart: 0 };
  const { start, closing } = found;
  if (!closing)
    throw refusal('The frontmatter that starts on line 1 never ends. Add a line of --- after its last key.');
  // The empty lines keep an error's line number true.
  const header = text.slice(0, start).replace(/./g, '') + text.slice(start, start + closing.index);
  return { frontmatter: fieldsOf(header, log), bodyStart: start + closing.index + closing[0].length };
}

/** Reads the `frontmatter` of an opened skill. No field shows it, so any text after its closing line is refused. */
export function readFrontmatter(written: string): Fields {
  const text = withLineFeeds(written);
  const { frontmatter, bodyStart } = splitFrontmatter(text);
  if (!text.slice(bodyStart).trim()) return frontmatter;
  throw refusal('"opened.frontmatter" holds text that is not frontmatter. Move that text to the instructions.');
}

function fieldsOf(header: string, log?: Log): Fields {
  try {
    return mappingIn(header);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const fields = mappingIn(withLooseValuesQuoted(header));
    log?.note('FRONTMATTER_REPAIRED', 'The frontmatter is not valid YAML, so its unquoted values were read as text.');
    return fields;
  }
}

function mappingIn(header: string): Fields {
  const value = parseYaml(header) ?? {};
  if (isRecord(value)) return value;
  throw refusal('The frontmatter is not a list of keys. Write each as "key: value", with a space after the colon.');
}

/** Claude Code also takes `description: Use when: …` and `argument-hint: [a] [b]`, so such files are common. */
function withLooseValuesQuoted(header: string): string {
  return header.replace(/^([\w-]+):[ \t]+(\S.*)$/gm, (line, key: string, value: string) => {
    try {
      parseYaml(line);
      return line;
    } catch {
      return `${key}: ${JSON.stringify(value.trim())}`;
    }
  });
}

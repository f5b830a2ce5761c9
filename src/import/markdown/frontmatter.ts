import { UserError } from '../../workflow/errors.ts';
import { isRecord } from '../../workflow/values.ts';
import { refusal } from '../refusal.ts';
import type { Fields, Log } from '../report.ts';
import { parseYaml } from '../yaml.ts';

const OPENING = /^\s*---[ \t]*\n/;

export function splitFrontmatter(text: string, log: Log): { frontmatter: Fields; bodyStart: number } {
  const none = { frontmatter: {}, bodyStart: 0 };
  const start = OPENING.exec(text)?.[0].length;
  if (start === undefined) return none;
  const closing = /^---[ \t]*$/m.exec(text.slice(start));
  const header = text.slice(start, closing ? start + closing.index : undefined);
  // A file may also begin with a rule.
  if (header.trim() && !/^(?:[ \t]*(?:#.*)?\n)*[ \t]*["']?[\w-]+["']? ?:/.test(header)) return none;
  if (!closing)
    throw refusal('The frontmatter that starts on line 1 never ends. Add a line of --- after its last key.');
  const bodyStart = start + closing.index + closing[0].length;
  // The empty lines keep an error's line number true.
  return { frontmatter: fieldsOf(text.slice(0, start).replace(/./g, '') + header, log), bodyStart };
}

function fieldsOf(header: string, log: Log): Fields {
  try {
    return mappingIn(header);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const fields = mappingIn(withLooseValuesQuoted(header));
    log.note('FRONTMATTER_REPAIRED', 'The frontmatter is not valid YAML, so its unquoted values were read as text.');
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

import { UserError } from '../../workflow/errors.ts';
import { findFrontmatter } from '../../workflow/frontmatter.ts';
import { isRecord } from '../../workflow/values.ts';
import { refusal } from '../refusal.ts';
import type { Fields, Log } from '../report.ts';
import { parseYaml } from '../yaml.ts';

/** `text` has `\n` for each line break. */
export function parseFrontmatter(text: string, log?: Log): { frontmatter: Fields; bodyStart: number } {
  const block = findFrontmatter(text);
  if (!block) return { frontmatter: {}, bodyStart: 0 };
  if (block.end === undefined) {
    throw refusal('The frontmatter that starts on line 1 never ends. Add a line of --- after its last key.');
  }
  // The empty lines keep an error's line number true.
  const header = text.slice(0, block.yamlStart).replace(/./g, '') + block.yaml;
  return { frontmatter: fieldsOf(header, log), bodyStart: block.end };
}

/** Reads the `frontmatter` of an opened skill. No field shows it, so any text after its closing line is refused. */
export function readFrontmatter(written: string): Fields {
  const text = written.replace(/\r\n?/g, '\n');
  const { frontmatter, bodyStart } = parseFrontmatter(text);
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

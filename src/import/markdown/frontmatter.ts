import { UserError } from '../../workflow/errors.ts';
import { findFrontmatter, MAY_NAME_HOOKS, splitAsClaudeCode } from '../../workflow/frontmatter.ts';
import { canonicalJson, isRecord } from '../../workflow/values.ts';
import { placeOf, refusal } from '../refusal.ts';
import type { Fields, Log } from '../report.ts';
import { parseYaml } from '../yaml.ts';

/** Throws if the frontmatter cannot be read. `text` has `\n` for each line break. */
export function parseFrontmatter(text: string, log?: Log): { frontmatter: Fields; bodyStart: number } {
  const block = findFrontmatter(text);
  if (!block) return { frontmatter: {}, bodyStart: 0 };
  if (block.end === undefined) {
    throw refusal('The frontmatter that starts on line 1 never ends. Add a line of --- after its last key.');
  }
  // The lines above the YAML are kept as empty lines, so that an error gives the right line number.
  const yaml = text.slice(0, block.yamlStart).replace(/./g, '') + block.yaml;
  const frontmatter = parseLeniently(yaml, log);
  assertSameHooksInClaudeCode(yaml, frontmatter);
  return { frontmatter, bodyStart: block.end };
}

/** Claude Code stops reading at any `---`. The hooks that it has found by then must be those that the user is shown. */
function assertSameHooksInClaudeCode(yaml: string, frontmatter: Fields): void {
  const dashes = yaml.indexOf('---');
  if (dashes < 0) return;
  const hooks = hooksIn(yaml.slice(0, dashes));
  if (hooks == null || canonicalJson(hooks) === canonicalJson(frontmatter.hooks)) return;
  throw refusal(
    `Claude Code ends the frontmatter at the --- at ${placeOf(yaml, dashes)}, which changes its hooks. Remove those dashes.`,
  );
}

/** YAML that cannot be read has no hooks. */
function hooksIn(yaml: string): unknown {
  try {
    return parseLeniently(yaml).hooks;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Says why the frontmatter that a text begins with cannot be read. Undefined if it can, or if there is none. */
export function frontmatterError(text: string): string | undefined {
  try {
    parseFrontmatter(text.replace(/\r\n?/g, '\n'));
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}

/**
 * Whether a text begins with frontmatter that cannot be read, and that is safe to pass on as it is. Claude Code's
 * parser accepts more than ours, so it might find shell hooks there that the user was never asked to trust.
 */
export function hasSafeUnreadableFrontmatter(text: string): boolean {
  const { yaml } = splitAsClaudeCode(text.trimStart());
  return !MAY_NAME_HOOKS.test(yaml) && frontmatterError(text) !== undefined;
}

/** Reads the `frontmatter` of an opened skill. No field shows it, so any text after its closing line is refused. */
export function readFrontmatter(written: string): Fields {
  const text = written.replace(/\r\n?/g, '\n');
  const { frontmatter, bodyStart } = parseFrontmatter(text);
  if (!text.slice(bodyStart).trim()) return frontmatter;
  throw refusal('"opened.frontmatter" holds text that is not frontmatter. Move that text to the instructions.');
}

function parseLeniently(yaml: string, log?: Log): Fields {
  try {
    return parseMapping(yaml);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const fields = parseMapping(withLooseValuesQuoted(yaml));
    log?.note('FRONTMATTER_REPAIRED', 'The frontmatter is not valid YAML, so its unquoted values were read as text.');
    return fields;
  }
}

function parseMapping(yaml: string): Fields {
  const value = parseYaml(yaml) ?? {};
  if (isRecord(value)) return value;
  throw refusal('The frontmatter is not a list of keys. Write each as "key: value", with a space after the colon.');
}

/** Claude Code also accepts `description: Use when: …` and `argument-hint: [a] [b]`, so such files are common. */
function withLooseValuesQuoted(yaml: string): string {
  return yaml.replace(/^([\w-]+):[ \t]+(\S.*)$/gm, (line, key: string, value: string) => {
    try {
      parseYaml(line);
      return line;
    } catch {
      return `${key}: ${JSON.stringify(value.trim())}`;
    }
  });
}

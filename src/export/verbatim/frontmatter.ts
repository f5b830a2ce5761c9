// The frontmatter of an opened skill: the author's own lines, except for the keys whose settings have changed.
import { readFrontmatter } from '../../import/markdown/frontmatter.ts';
import { settingsOf } from '../../import/markdown/settings.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import type { Opened } from '../../workflow/opened.ts';
import { canonicalJson, patched } from '../../workflow/values.ts';
import { commandName } from '../file-names.ts';
import { type Frontmatter, printFrontmatter } from '../markdown/frontmatter.ts';
import { argumentHint, extraFrontmatter, unlessDefault } from '../settings.ts';
import { TARGETS } from '../targets.ts';

type Settings = Pick<Workflow, 'description' | 'slashCommandOptions' | 'inputs'>;

const TOP_LEVEL_KEY = /^["']?([^\s#"'-][^:"']*?)["']?[ \t]*:(?:\s|$)/;
const DELIMITER_LINE = /^\s*---[ \t]*[\r\n]*$/;

/** The settings as keys, with nothing added or left out for safety. */
function settingsAsKeys(settings: Settings): Frontmatter {
  const options = settings.slashCommandOptions ?? {};
  return {
    description: settings.description || undefined,
    'argument-hint': argumentHint(settings),
    'allowed-tools': options.allowedTools || undefined,
    model: unlessDefault(options.model),
    context: unlessDefault(options.context),
    'disable-model-invocation': options.disableModelInvocation || undefined,
    ...extraFrontmatter(settings, TARGETS['claude-skill']).kept,
    hooks: Object.keys(options.hooks ?? {}).length > 0 ? options.hooks : undefined,
  };
}

export interface Additions {
  /** The keys that the user's gates, hooks and MCP steps need. They replace the author's. */
  needed: Frontmatter;
  /** The keys that the target requires. They are used where the author has none. */
  defaults: Frontmatter;
}

export function verbatimFrontmatter(workflow: Workflow, opened: Opened, { needed, defaults }: Additions): string {
  const text = opened.frontmatter;
  const fields = readFrontmatter(text);
  const { name, description, options } = settingsOf(fields);
  const before: Frontmatter = { name, ...settingsAsKeys({ description, slashCommandOptions: options }) };
  const isRenamed = name !== undefined && workflow.name !== opened.name;
  const after: Frontmatter = {
    name: isRenamed ? commandName(workflow.name) : name,
    ...settingsAsKeys(workflow),
    ...needed,
  };
  for (const [key, value] of Object.entries(defaults)) after[key] ??= value;

  const keys = Object.keys({ ...before, ...after });
  const changedKeys = keys.filter((key) => canonicalJson(before[key]) !== canonicalJson(after[key]));
  if (changedKeys.length === 0) return text;
  const changes = Object.fromEntries(changedKeys.map((key) => [key, after[key]]));
  const wanted = patched(fields, changes);
  const edited = withKeysChanged(text, changes);
  // Editing lines fails with YAML anchors or unusual indentation. The whole frontmatter is then printed again.
  return parsesAs(edited, wanted) ? edited : `${printFrontmatter(wanted)}\n\n`;
}

function parsesAs(text: string, wanted: Frontmatter): boolean {
  try {
    return canonicalJson(readFrontmatter(text)) === canonicalJson(wanted);
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

function withKeysChanged(text: string, changes: Frontmatter): string {
  const lines = text.split(/(?<=\n)/);
  for (const [key, value] of Object.entries(changes)) {
    const closing = lines.findLastIndex((line) => DELIMITER_LINE.test(line));
    const [start, end] = linesOfKey(lines.slice(0, closing), key) ?? [closing, closing];
    const printed = printFrontmatter({ [key]: value }).split(/(?<=\n)/);
    const withoutDelimiters = printed.slice(1, -1);
    lines.splice(start, end - start, ...withoutDelimiters);
  }
  return lines.join('');
}

/** The range of a key's lines, without the comments and blank lines before the next key. */
function linesOfKey(lines: string[], key: string): [number, number] | undefined {
  const start = lines.findIndex((line) => TOP_LEVEL_KEY.exec(line)?.[1] === key);
  if (start < 0) return undefined;
  const next = lines.findIndex((line, index) => index > start && TOP_LEVEL_KEY.test(line));
  const untilNextKey = lines.slice(start, next < 0 ? undefined : next);
  const lastValueLine = untilNextKey.findLastIndex((line) => line.trim() !== '' && !line.startsWith('#'));
  return [start, start + lastValueLine + 1];
}

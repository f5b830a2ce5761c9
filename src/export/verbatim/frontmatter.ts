// The frontmatter of an opened skill: the author's own lines, except for the keys whose settings have changed.
import { readFrontmatter } from '../../import/markdown/frontmatter.ts';
import { settingsOf } from '../../import/markdown/settings.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { splitAtFrontmatter } from '../../workflow/frontmatter.ts';
import type { Opened } from '../../workflow/opened.ts';
import { canonicalJson, patched } from '../../workflow/values.ts';
import { commandName } from '../file-names.ts';
import { type Frontmatter, printFrontmatter } from '../markdown/frontmatter.ts';
import { argumentHint, extraFrontmatter, unlessDefault } from '../settings.ts';
import { TARGETS } from '../targets.ts';

type Settings = Pick<Workflow, 'description' | 'slashCommandOptions' | 'inputs'>;

const TOP_LEVEL_KEY = /^["']?([^\s#"'-][^:"']*?)["']?[ \t]*:(?:\s|$)/;
const DELIMITER_LINE = /^\s*---\s*$/;

/** The settings as frontmatter keys. Unlike `frontmatterOf`, this adds no permissions and no hooks of Runsheet's. */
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
  /** The keys that replace the author's, such as those that the user's gates, hooks and MCP steps need. */
  overrides: Frontmatter;
  /** The keys that the target requires. They are used where the author has none. */
  defaults: Frontmatter;
}

export function verbatimFrontmatter(workflow: Workflow, opened: Opened, additions: Additions): string {
  const text = opened.frontmatter;
  const fields = readFrontmatter(text);
  const changes = changedFields(fields, workflow, opened, additions);
  if (Object.keys(changes).length === 0) return text;
  const wanted = patched(fields, changes);
  const edited = withKeysChanged(text, changes);
  // Claude Code stops reading at any `---`, so it would miss a key that is added below one.
  const hasDashesInside = splitAtFrontmatter(edited).yaml.includes('---');
  if (!hasDashesInside && parsesAs(edited, wanted)) return edited;
  // Editing lines also fails with YAML anchors, flow style or unusual indentation.
  return `${printFrontmatter(wanted)}\n\n`;
}

/** The keys that must differ from the author's `fields`, with their new values. `undefined` removes a key. */
function changedFields(fields: Frontmatter, workflow: Workflow, opened: Opened, additions: Additions): Frontmatter {
  // Both sides go through `settingsAsKeys`, so that another spelling of the same setting is no change.
  const { name, description, options } = settingsOf(fields);
  const before: Frontmatter = { name, ...settingsAsKeys({ description, slashCommandOptions: options }) };

  // A rename changes the author's `name` key, but does not add one.
  const changesName = name !== undefined && workflow.name !== opened.name;
  const after: Frontmatter = {
    name: changesName ? commandName(workflow.name) : name,
    ...settingsAsKeys(workflow),
    ...additions.overrides,
  };
  for (const [key, value] of Object.entries(additions.defaults)) after[key] ??= value;

  const keys = Object.keys({ ...before, ...after });
  const changedKeys = keys.filter((key) => canonicalJson(before[key]) !== canonicalJson(after[key]));
  return Object.fromEntries(changedKeys.map((key) => [key, after[key]]));
}

function parsesAs(text: string, wanted: Frontmatter): boolean {
  try {
    return canonicalJson(readFrontmatter(text)) === canonicalJson(wanted);
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

const linesWithEnds = (text: string): string[] => text.split(/(?<=\n)/);

/** Replaces the lines of each changed key. A new key goes at the end, and a value of `undefined` removes its key. */
function withKeysChanged(text: string, changes: Frontmatter): string {
  const lines = linesWithEnds(text);
  for (const [key, value] of Object.entries(changes)) {
    const closingLine = lines.findLastIndex((line) => DELIMITER_LINE.test(line));
    const oldRange = linesOfKey(lines.slice(0, closingLine), key);
    const [start, end] = oldRange ?? [closingLine, closingLine];
    const printed = linesWithEnds(printFrontmatter({ [key]: value }));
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

import type { Workflow } from '../workflow/document.ts';
import { SHELLS } from '../workflow/tool-patterns.ts';
import { isRecord } from '../workflow/values.ts';
import type { Frontmatter } from './markdown/frontmatter.ts';
import type { Permissions } from './permissions.ts';
import type { Target } from './targets.ts';
import { LAYOUT, words } from './wording.ts';

const REPORT_PERMISSIONS = SHELLS.map((shell) => `${shell}(runsheet step:*)`);

export const unlessDefault = (option: string | undefined): string | undefined =>
  option?.trim() && option !== 'default' ? option : undefined;

export const hasShellHooks = ({ slashCommandOptions }: Workflow): boolean =>
  Object.values(slashCommandOptions?.hooks ?? {}).some((entries) => !Array.isArray(entries) || entries.length > 0);

/**
 * Moves the text of each prompt hook from `command`, where older files keep it, to `prompt`, where Claude Code reads
 * it.
 */
function currentShellHooks(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(currentShellHooks);
  if (!isRecord(value)) return value;
  const { command, ...rest } = value;
  if (value.type === 'prompt') return { prompt: command, ...rest };
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, currentShellHooks(item)]));
}

/** For each event, the author's shell hooks come first, and then those of Runsheet. */
function mergeClaudeHooks(shellHooks: unknown, runsheetHooks: FrontmatterOptions['claudeHooks']): unknown {
  if (!runsheetHooks) return shellHooks;
  if (!isRecord(shellHooks)) return runsheetHooks;
  const merged = Object.entries(runsheetHooks).map(([event, entries]) => {
    const authorEntries = shellHooks[event] ?? [];
    return [event, [authorEntries, entries].flat()];
  });
  return { ...shellHooks, ...Object.fromEntries(merged) };
}

export function argumentHint({
  inputs = [],
  slashCommandOptions,
}: Pick<Workflow, 'inputs' | 'slashCommandOptions'>): string | undefined {
  const fromInputs = inputs.map(({ name, required }) => (required ? `<${name}>` : `[${name}]`)).join(' ');
  return slashCommandOptions?.argumentHint || fromInputs || undefined;
}

/** Runsheet writes these keys itself. The author's own `hooks` or `allowed-tools` would also bypass the trust check. */
const OWN_KEYS = /^(?:name|description|argument.?hint|allowed.?tools|model|context|disable.?model.?invocation|hooks)$/i;
const STANDARD_KEYS = ['license', 'compatibility', 'metadata'];

/** Splits the author's extra frontmatter into what this target accepts and the keys that it does not. */
export function extraFrontmatter(
  { slashCommandOptions }: Pick<Workflow, 'slashCommandOptions'>,
  target: Target,
): { kept: Frontmatter; leftOut: string[] } {
  const entries = Object.entries(slashCommandOptions?.frontmatter ?? {});
  function takes(key: string): boolean {
    // `<<` is YAML's merge key, which could bring in any of the refused keys.
    if (target.takesSettings) return !OWN_KEYS.test(key.trim()) && key !== '<<';
    return Boolean(target.frontmatter) && STANDARD_KEYS.includes(key);
  }
  return {
    kept: Object.fromEntries(entries.filter(([key]) => takes(key))),
    leftOut: entries.map(([key]) => key).filter((key) => !takes(key)),
  };
}

interface FrontmatterOptions {
  name: string;
  target: Target;
  permissions: Permissions;
  /** The Claude Code hooks of a tracked export, by event. */
  claudeHooks?: Record<string, unknown[]>;
}

/**
 * Cuts a text to `max` UTF-16 units, including an ellipsis, and never in the middle of a character. Copilot counts in
 * those units, and drops a skill whose description is too long.
 */
function cutToLength(text: string, max: number): string {
  if (text.length <= max) return text;
  const start = text.slice(0, max - 1).replace(/\p{Surrogate}$/u, '');
  return `${start}…`;
}

/** The entry file's frontmatter. */
export function frontmatterOf(workflow: Workflow, entry: FrontmatterOptions): Frontmatter | undefined {
  const { name, target, permissions, claudeHooks } = entry;
  const options = workflow.slashCommandOptions ?? {};
  const description = workflow.description?.trim() ? workflow.description : words(LAYOUT.description, workflow.name);
  if (!target.frontmatter) return undefined;
  const { named, maxDescription = Infinity } = target.frontmatter;
  const standard = {
    name: named ? name : undefined,
    description: cutToLength(description, maxDescription),
  };
  const { 'disallowed-tools': disallowed = [], ...further } = extraFrontmatter(workflow, target).kept;
  if (!target.takesSettings) return { ...standard, ...further };
  return {
    ...standard,
    'argument-hint': argumentHint(workflow),
    'allowed-tools': [...permissions.allowed, ...(claudeHooks ? REPORT_PERMISSIONS : [])].join(', ') || undefined,
    'disallowed-tools': [disallowed, permissions.disallowed].flat().join(', ') || undefined,
    model: unlessDefault(options.model),
    // A tracked export is never forked, because a fork runs in a sub-agent, where the skill's hooks do not fire.
    context: claudeHooks ? undefined : unlessDefault(options.context),
    'disable-model-invocation': options.disableModelInvocation || undefined,
    ...further,
    hooks: mergeClaudeHooks(hasShellHooks(workflow) ? currentShellHooks(options.hooks) : undefined, claudeHooks),
  };
}

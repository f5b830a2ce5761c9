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
 * it. A hook that already has a `prompt` keeps that one. Hooks are found at any depth of `value`.
 */
function withPromptKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withPromptKeys);
  if (!isRecord(value)) return value;
  const { command, ...rest } = value;
  if (value.type === 'prompt') return { prompt: command, ...rest };
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withPromptKeys(item)]));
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
    // A target with settings takes any key but those that Runsheet writes itself, even with spaces around them.
    // `<<` is YAML's merge key, which could bring in any of those.
    if (target.takesSettings) return !OWN_KEYS.test(key.trim()) && key !== '<<';
    const hasFrontmatter = Boolean(target.frontmatter);
    return hasFrontmatter && STANDARD_KEYS.includes(key);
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

/** Claude Code's list of tools. An empty one is undefined, which keeps its key out of the frontmatter. */
const toolList = (tools: unknown[]): string | undefined => tools.join(', ') || undefined;

/** The entry file's frontmatter. Returns undefined if the target has none. */
export function frontmatterOf(
  workflow: Workflow,
  { name, target, permissions, claudeHooks }: FrontmatterOptions,
): Frontmatter | undefined {
  if (!target.frontmatter) return undefined;
  const { named, maxDescription = Infinity } = target.frontmatter;
  const description = workflow.description?.trim() ? workflow.description : words(LAYOUT.description, workflow.name);
  const standardKeys = {
    name: named ? name : undefined,
    description: cutToLength(description, maxDescription),
  };
  const { 'disallowed-tools': disallowedByAuthor = [], ...extraKeys } = extraFrontmatter(workflow, target).kept;
  if (!target.takesSettings) return { ...standardKeys, ...extraKeys };

  const options = workflow.slashCommandOptions ?? {};
  const isTracked = claudeHooks !== undefined;
  const reportPermissions = isTracked ? REPORT_PERMISSIONS : [];
  const shellHooks = hasShellHooks(workflow) ? withPromptKeys(options.hooks) : undefined;
  return {
    ...standardKeys,
    'argument-hint': argumentHint(workflow),
    'allowed-tools': toolList([...permissions.allowed, ...reportPermissions]),
    'disallowed-tools': toolList([disallowedByAuthor, permissions.disallowed].flat()),
    model: unlessDefault(options.model),
    // A tracked export is never forked, because a fork runs in a sub-agent, where the skill's hooks do not fire.
    context: isTracked ? undefined : unlessDefault(options.context),
    'disable-model-invocation': options.disableModelInvocation || undefined,
    ...extraKeys,
    hooks: mergeClaudeHooks(shellHooks, claudeHooks),
  };
}

import type { Workflow } from '../../workflow/document.ts';
import { isRecord, patched, unlessEmpty, withoutUndefined } from '../../workflow/values.ts';
import type { Fields } from '../report.ts';
import { readFrontmatter } from './frontmatter.ts';

/** YAML may read a value as a list or a number. This gives the text that the author meant. */
export function settingAsText(value: unknown): string | undefined {
  if (value == null) return undefined;
  if (Array.isArray(value)) return value.map(settingAsText).join(', ');
  if (!isRecord(value)) return String(value);
  // YAML reads `{file}` as a mapping whose key has the value null.
  const entries = Object.entries(value).map(([key, item]) => (item === null ? key : `${key}: ${settingAsText(item)}`));
  return entries.join(', ');
}

/** The workflow's fields that an entry file's frontmatter gives. Keys that we do not know are kept for the export. */
export function settingsOf(frontmatter: Fields): { name?: string; description?: string; options: Fields } {
  const {
    name,
    description,
    model,
    context,
    hooks,
    'allowed-tools': allowedTools,
    'argument-hint': hint,
    'disable-model-invocation': disabled,
    ...otherKeys
  } = frontmatter;
  const options = withoutUndefined({
    model: settingAsText(model),
    context: settingAsText(context),
    allowedTools: settingAsText(allowedTools),
    // YAML reads the usual `[file]` as a list.
    argumentHint: Array.isArray(hint) ? `[${settingAsText(hint)}]` : settingAsText(hint),
    disableModelInvocation: disabled == null ? undefined : /^(?:true|yes|on|1)$/i.test(String(disabled)),
    hooks: isRecord(hooks) ? hooks : undefined,
    frontmatter: unlessEmpty(otherKeys),
  });
  return { name: settingAsText(name), description: settingAsText(description), options };
}

/** Replaces an opened skill's frontmatter, and the settings that come from it. The workflow keeps its name. */
export function withFrontmatterText(workflow: Workflow, frontmatter: string): Workflow {
  const { description, options } = settingsOf(readFrontmatter(frontmatter));
  return patched(workflow, {
    description,
    slashCommandOptions: { ...options, keepSubstitutions: true },
    opened: workflow.opened && { ...workflow.opened, frontmatter },
  });
}

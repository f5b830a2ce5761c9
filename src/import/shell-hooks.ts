import type { Workflow } from '../workflow/document.ts';
import { isRecord, recordOf } from '../workflow/values.ts';

/** Something that Claude Code would run by itself if the workflow's hooks were exported. */
export interface ShellHook {
  event: string;
  matcher?: string;
  type: string;
  command: string;
}

/** A single item counts as a list of one. */
const asList = (value: unknown): unknown[] => [value ?? []].flat();

const PLAIN_KEYS = new Set(['type', 'command', 'prompt', 'matcher', 'once', 'timeout']);

/** Fields such as `args` and `url` also decide what a hook does. */
const hasMoreThanText = (hook: object): boolean =>
  ('command' in hook && 'prompt' in hook) || Object.keys(hook).some((key) => !PLAIN_KEYS.has(key));

/** Lists the workflow's shell hooks. One of an unknown shape is shown as JSON, so that the user sees all of it. */
export function shellHooksOf({ slashCommandOptions }: Pick<Workflow, 'slashCommandOptions'>): ShellHook[] {
  return Object.entries(slashCommandOptions?.hooks ?? {}).flatMap(([event, entries]) =>
    asList(entries).flatMap((entry) => {
      // An entry with no list of hooks is a hook itself.
      const { matcher, hooks = entry } = recordOf(entry);
      const trigger = typeof matcher === 'string' && matcher !== '' ? { event, matcher } : { event };
      return asList(hooks).map((hook) => ({ ...trigger, ...actionOf(hook) }));
    }),
  );
}

/** What a hook does, for the user to review. If one text does not say it all, `command` is the whole hook as JSON. */
function actionOf(hook: unknown): Pick<ShellHook, 'type' | 'command'> {
  if (!isRecord(hook)) return { type: 'command', command: typeof hook === 'string' ? hook : JSON.stringify(hook) };
  const type = typeof hook.type === 'string' ? hook.type : 'command';
  const text = hook.command ?? hook.prompt;
  if (typeof text === 'string' && !hasMoreThanText(hook)) return { type, command: text };
  return { type, command: JSON.stringify(hook) };
}

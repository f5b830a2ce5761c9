import type { Workflow } from '../workflow/document.ts';
import { isRecord } from '../workflow/values.ts';

/** Something that Claude Code would run by itself if the workflow's hooks were exported. */
export interface ShellHook {
  event: string;
  matcher?: string;
  type: string;
  command: string;
}

const listOf = (value: unknown): unknown[] => [value ?? []].flat();

const PLAIN_KEYS = new Set(['type', 'command', 'prompt', 'matcher', 'once', 'timeout']);

/** Fields such as `args` and `url` also decide what a hook does. */
const hasMoreThanText = (hook: object): boolean =>
  ('command' in hook && 'prompt' in hook) || Object.keys(hook).some((key) => !PLAIN_KEYS.has(key));

/** A hook of a shape that we do not know is shown as its JSON, so that none can hide from the user. */
export function shellHooksOf({ slashCommandOptions }: Pick<Workflow, 'slashCommandOptions'>): ShellHook[] {
  return Object.entries(slashCommandOptions?.hooks ?? {}).flatMap(([event, entries]) =>
    listOf(entries).flatMap((entry) => {
      const { matcher, hooks = entry } = isRecord(entry) ? entry : {};
      return listOf(hooks).map((hook) => {
        const { type, command, prompt } = isRecord(hook) ? hook : { command: hook, type: 'command', prompt: undefined };
        const text = isRecord(hook) && hasMoreThanText(hook) ? undefined : (command ?? prompt);
        return {
          event,
          ...(typeof matcher === 'string' && matcher !== '' && { matcher }),
          type: typeof type === 'string' ? type : 'command',
          command: typeof text === 'string' ? text : JSON.stringify(hook),
        };
      });
    }),
  );
}

import { PROTOCOL, type RunPlan } from '../../engine/plan.ts';
import type { HookEvent } from '../../workflow/hooks.ts';

/** Claude Code's own default, in seconds. */
const DEFAULT_TIMEOUT = 600;

/** The frontmatter hooks by which Claude Code calls `runsheet hook`. Matchers keep it from calls that cannot matter. */
export function claudeHooksOf({ name, hooks }: RunPlan): Record<string, unknown[]> {
  function entry(event: string, trigger: HookEvent | undefined, tools: string[] = []): unknown[] {
    const triggered = hooks.filter(({ when }) => when.event === trigger);
    // Claude Code lets a call through when its hook times out, so ours must time out first.
    const longest = triggered.reduce((sum, { timeoutSeconds }) => sum + Math.ceil(timeoutSeconds) + 10, 60);
    const command = `runsheet hook ${event} --protocol ${PROTOCOL} --workflow ${name}`;
    const expressions = new Set([...tools, ...triggered.flatMap(({ matches }) => matches ?? [])]);
    return [
      {
        matcher: [...expressions].join('|') || undefined,
        hooks: [{ type: 'command', command, timeout: longest > DEFAULT_TIMEOUT ? longest : undefined }],
      },
    ];
  }

  const exactly = (tool: string): string => `^${tool.replace('*', '.*')}$`;
  const ofAgent = hooks.flatMap(({ agent }) => agent?.tools ?? []);
  return {
    // Bash, because `allowed-tools` lapses at the user's next message and reports must still need no prompt.
    PreToolUse: entry('PreToolUse', 'beforeTool', [exactly('Bash')]),
    PostToolUse: entry('PostToolUse', 'afterTool', ['Skill', 'AskUserQuestion', ...ofAgent].map(exactly)),
    UserPromptSubmit: entry('UserPromptSubmit', undefined),
    Stop: entry('Stop', undefined),
  };
}

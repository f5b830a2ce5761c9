import type { Command } from 'commander';
import type { ClaudeEvent, RunKey } from '../../runs/fast-path.ts';
import { example, printable } from '../output.ts';

const REFUSE = 2;

/** Only its help: `main.ts` runs the command itself, without loading a parser. */
export function register(program: Command): void {
  program
    .command('hook')
    .description('Take a Claude Code event on stdin. A tracked export calls this; exit 2 refuses the call or the stop')
    .argument('<event>', 'PreToolUse, PostToolUse, UserPromptSubmit or Stop')
    .requiredOption('--protocol <number>', 'always 1')
    .requiredOption('--workflow <name>', 'the name of the exported skill or command')
    .addHelpText('after', example(`echo '{"session_id": "demo"}' | runsheet hook Stop --protocol 1 --workflow review`));
}

/** Does the work of an event, and answers in Claude Code's hook protocol. */
export async function answerClaude(
  root: string | undefined,
  key: RunKey,
  eventName: string,
  event: ClaudeEvent,
): Promise<void> {
  const { answerClaudeHook } = await import('../../runs/claude-hooks.ts');
  const { notice, context, refusal, halt } = await answerClaudeHook(root, key, eventName, event);
  const output = JSON.stringify({
    systemMessage: notice && printable(`Runsheet: ${notice}`),
    hookSpecificOutput: context && { hookEventName: eventName, additionalContext: context },
    ...(halt && { continue: false, stopReason: printable(`Runsheet: ${halt}`) }),
  });
  if (output !== '{}') console.log(output);
  if (!refusal) return;
  console.error(printable(refusal));
  process.exitCode = REFUSE;
}

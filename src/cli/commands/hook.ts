import type { Command } from 'commander';
import { example } from '../output.ts';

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

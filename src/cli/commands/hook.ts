import type { Command } from 'commander';
import { example } from '../output.ts';

/** This registers only the help. `main.ts` runs the command without loading the argument parser. */
export function register(program: Command): void {
  program
    .command('hook')
    .description('Take an agent’s event on stdin, and answer in JSON. A tracked export calls this')
    .argument('<event>', 'the agent’s name for it, such as PreToolUse or Stop')
    .requiredOption('--protocol <number>', 'always 1')
    .option('--workflow <name>', 'the name of the exported skill or command')
    .option('--plugin', 'in place of --workflow: serve every run of the session')
    .option('--agent <agent>', 'in place of --workflow: the hook is one that runsheet setup has added for that agent')
    .option('--json', 'the caller also sends the event that follows each report; answers are JSON either way')
    .addHelpText('after', example(`echo '{"session_id": "demo"}' | runsheet hook Stop --protocol 1 --workflow review`));
}

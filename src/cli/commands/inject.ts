import { type Command, InvalidArgumentError } from 'commander';
import type { InjectFlags } from '../inject-file.ts';
import { example } from '../output.ts';

function collectPair(text: string, before: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !value) throw new InvalidArgumentError('Write two names with = between them.');
  return { ...before, [name]: value };
}

function parseTask(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('Describe the task in a few words.');
  return text;
}

export function register(program: Command): void {
  program
    .command('inject')
    .description('Show the MCP checks that a task calls for, and add them to a workflow as hooks')
    .argument('<file>', 'a workflow file of any age, or a Nexus phase workflow')
    .requiredOption('--task <text>', 'what is to be done', parseTask)
    .option('--write', 'add the hooks (default: only show them)')
    .option('--skip-optional', 'take only the required hooks')
    .option('--add <plugin/hook>', 'also add this hook (repeatable)', (key, before: string[] = []) => [...before, key])
    .option('--place <phase=step>', 'put the hooks of a missing phase after this step (repeatable)', collectPair)
    .option('--add-phases', 'add a step for each missing phase that a hook needs')
    .option('--json', 'print {analysis, hooks, questions, problems} as JSON')
    .addHelpText(
      'after',
      example(
        'runsheet inject .runsheet/workflows/feature.json --task "implement product listing UI"',
        'runsheet inject feature.yml --task "add an orders migration" --place execute=build --write',
      ),
    )
    .action(async (file: string, flags: InjectFlags) => {
      const { injectFile } = await import('../inject-file.ts');
      await injectFile(file, flags);
    });
}

import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { UserError } from '../workflow/errors.ts';
import { EXIT } from './output.ts';

/** Each file in `commands/` is named after the command that its `register` adds. */
const COMMANDS = import.meta.glob<{ register(program: Command): void }>('./commands/*.ts');

export async function runProgram(args: string[]): Promise<void> {
  const program = new Command('runsheet')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage and an example.')
    .exitOverride();
  const named = COMMANDS[`./commands/${args[0]}.ts`];
  const modules = await Promise.all((named ? [named] : Object.values(COMMANDS)).map((load) => load()));
  for (const { register } of modules) register(program);

  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', () => process.exit());
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.unusable;
    } else if (error instanceof UserError) {
      console.error(error.message);
      process.exitCode = error.kind === 'failed' || error.kind === 'conflict' ? EXIT.failed : EXIT.unusable;
    } else {
      throw error;
    }
  }
}

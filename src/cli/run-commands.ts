import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { UserError } from '../workflow/errors.ts';
import { EXIT } from './output.ts';

export interface CommandModule {
  register(program: Command): void;
}

/** Runs the command that `args` name, and turns its failure into a message and an exit code. */
export async function runCommands(modules: CommandModule[], args: string[]): Promise<void> {
  const program = new Command('runsheet')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage and an example.')
    .exitOverride();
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

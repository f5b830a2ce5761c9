import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { EXIT, reportFailure } from './output.ts';

/**
 * Each file in `commands/` is named after the command that its `register` adds. The editor and the help load them all,
 * so a command imports what is slow to load, such as the MCP SDK, only when it runs.
 */
const COMMANDS = import.meta.glob<{ register(program: Command): void }>('./commands/*.ts');

/** Runs the command that `args` name, and turns its failure into a message and an exit code. */
export async function runProgram(args: string[]): Promise<void> {
  // If the first argument names a command, only that one is loaded. The editor and the help need them all.
  const named = COMMANDS[`./commands/${args[0]}.ts`];
  const loaders = named ? [named] : Object.values(COMMANDS);
  const modules = await Promise.all(loaders.map((load) => load()));
  const program = new Command('runsheet')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage and an example.')
    .exitOverride();
  for (const { register } of modules) register(program);
  // The editor's command allows extra arguments, and the other commands must not inherit that.
  for (const command of program.commands) command.allowExcessArguments(false);

  watchOutput();
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.unusable;
    else process.exitCode = reportFailure(error);
  }
}

/** A reader such as `head` may close its pipe early, and the work continues. Any other error on stdout is a failure. */
function watchOutput(): void {
  let writeError: Error | undefined;
  // A failure of stderr cannot be reported anywhere. Without a listener, it would crash the process.
  process.stderr.on('error', () => undefined);
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') writeError = error;
  });
  process.on('exit', () => {
    if (!writeError) return;
    console.error(`The output is incomplete (${writeError.message}). Free some space, or send it elsewhere.`);
    process.exitCode ||= EXIT.failed;
  });
}

import { type CommandModule, runCommands } from './run-commands.ts';

/** Each file in `commands/` is named after the command that its `register` adds. */
const COMMANDS = import.meta.glob<CommandModule>('./commands/*.ts');

export async function runProgram(args: string[]): Promise<void> {
  const named = COMMANDS[`./commands/${args[0]}.ts`];
  const modules = await Promise.all((named ? [named] : Object.values(COMMANDS)).map((load) => load()));
  await runCommands(modules, args);
}

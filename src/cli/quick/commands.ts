// The entry of `quick.cjs`: the commands that git hooks and CI run, with all that they need in one script.
import * as exportCommand from '../commands/export.ts';
import * as validateCommand from '../commands/validate.ts';
import { runCommands } from '../run-commands.ts';

export const run = (args: string[]): Promise<void> => runCommands([exportCommand, validateCommand], args);

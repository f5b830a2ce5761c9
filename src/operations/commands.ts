import type { CommandOutcome } from '../engine/events.ts';
import { secretMasker } from '../mcp/vault.ts';
import { execute } from '../runs/shell.ts';
import { mapStrings } from '../workflow/values.ts';

type CommandToTry = Parameters<typeof execute>[0];

/** Runs a command once, and returns its outcome with secrets masked. It grants no trust. */
export async function tryCommand(root: string, command: CommandToTry, signal: AbortSignal): Promise<CommandOutcome> {
  const outcome = await execute(command, { root, folder: root }, signal);
  return mapStrings(outcome, secretMasker(root));
}

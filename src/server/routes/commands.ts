import { Type } from '@sinclair/typebox';
import type { CommandOutcome } from '../../engine/events.ts';
import { tryCommand } from '../../operations/commands.ts';
import { trustShownCommands } from '../../operations/trust.ts';
import { isCommandTrusted } from '../../project/trust.ts';
import { shell } from '../../workflow/kinds/shell.ts';
import { JsonLines, type ServerContext, withBody } from '../route.ts';

export const COMMAND = { ...shell.schema.properties, env: Type.Optional(Type.Record(Type.String(), Type.String())) };
const commands = Type.Array(Type.Object(COMMAND));

/** These take commands as the editor has them, which may not be saved yet. */
export const commandRoutes = ({ root }: ServerContext) => ({
  'POST trust/commands/check': withBody({ commands }, ({ commands }) => ({
    trusted: commands.map((one) => isCommandTrusted(root, one)),
  })),
  'POST trust/commands/grant': withBody({ commands }, ({ commands }) => {
    trustShownCommands(root, commands);
    return {};
  }),
  /** Runs what the user is looking at, once, and grants no trust. Abort the request to end it. */
  'POST commands/try': withBody(
    COMMAND,
    (shown) =>
      new JsonLines<CommandOutcome>(async (send, signal) => {
        await send(await tryCommand(root, shown, signal));
      }),
  ),
});

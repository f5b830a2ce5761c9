import { ARRANGE_COMMANDS } from './arrange-commands.ts';
import type { EditorCommand } from './command.ts';
import { EDIT_COMMANDS } from './edit-commands.ts';
import { VIEW_COMMANDS } from './view-commands.ts';

export const COMMAND_SECTIONS: Record<string, Record<string, EditorCommand>> = {
  Edit: EDIT_COMMANDS,
  'Select and arrange': ARRANGE_COMMANDS,
  View: VIEW_COMMANDS,
};

const ALL = { ...EDIT_COMMANDS, ...ARRANGE_COMMANDS, ...VIEW_COMMANDS };

export type CommandId = keyof typeof ALL;
export const COMMANDS: Record<CommandId, EditorCommand> = ALL;

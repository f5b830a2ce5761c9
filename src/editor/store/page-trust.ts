// The static build has nowhere to keep trust, so there it lasts until the page is closed.
import { create } from 'zustand';
import type { Needs } from '../../export/servers.ts';

/** What Claude Code would run from an export without asking. */
export type AutomaticCommands = Pick<Needs, 'slashCommandOptions' | 'bangCommands'>;

const useTrustedKeys = create<{ keys: string[] }>(() => ({ keys: [] }));

const keyOf = ({ slashCommandOptions, bangCommands = [] }: AutomaticCommands): string =>
  JSON.stringify([slashCommandOptions?.hooks, bangCommands]);

export const trustOnPage = (commands: AutomaticCommands): void =>
  useTrustedKeys.setState(({ keys }) => ({ keys: [...keys, keyOf(commands)] }));

export const useTrustedOnPage = (commands: AutomaticCommands): boolean =>
  useTrustedKeys(({ keys }) => keys.includes(keyOf(commands)));

// The static build has nowhere to keep trust, so there it lasts until the page is closed.
import { create } from 'zustand';
import type { Needs } from '../../export/servers.ts';

/** What Claude Code would run from an export without asking. */
export type Unasked = Pick<Needs, 'slashCommandOptions' | 'bangCommands'>;

const useTrustedKeys = create<{ keys: string[] }>(() => ({ keys: [] }));

const keyOf = ({ slashCommandOptions, bangCommands = [] }: Unasked): string =>
  JSON.stringify([slashCommandOptions?.hooks, bangCommands]);

export const trustOnPage = (unasked: Unasked): void =>
  useTrustedKeys.setState(({ keys }) => ({ keys: [...keys, keyOf(unasked)] }));

export const useTrustedOnPage = (unasked: Unasked): boolean =>
  useTrustedKeys(({ keys }) => keys.includes(keyOf(unasked)));

import type { ServerSource } from '../../server/contract.ts';
import type { ActionUse } from '../../workflow/mcp/uses.ts';
import { counted } from '../ui/format.ts';

export const sourceText = ({ client, scope, path }: ServerSource): string => `${client} (${scope}), ${path}`;

/** Such as `2 steps and 1 hook`. */
export function usesText(uses: ActionUse[]): string {
  const hooks = uses.filter(({ place }) => place.hookId !== undefined).length;
  const steps = uses.length - hooks;
  return [steps > 0 && counted(steps, 'step'), hooks > 0 && counted(hooks, 'hook')].filter(Boolean).join(' and ');
}

/** A server's address becomes a link only if following it cannot run a script. */
export const isWebAddress = (url: string): boolean => /^https?:\/\//i.test(url);

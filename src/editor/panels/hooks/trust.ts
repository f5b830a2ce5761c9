import { useEffect, useState } from 'react';
import { create } from 'zustand';
import { callOf, type McpHook } from '../../../workflow/hooks.ts';
import { localApp } from '../../backend/backend.ts';
import { takingTurns } from '../../backend/turns.ts';
import { useDocument } from '../../store/document.ts';
import { toastError } from '../../ui/notices.ts';

const useGrants = create(() => ({ count: 0 }));

/** Each request may depend on the one before it, so they go in turn. */
const inTurn = takingTurns();

const untrustedAmong = async (mcpHooks: McpHook[]): Promise<string[]> =>
  (await localApp().trust.check({ mcpHooks })).mcpHookIds;

async function grant(mcpHooks: McpHook[]): Promise<void> {
  await localApp().trust.grant({ mcpHooks });
  useGrants.setState(({ count }) => ({ count: count + 1 }));
}

export const trustHook = (hook: McpHook): Promise<void> => inTurn(() => grant([hook])).catch(toastError);

/** The ids of the hooks that the user has not allowed. Asked again on return to the window: a terminal gives trust too. */
export function useUntrusted(hooks: McpHook[] | undefined): string[] {
  const grants = useGrants(({ count }) => count);
  const [untrusted, setUntrusted] = useState<string[]>([]);
  useEffect(() => {
    if (!hooks?.length) return;
    // The editor says by itself when the server is away.
    const ask = (): void => void inTurn(() => untrustedAmong(hooks)).then(setUntrusted, () => undefined);
    ask();
    window.addEventListener('focus', ask);
    return () => window.removeEventListener('focus', ask);
  }, [hooks, grants]);
  return untrusted;
}

const definitionOf = ({ when, action }: McpHook): string => JSON.stringify([when, callOf(action)]);

/**
 * Keeps a trusted hook trusted when the user's own edit changes it, as renaming a step or rebinding a server does.
 * A change from disk or from an agent asks again. Goes on until the returned function is called.
 */
export function carryHookTrust(): () => void {
  return useDocument.subscribe(({ workflow: { mcpHooks = [] }, cause }, { workflow: { mcpHooks: earlier = [] } }) => {
    if (cause !== 'edit' || mcpHooks === earlier) return;
    const edited = mcpHooks.flatMap((hook) => {
      const before = earlier.find(({ id }) => id === hook.id);
      return before && before !== hook && definitionOf(before) !== definitionOf(hook) ? [{ before, hook }] : [];
    });
    if (edited.length === 0) return;
    inTurn(async () => {
      const untrusted = await untrustedAmong(edited.map(({ before }) => before));
      await grant(edited.map(({ hook }) => hook).filter(({ id }) => !untrusted.includes(id)));
    }).catch(toastError);
  });
}

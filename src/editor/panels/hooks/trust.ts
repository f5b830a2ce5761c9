import { useEffect, useState } from 'react';
import { create } from 'zustand';
import type { McpHook } from '../../../workflow/hooks.ts';
import { carryTrust } from '../../../workflow/trust.ts';
import { backend, localApp } from '../../backend/backend.ts';
import { nowAndOnFocus, takingTurns } from '../../backend/timing.ts';
import { useDocument } from '../../store/document.ts';
import { toastError } from '../../ui/notices.ts';

const useGrants = create(() => ({ count: 0 }));

/** Each request may depend on the one before it, so they go in turn. */
const inTurn = takingTurns();

async function grant(request: { mcpHooks: McpHook[] }): Promise<void> {
  await backend.local?.trust.grant(request);
  useGrants.setState(({ count }) => ({ count: count + 1 }));
}

export const trustHook = (hook: McpHook): Promise<void> => inTurn(() => grant({ mcpHooks: [hook] })).catch(toastError);

/** The ids of the MCP hooks that the user has not allowed. */
export function useUntrusted(mcpHooks: McpHook[] | undefined): string[] {
  const grants = useGrants(({ count }) => count);
  const [untrusted, setUntrusted] = useState<string[]>([]);
  useEffect(() => {
    if (!mcpHooks?.length || !backend.local) return;
    const ask = async (): Promise<void> => setUntrusted((await localApp().trust.check({ mcpHooks })).mcpHookIds);
    // The editor says by itself when the server is away.
    return nowAndOnFocus(() => inTurn(ask).catch(() => undefined));
  }, [mcpHooks, grants]);
  return untrusted;
}

/** Carries trust across the user's own edits, until the returned function is called. */
export function carryHookTrust(): () => void {
  return useDocument.subscribe(({ workflow: { mcpHooks = [] }, cause }, { workflow: { mcpHooks: earlier = [] } }) => {
    const { local } = backend;
    if (!local || cause !== 'edit' || mcpHooks === earlier) return;
    inTurn(() => carryTrust(earlier, mcpHooks, { ...local.trust, grant })).catch(toastError);
  });
}

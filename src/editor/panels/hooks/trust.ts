import { useEffect, useState } from 'react';
import type { McpHook } from '../../../workflow/hooks.ts';
import { carryTrust } from '../../../workflow/trust.ts';
import { backend, localApp } from '../../backend/backend.ts';
import { createTaskQueue, nowAndOnFocus } from '../../backend/timing.ts';
import { countGrant, useCommandTrust } from '../../store/command-trust.ts';
import { useDocument } from '../../store/document.ts';
import { toastError } from '../../ui/notices.ts';

/** A check must see the trust that an earlier request has granted, so requests run one after another. */
const enqueue = createTaskQueue();

async function grant(request: { mcpHooks: McpHook[] }): Promise<void> {
  await backend.local?.trust.grant(request);
  countGrant();
}

export const trustHook = (hook: McpHook): Promise<void> => enqueue(() => grant({ mcpHooks: [hook] })).catch(toastError);

/** The ids of the MCP hooks that the user has not allowed. */
export function useUntrusted(mcpHooks: McpHook[] | undefined): string[] {
  const grants = useCommandTrust((state) => state.grants);
  const [untrusted, setUntrusted] = useState<string[]>([]);
  useEffect(() => {
    if (!mcpHooks?.length || !backend.local) return;
    const check = async (): Promise<void> => setUntrusted((await localApp().trust.check({ mcpHooks })).mcpHookIds);
    // The editor already reports a server that is down.
    return nowAndOnFocus(() => enqueue(check).catch(() => undefined));
  }, [mcpHooks, grants]);
  return untrusted;
}

/** Keeps a trusted hook trusted when the user edits it in this editor, until the returned function is called. */
export function keepHookTrustAcrossEdits(): () => void {
  return useDocument.subscribe(({ workflow, cause }, before) => {
    const { mcpHooks = [] } = workflow;
    const { mcpHooks: earlier = [] } = before.workflow;
    const { local } = backend;
    if (!local || cause !== 'edit' || mcpHooks === earlier) return;
    enqueue(() => carryTrust(earlier, mcpHooks, { ...local.trust, grant })).catch(toastError);
  });
}

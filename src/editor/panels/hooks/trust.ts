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

/** Grants trust, and makes the components that show trust check it again. */
async function grantHooks(request: { mcpHooks: McpHook[] }): Promise<void> {
  await backend.local?.trust.grant(request);
  countGrant();
}

export const trustHook = (hook: McpHook): Promise<void> =>
  enqueue(() => grantHooks({ mcpHooks: [hook] })).catch(toastError);

/** The ids of the MCP hooks that the user has not trusted. */
export function useUntrustedHookIds(mcpHooks: McpHook[] | undefined): string[] {
  const grants = useCommandTrust((state) => state.grants);
  const [untrusted, setUntrusted] = useState<string[]>([]);
  useEffect(() => {
    if (!mcpHooks?.length || !backend.local) return;
    const check = async (): Promise<void> => {
      const { mcpHookIds } = await localApp().trust.check({ mcpHooks });
      setUntrusted(mcpHookIds);
    };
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
    const store = { check: local.trust.check, grant: grantHooks };
    enqueue(() => carryTrust(earlier, mcpHooks, store)).catch(toastError);
  });
}

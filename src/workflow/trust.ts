import { callOf, type McpHook } from './hooks.ts';

/** Where trust is kept. `check` names the MCP hooks that are not trusted. */
interface TrustStore {
  check(request: { mcpHooks: McpHook[] }): Promise<{ mcpHookIds: string[] }>;
  grant(request: { mcpHooks: McpHook[] }): Promise<unknown>;
}

const definitionOf = ({ when, action }: McpHook): string => JSON.stringify([when, callOf(action)]);

/**
 * Keeps a trusted MCP hook trusted when an edit changes it, as renaming a step or rebinding a server does.
 * It is only for the user's own edits: a change from disk or from an agent must ask again.
 */
export async function carryTrust(earlier: McpHook[], later: McpHook[], store: TrustStore): Promise<void> {
  const edited = later.flatMap((hook) => {
    const before = earlier.find(({ id }) => id === hook.id);
    return before && before !== hook && definitionOf(before) !== definitionOf(hook) ? [{ before, hook }] : [];
  });
  if (edited.length === 0) return;
  const { mcpHookIds: untrusted } = await store.check({ mcpHooks: edited.map(({ before }) => before) });
  await store.grant({ mcpHooks: edited.map(({ hook }) => hook).filter(({ id }) => !untrusted.includes(id)) });
}

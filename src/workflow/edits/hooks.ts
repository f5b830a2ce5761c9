import type { Workflow } from '../document.ts';
import type { McpHook } from '../hooks.ts';

/** Replaces the hook with the same id, or adds it last. Hooks on one trigger run in list order. */
export function putHook(workflow: Workflow, hook: McpHook): Workflow {
  const hooks = workflow.mcpHooks ?? [];
  const index = hooks.findIndex(({ id }) => id === hook.id);
  return { ...workflow, mcpHooks: index < 0 ? [...hooks, hook] : hooks.with(index, hook) };
}

export function removeHook(workflow: Workflow, hookId: string): Workflow {
  return { ...workflow, mcpHooks: workflow.mcpHooks?.filter(({ id }) => id !== hookId) };
}

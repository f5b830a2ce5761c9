import type { Workflow } from '../document.ts';
import { isStepEvent, type McpHook } from '../hooks.ts';

/** Replaces the hook with the same id, or adds it last. Hooks on one trigger run in list order. */
export function putHook(workflow: Workflow, hook: McpHook): Workflow {
  const hooks = workflow.mcpHooks ?? [];
  const index = hooks.findIndex(({ id }) => id === hook.id);
  return { ...workflow, mcpHooks: index < 0 ? [...hooks, hook] : hooks.with(index, hook) };
}

export function removeHook(workflow: Workflow, hookId: string): Workflow {
  return { ...workflow, mcpHooks: workflow.mcpHooks?.filter(({ id }) => id !== hookId) };
}

/** Hooks with the same key are on one trigger. */
export const triggerKey = ({ when }: McpHook): string =>
  isStepEvent(when.event) ? `${when.event} ${when.nodeId}` : when.event;

/** Swaps a hook with the one before (-1) or after (1) it on its trigger. */
export function moveHook(workflow: Workflow, hookId: string, direction: -1 | 1): Workflow {
  const hooks = workflow.mcpHooks ?? [];
  const hook = hooks.find(({ id }) => id === hookId);
  if (!hook) return workflow;
  const siblings = hooks.filter((other) => triggerKey(other) === triggerKey(hook));
  const neighbour = siblings[siblings.indexOf(hook) + direction];
  if (!neighbour) return workflow;
  return { ...workflow, mcpHooks: hooks.with(hooks.indexOf(hook), neighbour).with(hooks.indexOf(neighbour), hook) };
}

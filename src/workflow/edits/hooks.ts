import type { FlowId, Workflow } from '../document.ts';
import { coveredNodeIds, nodeOf } from '../flows.ts';
import { isStepEvent, type McpHook } from '../hooks.ts';
import { isDecor, isGroup } from '../node.ts';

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

export const movedTo = (hook: McpHook, nodeId: string): McpHook => ({ ...hook, when: { ...hook.when, nodeId } });

/** Moves the hooks whose trigger passes `shouldMove` to a node. An edit in a sub-flow moves none, as it has no hooks. */
export function withHooksMoved(
  workflow: Workflow,
  shouldMove: (when: McpHook['when']) => boolean,
  nodeId: string,
  flowId: FlowId,
): Workflow {
  if (flowId !== undefined || !workflow.mcpHooks) return workflow;
  const mcpHooks = workflow.mcpHooks.map((hook) => (shouldMove(hook.when) ? movedTo(hook, nodeId) : hook));
  return { ...workflow, mcpHooks };
}

/** Finds the member on which a group's hook would fire at the same moments: the group's only entry or only exit. */
function onlyEntryOrExit(workflow: Workflow, { event, nodeId = '' }: McpHook['when']): string | undefined {
  if (!isGroup(nodeOf(workflow, nodeId))) return undefined;
  const members = new Set(coveredNodeIds(workflow, nodeId).filter((id) => !isDecor(nodeOf(workflow, id))));
  // Entries are found from the wires that arrive at a member, and exits from those that leave it.
  const ownEnd = event === 'beforeStep' ? 'to' : 'from';
  const otherEnd = event === 'beforeStep' ? 'from' : 'to';
  const wiredInside = new Set<string>();
  const wiredOutside = new Set<string>();
  for (const wire of workflow.connections) {
    if (members.has(wire[otherEnd])) wiredInside.add(wire[ownEnd]);
    else wiredOutside.add(wire[ownEnd]);
  }
  // An entry has a wire from outside the group, or none from another member. An exit is the same for wires that leave.
  const entriesOrExits = [...members].filter((id) => wiredOutside.has(id) || !wiredInside.has(id));
  return entriesOrExits.length === 1 ? entriesOrExits[0] : undefined;
}

/**
 * Removes the hooks of nodes that are being deleted. A hook before a deleted group moves to the group's only entry
 * step, and a hook after it to its only exit step, if there is such a step and it stays.
 */
export function detachHooks(workflow: Workflow, removed: ReadonlySet<string>): Workflow {
  const isLeaving = ({ when }: McpHook): boolean => removed.has(when.nodeId ?? '');
  if (!workflow.mcpHooks?.some(isLeaving)) return workflow;
  const movedHooks = workflow.mcpHooks.filter(isLeaving).flatMap((hook) => {
    const member = onlyEntryOrExit(workflow, hook.when);
    return member === undefined || removed.has(member) ? [] : movedTo(hook, member);
  });
  // Hooks fire in list order. As before, a group's hooks come first before the step, and last after it.
  const mcpHooks = [
    ...movedHooks.filter(({ when }) => when.event === 'beforeStep'),
    ...workflow.mcpHooks.filter((hook) => !isLeaving(hook)),
    ...movedHooks.filter(({ when }) => when.event !== 'beforeStep'),
  ];
  return { ...workflow, mcpHooks };
}

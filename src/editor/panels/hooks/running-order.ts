import type { Workflow } from '../../../workflow/document.ts';
import { buildGraph } from '../../../workflow/graph/graph.ts';
import { runningOrder } from '../../../workflow/graph/order.ts';
import { isStepEvent, type McpHook } from '../../../workflow/hooks.ts';

/** Sorts hooks by trigger: the start, each step, tool calls, the end. A group's hooks surround those of its steps. */
export function inRunningOrder(workflow: Workflow, hooks: McpHook[]): McpHook[] {
  const { steps } = runningOrder(buildGraph(workflow));
  const triggers = ['workflowStart'];
  for (const { id, parentId } of steps) {
    triggers.push(`beforeStep ${parentId}`, `beforeStep ${id}`, `afterStep ${id}`, `afterStep ${parentId}`);
  }
  // A hook on a step that never runs comes after those that do.
  triggers.push('beforeStep', 'afterStep', 'beforeTool', 'afterTool', 'workflowEnd');
  function rankOf({ when: { event, nodeId } }: McpHook): number {
    const rankOfEvent = triggers.indexOf(event);
    if (!isStepEvent(event) || !nodeId) return rankOfEvent;
    // A group is listed once for each of its steps. Its hooks come before the first, or after the last.
    const trigger = `${event} ${nodeId}`;
    const position = event === 'afterStep' ? triggers.lastIndexOf(trigger) : triggers.indexOf(trigger);
    return position >= 0 ? position : rankOfEvent;
  }
  const ranked = hooks.map((hook) => ({ hook, rank: rankOf(hook) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ hook }) => hook);
}

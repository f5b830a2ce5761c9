import type { Workflow } from '../../../workflow/document.ts';
import { buildGraph } from '../../../workflow/graph/graph.ts';
import { runningOrder } from '../../../workflow/graph/order.ts';
import { isStepEvent, type McpHook } from '../../../workflow/hooks.ts';

/** The start, each step's before and after, tool calls, the end. A group's hooks stand around those of its steps. */
export function inRunningOrder(workflow: Workflow, hooks: McpHook[]): McpHook[] {
  const { steps } = runningOrder(buildGraph(workflow));
  const moments = ['workflowStart'];
  for (const { id, parentId } of steps) {
    moments.push(`beforeStep ${parentId}`, `beforeStep ${id}`, `afterStep ${id}`, `afterStep ${parentId}`);
  }
  // A hook on a step that never runs comes after those that do.
  moments.push('beforeStep', 'afterStep', 'beforeTool', 'afterTool', 'workflowEnd');
  function rankOf({ when: { event, nodeId } }: McpHook): number {
    const moment = `${event} ${nodeId}`;
    const place = event === 'afterStep' ? moments.lastIndexOf(moment) : moments.indexOf(moment);
    return isStepEvent(event) && nodeId && place >= 0 ? place : moments.indexOf(event);
  }
  const ranked = hooks.map((hook) => ({ hook, rank: rankOf(hook) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ hook }) => hook);
}

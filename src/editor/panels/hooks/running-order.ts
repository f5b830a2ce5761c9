import type { Workflow } from '../../../workflow/document.ts';
import { triggerKey } from '../../../workflow/edits/hooks.ts';
import { buildGraph } from '../../../workflow/graph/graph.ts';
import { runningOrder } from '../../../workflow/graph/order.ts';
import type { McpHook } from '../../../workflow/hooks.ts';

/** Lists the triggers in the order in which a run reaches them. A group is listed around each of its steps. */
function triggersInOrder(workflow: Workflow): string[] {
  const { steps } = runningOrder(buildGraph(workflow));
  const stepTriggers = steps.flatMap(({ id, parentId: groupId }) => {
    const aroundStep = [`beforeStep ${id}`, `afterStep ${id}`];
    return groupId ? [`beforeStep ${groupId}`, ...aroundStep, `afterStep ${groupId}`] : aroundStep;
  });
  // `beforeStep` and `afterStep` without an id stand for the steps that never run.
  return ['workflowStart', ...stepTriggers, 'beforeStep', 'afterStep', 'beforeTool', 'afterTool', 'workflowEnd'];
}

/** The position of a hook's trigger in `triggers`. */
function rankOf(hook: McpHook, triggers: string[]): number {
  const { event } = hook.when;
  const key = triggerKey(hook);
  // A group's trigger is listed once for each of its steps. Its hooks run before the first step, or after the last.
  const position = event === 'afterStep' ? triggers.lastIndexOf(key) : triggers.indexOf(key);
  // A step that never runs is not listed. Its hooks go where the event is listed without a step's id.
  return position < 0 ? triggers.indexOf(event) : position;
}

/** Sorts hooks by trigger: the start, each step, tool calls, the end. A group's hooks surround those of its steps. */
export function inRunningOrder(workflow: Workflow, hooks: McpHook[]): McpHook[] {
  const triggers = triggersInOrder(workflow);
  const ranked = hooks.map((hook) => ({ hook, rank: rankOf(hook, triggers) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ hook }) => hook);
}

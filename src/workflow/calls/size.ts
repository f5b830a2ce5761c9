// Finds out whether a workflow's calls can be expanded, without expanding them.
import type { Workflow } from '../document.ts';
import { countNodes } from '../flows.ts';
import { MAX_NODES } from '../limits.ts';
import { type Finding, finding } from '../problem.ts';
import { type CalledWorkflows, calledWorkflow, enabledCalls } from './called.ts';

export interface Obstacle {
  /** The id of the call that leads into the circle, or with which the workflow passes the limit. */
  nodeId: string;
  found: Finding;
}

/** Returns what keeps the calls from being expanded: a circle, or too many nodes. */
export function obstacleToExpansion(workflow: Workflow, called: CalledWorkflows): Obstacle | undefined {
  const sizes = new Map<string, number>();
  let circle: string[] | undefined;

  /** `callers` are the names that led to this one. A missing workflow has no nodes. */
  function sizeOf(name: string, callers: string[]): number {
    if (callers.includes(name)) circle ??= [...callers.slice(callers.indexOf(name)), name];
    const callee = calledWorkflow(called, name);
    if (circle || !callee) return 0;
    let size = sizes.get(name);
    if (size !== undefined) return size;
    size = countNodes(callee);
    for (const { data } of enabledCalls(callee)) size += sizeOf(data.workflow, [...callers, name]);
    sizes.set(name, size);
    return size;
  }

  let total = countNodes(workflow);
  for (const { id, data } of enabledCalls(workflow)) {
    total += sizeOf(data.workflow, []);
    if (circle) return { nodeId: id, found: finding('CALL_CIRCLE', { names: circle }) };
    if (total > MAX_NODES) return { nodeId: id, found: finding('CALL_TOO_LARGE', { limit: MAX_NODES }) };
  }
  return undefined;
}

// Finds out whether a workflow's calls can be expanded, without expanding them.
import type { Workflow } from '../document.ts';
import { countNodes } from '../flows.ts';
import { MAX_CALL_DEPTH, MAX_NODES } from '../limits.ts';
import { type Finding, finding } from '../problem.ts';
import { type CalledWorkflows, calledWorkflow, enabledCalls } from './called.ts';

interface Obstacle {
  /** The id of the call that leads into the circle, or with which the workflow passes the limit. */
  nodeId: string;
  found: Finding;
}

/** The size of a workflow together with those that it calls. A missing workflow has no nodes. */
interface ExpandedSize {
  nodes: number;
  depth: number;
}

/** Returns what keeps the calls from being expanded: a circle, too many nodes, or too many levels. */
export function obstacleToExpansion(workflow: Workflow, called: CalledWorkflows): Obstacle | undefined {
  const sizes = new Map<string, ExpandedSize>();
  let circle: string[] | undefined;

  /** `callers` are the names that led to this one. */
  function sizeOf(name: string, callers: string[]): ExpandedSize {
    if (callers.includes(name)) circle ??= [...callers.slice(callers.indexOf(name)), name];
    const callee = calledWorkflow(called, name);
    // After a circle or too many levels, the calls will be refused whatever their size, so the counting stops.
    if (circle || !callee || callers.length > MAX_CALL_DEPTH) return { nodes: 0, depth: 0 };
    const known = sizes.get(name);
    if (known) return known;
    const size = { nodes: countNodes(callee), depth: 1 };
    for (const { data } of enabledCalls(callee)) {
      const inner = sizeOf(data.workflow, [...callers, name]);
      size.nodes += inner.nodes;
      size.depth = Math.max(size.depth, inner.depth + 1);
    }
    sizes.set(name, size);
    return size;
  }

  let total = countNodes(workflow);
  for (const { id, data } of enabledCalls(workflow)) {
    const { nodes, depth } = sizeOf(data.workflow, []);
    total += nodes;
    if (circle) return { nodeId: id, found: finding('CALL_CIRCLE', { names: circle }) };
    if (total > MAX_NODES) return { nodeId: id, found: finding('CALL_TOO_LARGE', { limit: MAX_NODES }) };
    if (depth > MAX_CALL_DEPTH) return { nodeId: id, found: finding('CALL_TOO_LARGE.deep', { limit: MAX_CALL_DEPTH }) };
  }
  return undefined;
}

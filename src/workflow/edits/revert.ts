import type { Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { allFlows, nodesById } from '../flows.ts';
import { portsOf } from '../node.ts';
import { mergeValues } from '../three-way.ts';

function refuse(): never {
  throw new UserError(
    'conflict',
    'A later edit builds on that one. Undo the later edits first, with Undo in the top bar.',
  );
}

/** Names used twice, and wires, members and hooks whose step is gone. */
function brokenLinks(workflow: Workflow): number {
  const strayHooks = workflow.mcpHooks?.filter(({ when }) => when.nodeId && !nodesById(workflow).has(when.nodeId));
  return allFlows(workflow).reduce((count, { flow }) => {
    const nodes = nodesById(flow);
    const twins = flow.nodes.length - new Set(flow.nodes.map(({ name }) => name)).size;
    const strays = flow.nodes.filter(({ parentId }) => parentId && !nodes.has(parentId));
    const loose = flow.connections.filter(({ from, fromPort, to }) => {
      const source = nodes.get(from);
      return !source || !nodes.has(to) || !portsOf(source).some(({ id }) => id === fromPort);
    });
    return count + twins + strays.length + loose.length;
  }, strayHooks?.length ?? 0);
}

/** Takes back the edit that led from `before` to `after`, and keeps all that was done since. */
export function revertEdit(now: Workflow, before: Workflow, after: Workflow): Workflow {
  const result = mergeValues(
    { base: after, ours: now, theirs: before },
    { conflict: refuse, reordered: refuse },
  ) as Workflow;
  return brokenLinks(result) > Math.max(brokenLinks(now), brokenLinks(before)) ? refuse() : result;
}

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

/** Counts duplicate names, and the wires, group members and hooks that refer to a missing node. */
function countBrokenLinks(workflow: Workflow): number {
  const orphanedHooks = workflow.mcpHooks?.filter(({ when }) => when.nodeId && !nodesById(workflow).has(when.nodeId));
  return allFlows(workflow).reduce((count, { flow }) => {
    const nodes = nodesById(flow);
    const duplicateNames = flow.nodes.length - new Set(flow.nodes.map(({ name }) => name)).size;
    const orphanedMembers = flow.nodes.filter(({ parentId }) => parentId && !nodes.has(parentId));
    const looseWires = flow.connections.filter(({ from, fromPort, to }) => {
      const source = nodes.get(from);
      return !source || !nodes.has(to) || !portsOf(source).some(({ id }) => id === fromPort);
    });
    return count + duplicateNames + orphanedMembers.length + looseWires.length;
  }, orphanedHooks?.length ?? 0);
}

/** Reverts the edit that led from `before` to `after`, and keeps all later edits. */
export function revertEdit(current: Workflow, before: Workflow, after: Workflow): Workflow {
  const result = mergeValues(
    { base: after, ours: current, theirs: before },
    { conflict: refuse, reordered: refuse },
  ) as Workflow;
  return countBrokenLinks(result) > Math.max(countBrokenLinks(current), countBrokenLinks(before)) ? refuse() : result;
}

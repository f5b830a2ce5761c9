import type { Connection, Flow, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { allFlows, hasBothEnds, nodesById } from '../flows.ts';
import { mergeValues } from '../three-way.ts';
import { withAutoLayout } from './auto-layout.ts';

function refuse(): never {
  throw new UserError(
    'conflict',
    'A later edit builds on that one. Undo the later edits first, with Undo in the top bar.',
  );
}

/**
 * Counts duplicate names, nodes that lack a position which they need, and the wires, group members and hooks that
 * refer to a missing node or port.
 */
function countDefects(workflow: Workflow): number {
  const { mcpHooks = [], autoLayout } = workflow;
  const orphanedHooks = mcpHooks.filter(({ when }) => when.nodeId && !nodesById(workflow).has(when.nodeId));
  let count = orphanedHooks.length;
  for (const { flow } of allFlows(workflow)) {
    const nodes = nodesById(flow);
    const duplicateNames = flow.nodes.length - new Set(flow.nodes.map(({ name }) => name)).size;
    const orphanedMembers = flow.nodes.filter(({ parentId }) => parentId && !nodes.has(parentId));
    const looseWires = flow.connections.filter((wire) => isLoose(flow, wire));
    const unplaced = autoLayout ? [] : flow.nodes.filter(({ position }) => !position);
    count += duplicateNames + unplaced.length + orphanedMembers.length + looseWires.length;
  }
  return count;
}

/** A wire is loose if its source, its port or its target is missing. */
const isLoose = (flow: Flow, wire: Connection): boolean => !hasBothEnds(flow, wire);

/** Reverts the edit that led from `before` to `after`, and keeps all later edits. */
export function revertEdit(current: Workflow, before: Workflow, after: Workflow): Workflow {
  // Seen from `after`, the later edits are one change and going back to `before` is another, so the two are merged.
  const merged = mergeValues(
    { base: after, ours: current, theirs: before },
    { conflict: refuse, reordered: refuse },
  ) as Workflow;
  const result = merged.autoLayout ? withAutoLayout(merged) : merged;
  // A merge with no conflict can still break the workflow, as when it removes a step to which a later edit led a wire.
  // Either of the merged versions may have had defects already, and those are no reason to refuse.
  const existingDefects = Math.max(countDefects(current), countDefects(before));
  if (countDefects(result) > existingDefects) refuse();
  return result;
}

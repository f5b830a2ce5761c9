// A resolution can discard the only wire into a new step. The step then goes with the side that was not chosen.
import type { Connection, Flow, FlowId, Workflow } from '../../workflow/document.ts';
import { removeNodes } from '../../workflow/edits/nodes.ts';
import { allFlows, findFlow, flowOf, nodesById } from '../../workflow/flows.ts';
import { titleOf, type WorkflowNode } from '../../workflow/node.ts';
import { groupBy } from '../../workflow/values.ts';
import { EMPTY_FLOW } from '../fields.ts';
import type { Versions } from './conflict.ts';

interface NewStep {
  node: WorkflowNode;
  /** The wires that lead to it on its own side. */
  entries: Connection[];
}

/** The steps that either side has added to a flow, each with the wires that lead to it on that side. */
function newStepsOf(versions: Versions, flowId: FlowId): NewStep[] {
  const flowIn = (workflow?: Workflow): Flow => (workflow && findFlow(workflow, flowId)) ?? EMPTY_FLOW;
  const old = nodesById(flowIn(versions.base));
  return [versions.ours, versions.theirs].map(flowIn).flatMap(({ nodes, connections }) => {
    const entering = groupBy(connections, ({ to }) => to);
    return nodes.filter(({ id }) => !old.has(id)).map((node) => ({ node, entries: entering.get(node.id) ?? [] }));
  });
}

/**
 * Whether the new step `id` is the only way into some step of the base. It follows the wires from `id` through new
 * steps to the first old ones, and looks for one that has no other wire into it. A wire with a loop limit does not
 * count, because it leads back from a later step.
 */
function headsOldBranch({ connections }: Flow, id: string, newIds: Set<string>): boolean {
  const following = new Set([id]);
  // The loop also visits the steps that it adds.
  for (const current of following) {
    if (!newIds.has(current)) continue;
    for (const { to } of connections.filter(({ from }) => from === current)) following.add(to);
  }
  const hasOtherEntry = (old: string): boolean =>
    connections.some(({ from, to, maxIterations }) => to === old && !following.has(from) && !maxIterations);
  return [...following].some((step) => !newIds.has(step) && !hasOtherEntry(step));
}

/**
 * Returns the new steps that have lost every wire into them. There is one exception: a new step that followed a removed
 * step, such as a decision, and is the only way into older steps. It stays, so that the user can reconnect that branch.
 */
function strandedIn(flow: Flow, newSteps: NewStep[]): WorkflowNode[] {
  const present = nodesById(flow);
  const newIds = new Set(newSteps.map(({ node }) => node.id));
  const targets = new Set(flow.connections.map(({ to }) => to));

  function isStranded({ node, entries }: NewStep): boolean {
    const hasLostEntries = present.has(node.id) && entries.length > 0 && !targets.has(node.id);
    if (!hasLostEntries) return false;
    const followedRemovedStep = entries.some(({ from }) => !present.has(from) && !newIds.has(from));
    return !(followedRemovedStep && headsOldBranch(flow, node.id, newIds));
  }
  return newSteps.filter(isStranded).map(({ node }) => node);
}

export function withoutStrandedSteps(merged: Workflow, versions: Versions, notes: string[]): Workflow {
  let result = merged;
  for (const { flowId, flow } of allFlows(merged)) {
    const newSteps = newStepsOf(versions, flowId);
    let stranded = strandedIn(flow, newSteps);
    // Leaving a step out can strand the one after it.
    while (stranded.length > 0) {
      for (const node of stranded) {
        notes.push(`The new step "${titleOf(node)}" is left out, because the side that is kept has no wire to it.`);
      }
      const ids = stranded.map(({ id }) => id);
      result = removeNodes(result, ids, flowId);
      stranded = strandedIn(flowOf(result, flowId), newSteps);
    }
  }
  return result;
}

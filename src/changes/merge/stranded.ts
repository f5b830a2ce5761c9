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

function newStepsOf(versions: Versions, flowId: FlowId): NewStep[] {
  const flowIn = (workflow?: Workflow): Flow => (workflow && findFlow(workflow, flowId)) ?? EMPTY_FLOW;
  const old = nodesById(flowIn(versions.base));
  return [versions.ours, versions.theirs].map(flowIn).flatMap(({ nodes, connections }) => {
    const entering = groupBy(connections, ({ to }) => to);
    return nodes.filter(({ id }) => !old.has(id)).map((node) => ({ node, entries: entering.get(node.id) ?? [] }));
  });
}

/**
 * A step that only followed a removed decision is not stranded. It still heads its branch, which the user will connect
 * like the decision's other branches.
 */
function strandedIn(flow: Flow, newSteps: NewStep[]): WorkflowNode[] {
  const present = nodesById(flow);
  const newIds = new Set(newSteps.map(({ node }) => node.id));
  const targets = new Set(flow.connections.map(({ to }) => to));
  const sources = new Set(flow.connections.map(({ from }) => from));
  const stranded = newSteps.filter(({ node, entries }) => {
    if (!present.has(node.id) || targets.has(node.id) || entries.length === 0) return false;
    const followedRemovedStep = entries.some(({ from }) => !present.has(from) && !newIds.has(from));
    const headsBranch = followedRemovedStep && sources.has(node.id);
    return !headsBranch;
  });
  return stranded.map(({ node }) => node);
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

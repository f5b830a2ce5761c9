import type { Flow, FlowId, SubFlow, Workflow } from '../document.ts';
import { findFlow, flowOf, groupOf } from '../flows.ts';
import { boundsOf, type Point, rectOf } from '../geometry.ts';
import { nameClaimer, newId } from '../names.ts';
import { isStart, mapNodeText, subFlowIdOf } from '../node.ts';
import { freeSpot } from '../placement.ts';
import { referencesIn } from '../references.ts';
import { replaceVariables, stepPath, withPath } from '../variables.ts';
import { placedIn } from './arrange.ts';
import { editFlow } from './flow.ts';
import { addNodes } from './nodes.ts';

/** Part of a flow, complete enough to paste into another workflow. */
export interface Fragment extends Flow {
  subAgentFlows?: SubFlow[];
}

/** The ids, and the members of any groups among them. */
export function withMembers(flow: Flow, nodeIds: ReadonlySet<string>): Set<string> {
  return new Set(
    flow.nodes.filter(({ id, parentId }) => nodeIds.has(id) || (parentId && nodeIds.has(parentId))).map(({ id }) => id),
  );
}

export function copyFragment(workflow: Workflow, nodeIds: ReadonlySet<string>, flowId?: FlowId): Fragment {
  const flow = flowOf(workflow, flowId);
  const ids = withMembers(flow, nodeIds);
  const nodes = flow.nodes
    .filter(({ id }) => ids.has(id))
    .map((node) => (node.parentId && ids.has(node.parentId) ? node : placedIn(node, rectOf(flow, node), undefined)));
  const usedFlows = new Set(nodes.map(subFlowIdOf));
  return {
    nodes,
    connections: flow.connections.filter(({ from, to }) => ids.has(from) && ids.has(to)),
    subAgentFlows: workflow.subAgentFlows?.filter(({ id }) => usedFlows.has(id)),
  };
}

/** Adds copies with ids and names of their own, last in the flow, at or below `at`. References among them follow. */
export function pasteFragment(workflow: Workflow, fragment: Fragment, at: Point, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const hasStart = flow.nodes.some(isStart);
  const sources = fragment.nodes.filter((node) => !(hasStart && isStart(node)));
  if (sources.length === 0) return workflow;
  const claim = nameClaimer(flow.nodes.map(({ name }) => name));
  const copies = sources.map((source) => ({ source, id: newId(source.type), name: claim(source.name) }));
  const ids = new Map(copies.map(({ source, id }) => [source.id, id]));
  const byName = new Map(copies.map((copy) => [copy.source.name, copy]));
  const { isOurs } = referencesIn(workflow, fragment);
  const follow = (text: string): string =>
    replaceVariables(text, (variable) => {
      const copy =
        variable.scope === 'steps' && (!variable.afterDollar || isOurs(variable)) && byName.get(variable.name);
      return copy ? withPath(variable, stepPath(copy.name, variable.field)) : variable.raw;
    });
  const bounds = boundsOf(sources.map((node) => rectOf(fragment, node)));
  const spot = freeSpot(flow, { ...bounds, x: at.x, y: at.y }, true);

  const nodes = copies.map(({ source, id, name }) => {
    const copy = { ...mapNodeText(source, follow, true), id, name };
    const group = groupOf(fragment, source);
    if (group) return { ...copy, parentId: ids.get(group.id) };
    return placedIn(
      copy,
      { x: copy.position.x + spot.x - bounds.x, y: copy.position.y + spot.y - bounds.y },
      undefined,
    );
  });
  const wires = fragment.connections.flatMap((wire) => {
    const [from, to] = [ids.get(wire.from), ids.get(wire.to)];
    return from && to ? [{ ...wire, id: newId('wire'), from, to }] : [];
  });
  const missingFlows = fragment.subAgentFlows?.filter(({ id }) => !findFlow(workflow, id)) ?? [];
  const withFlows = missingFlows.length
    ? { ...workflow, subAgentFlows: [...(workflow.subAgentFlows ?? []), ...missingFlows] }
    : workflow;
  return editFlow(addNodes(withFlows, nodes, flowId), flowId, ({ connections }) => ({
    connections: [...connections, ...wires],
  }));
}

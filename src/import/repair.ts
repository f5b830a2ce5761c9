import type { Flow, Workflow } from '../workflow/document.ts';
import { countNodes } from '../workflow/flows.ts';
import { isKnown, portsOf, type WorkflowNode } from '../workflow/node.ts';
import { addAnswerSwitches, addStartAndEnd } from './added-steps.ts';
import { makeIdsUnique, repairChoiceIds, repairNames, repairNodeIds, repairWireIds } from './identity.ts';
import { repairPorts } from './ports.ts';
import { placeNodes } from './positions.ts';
import { assertNodeCount } from './refusal.ts';
import { type Log, quoted, setAside } from './report.ts';

/** The second pass: how the parts refer to each other. It works in place, on a document that no one else holds yet. */
export function repairWorkflow(workflow: Workflow, unplaced: Set<object>, log: Log): void {
  const { subAgentFlows = [], mcpHooks = [] } = workflow;
  const noteId = ({ id, name }: { id: string; name: string }): void =>
    log.note('ID_CHANGED', `${quoted(name)} had no id of its own, and now has ${quoted(id)}.`);
  makeIdsUnique(subAgentFlows, ({ name }) => name || 'flow', noteId);
  makeIdsUnique(mcpHooks, () => 'hook', noteId);
  repairFlow(workflow, unplaced, log);
  for (const flow of subAgentFlows) repairFlow(flow, unplaced, log.inFlow(flow));
  assertNodeCount(countNodes(workflow));
}

function repairFlow(flow: Flow, unplaced: Set<object>, log: Log): void {
  const toPlace =
    log.older && isOnePile(flow.nodes) ? flow.nodes.slice() : flow.nodes.filter((node) => unplaced.has(node));
  const add = (nodes: WorkflowNode[]): void => {
    if (nodes.length === 0) return;
    flow.nodes = [...flow.nodes, ...nodes];
    for (const node of nodes) toPlace.push(node);
  };
  for (const _ of toPlace) log.count('POSITIONS_ADDED');

  repairNodeIds(flow, log);
  repairNames(flow, log);
  for (const node of flow.nodes) repairChoiceIds(node, log);
  repairWireIds(flow, log);
  const writtenWires = flow.connections.length;
  add(addAnswerSwitches(flow, log));
  repairPorts(flow, log);
  if (log.older) {
    add(addStartAndEnd(flow, log));
    tidyOlderNodes(flow, log);
  }
  if (flow.connections.length > writtenWires) {
    makeIdsUnique(
      flow.connections,
      ({ from, to }) => `wire-${from}-${to}`,
      () => {},
    );
  }
  if (toPlace.length > 0) placeNodes(flow, toPlace);
}

/** A generator that knows nothing of layout gives every node the same position. */
function isOnePile(nodes: WorkflowNode[]): boolean {
  const first = nodes[0]?.position;
  return nodes.length > 1 && nodes.every(({ position: { x, y } }) => x === first?.x && y === first.y);
}

function tidyOlderNodes({ nodes }: Flow, log: Log): void {
  const groups = new Set(nodes.filter(({ type }) => type === 'group').map(({ id }) => id));
  for (const node of nodes) {
    if (node.parentId && !groups.has(node.parentId)) {
      log.on(node).note('GROUP_MISSING', `Its group ${quoted(node.parentId)} does not exist, so it stands alone.`);
      setAside(node, 'parentId', node.parentId);
      delete node.parentId;
    }
    if (node.type === 'switch') moveDefaultLast(node, log);
    if (isKnown(node) && 'outputPorts' in node.data && node.data.outputPorts !== portsOf(node).length) {
      node.data.outputPorts = portsOf(node).length;
      log.count('PORT_COUNTS_CORRECTED');
    }
  }
}

/** Safe only once wires hold ids: a wire that names a position would be rerouted. */
function moveDefaultLast(node: WorkflowNode & { type: 'switch' }, log: Log): void {
  const { branches } = node.data;
  const sorted = branches.toSorted((a, b) => Number(a.isDefault ?? false) - Number(b.isDefault ?? false));
  if (sorted.every((branch, index) => branch === branches[index])) return;
  node.data.branches = sorted;
  log.on(node).note('SWITCH_DEFAULT_MOVED', 'The default branch is now the last. Every wire stayed with its branch.');
}

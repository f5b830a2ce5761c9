// Markdown has no ids. These give what was read from it the ids of another version, so that the two can be merged.
import { planFlow } from '../../export/plan.ts';
import type { ReadDocument } from '../../import/markdown/own/document.ts';
import type { ReadFlow } from '../../import/markdown/own/flow.ts';
import type { Connection, Flow, FlowId, SubFlow, Workflow } from '../../workflow/document.ts';
import { nameClaimer, newId } from '../../workflow/names.ts';
import { casesOf, choicesOf, subFlowIdOf, titleOf, type WorkflowNode } from '../../workflow/node.ts';
import { canonicalJson, groupBy, patched } from '../../workflow/values.ts';

type Key<Item> = (item: Item, index: number, all: Item[]) => unknown;

/** Pairs by the first key, then what is left by the second, and so on. */
function pair<Item>(items: Item[], others: Item[], keys: Key<Item>[]): Map<Item, Item> {
  const pairs = new Map<Item, Item>();
  for (const key of keys) {
    const taken = new Set(pairs.values());
    const keyed = (all: Item[]): [string, Item][] =>
      all.map((item, index) => [canonicalJson(key(item, index, all)), item]);
    const free = groupBy(
      keyed(others)
        .filter(([, other]) => !taken.has(other))
        .reverse(),
      ([value]) => value,
    );
    for (const [value, item] of keyed(items)) {
      const other = pairs.has(item) ? undefined : free.get(value)?.pop()?.[1];
      if (other) pairs.set(item, other);
    }
  }
  return pairs;
}

const contentOf = ({ type, data }: WorkflowNode): string =>
  JSON.stringify([type, data], (key, value) => (['label', 'id', 'subAgentFlowId'].includes(key) ? undefined : value));

const STEP_KEYS: Key<WorkflowNode>[] = [
  (node, index) => (node.type === 'start' ? 0 : [titleOf(node), contentOf(node), index]),
  (node) => [titleOf(node), contentOf(node)],
  (node) => [titleOf(node), node.type],
  contentOf,
  titleOf,
  ({ type }, index) => [type, index],
  ({ type }, index, all) => [type, all.length - index],
];

const WIRE_KEYS: Key<Connection>[] = [
  ({ from, fromPort, to, whenExhausted }) => [from, fromPort, Boolean(whenExhausted), to],
  ({ from, fromPort, whenExhausted }) => [from, fromPort, Boolean(whenExhausted)],
];

/** A version whose ids are to be taken. */
interface Known {
  workflow: Workflow;
  pairSteps(nodes: WorkflowNode[], flow: Flow, flowId: FlowId): Map<WorkflowNode, WorkflowNode>;
  /** Its sub-flows' ids, by the names of their agents. */
  flowIds?: Map<string, string>;
  /** A step keeps the name that other texts call it by, since the known version may have renamed it. */
  keepsNames?: boolean;
}

export interface Aligned {
  workflow: Workflow;
  flowIds: Map<string, string>;
}

const NO_FLOW: Flow = { nodes: [], connections: [] };

/** It works in place, and gives each step's partner. */
function alignFlow(flow: ReadFlow, other: Flow, flowId: FlowId, known: Known): Map<WorkflowNode, WorkflowNode> {
  const partners = other.nodes.length > 0 ? known.pairSteps(flow.nodes, other, flowId) : new Map();
  const claim = nameClaimer(other.nodes.map(({ name }) => name));
  const named = new Set(flow.named);
  const ids = new Map<string, string>();
  for (const node of flow.nodes) {
    const partner: WorkflowNode | undefined = partners.get(node);
    // An export lists the default branch last.
    const cases = partner ? casesOf(partner) : [];
    const choices = pair(
      choicesOf(node),
      [...new Set([...cases, ...(partner ? choicesOf(partner) : [])])],
      [({ label }) => label, (_, index) => index],
    );
    for (const choice of choicesOf(node)) {
      const id = choices.get(choice)?.id ?? newId('branch');
      ids.set(`${node.id} ${choice.id}`, id);
      choice.id = id;
    }
    const title = titleOf(node);
    const name = named.has(node.id) && (known.keepsNames || !partner) ? node.name : (partner?.name ?? claim(node.name));
    const id = partner?.id ?? newId(node.type);
    ids.set(node.id, id);
    const label = title === name || node.type === 'start' ? undefined : title;
    Object.assign(node, { id, name, data: patched(node.data, { label }) });
  }
  for (const wire of flow.connections) {
    const fromPort = ids.get(`${wire.from} ${wire.fromPort}`) ?? wire.fromPort;
    Object.assign(wire, { from: ids.get(wire.from), to: ids.get(wire.to), fromPort });
  }
  const wires = pair(flow.connections, other.connections, WIRE_KEYS);
  for (const wire of flow.connections) wire.id = wires.get(wire)?.id ?? newId('wire');
  Reflect.deleteProperty(flow, 'named');
  return partners;
}

function align(document: ReadDocument, known: Known): Aligned {
  const partners = alignFlow(document, known.workflow, undefined, known);
  const free = new Map(known.workflow.subAgentFlows?.map((flow): [string | undefined, SubFlow] => [flow.id, flow]));
  const flowIds = new Map<string, string>();
  for (const flow of document.subAgentFlows) {
    const caller = document.nodes.find((node) => subFlowIdOf(node) === flow.id);
    const partner = caller && partners.get(caller);
    const other = free.get(known.flowIds?.get(flow.id) ?? (partner && subFlowIdOf(partner)));
    free.delete(other?.id);
    alignFlow(flow, other ?? NO_FLOW, other?.id, known);
    const id = other?.id ?? newId('flow');
    flowIds.set(flow.id, id);
    Object.assign(flow, { id, name: other?.name ?? flow.name });
  }
  for (const node of document.nodes) {
    const id = flowIds.get(subFlowIdOf(node) ?? '');
    if (id) Object.assign(node.data, { subAgentFlowId: id });
  }
  return { workflow: document, flowIds };
}

/** For a workflow's own export, in which a step's number tells which it is. */
export const alignByNumber = (document: ReadDocument, workflow: Workflow): Aligned =>
  align(document, {
    workflow,
    pairSteps: (nodes, flow, flowId) =>
      pair(
        nodes,
        planFlow(flow, flowId).steps.map(({ node }) => node),
        [(_, index) => index],
      ),
  });

/** For another version of an export. A step is known by its title, or else by its text, or else by its place. */
export const alignByContent = (document: ReadDocument, { workflow, flowIds }: Aligned, keepsNames = false): Aligned =>
  align(document, { workflow, flowIds, keepsNames, pairSteps: (nodes, flow) => pair(nodes, flow.nodes, STEP_KEYS) });

import type { Flow, Workflow } from '../../document.ts';
import { allFlows, findFlow, nodesById } from '../../flows.ts';
import { subFlowIdOf, type WorkflowNode } from '../../node.ts';
import { excerpt } from '../../values.ts';

export interface SideEffect {
  /** Whole sentences, for people and agents alike. */
  message: string;
  /** The steps, hooks, wires or sub-flows that it is about. */
  ids: string[];
  /** Nothing was lost or broken, as when a reference follows a rename. */
  isHarmless?: boolean;
}

/** What happened to something, as the rest of a sentence about it. */
export interface Consequence {
  words: string;
  isHarmless: boolean;
}

export const harmless = (words: string): Consequence => ({ words, isHarmless: true });
export const harmful = (words: string): Consequence => ({ words, isHarmless: false });

export function sideEffect(subject: string, { words, isHarmless }: Consequence, ids: string[]): SideEffect {
  return { message: `${subject} ${words}.`, ids, isHarmless };
}

export interface FlowPair {
  /** For a new sub-flow this is the main flow, which its steps may have come from. */
  was: Flow;
  now: Flow;
}

export interface ComparedFlow extends FlowPair {
  kind: 'main' | 'subFlow' | 'newSubFlow';
}

export interface EditComparison {
  before: Workflow;
  after: Workflow;
  /** The main flow comes first. */
  flows: ComparedFlow[];
}

export function comparisonOf(before: Workflow, after: Workflow): EditComparison {
  const flows = allFlows(after).map(({ flowId, flow: now }): ComparedFlow => {
    const was = findFlow(before, flowId);
    // A new sub-flow's steps may have been extracted from the main flow, so it is compared with that.
    if (!was) return { kind: 'newSubFlow', was: before, now };
    return { kind: flowId === undefined ? 'main' : 'subFlow', was, now };
  });
  return { before, after, flows };
}

const isSameForReferences = (node: WorkflowNode, other: WorkflowNode | undefined): boolean =>
  node === other ||
  (node.id === other?.id &&
    node.type === other.type &&
    node.name === other.name &&
    node.parentId === other.parentId &&
    node.outputs === other.outputs &&
    subFlowIdOf(node) === subFlowIdOf(other));

/**
 * Whether everything that can be referred to is unchanged. Most edits are typing, which must stay fast in a large
 * workflow.
 */
export function keepsReferenceTargets({ before, after, flows }: EditComparison): boolean {
  return (
    before.inputs === after.inputs &&
    before.attachments === after.attachments &&
    flows.every(
      ({ was, now }) =>
        was.nodes.length === now.nodes.length &&
        was.nodes.every((node, index) => isSameForReferences(node, now.nodes[index])),
    )
  );
}

export const findNode = (flow: Flow, id: string | undefined): WorkflowNode | undefined =>
  id === undefined ? undefined : nodesById(flow).get(id);

export interface ChangedNode {
  earlier: WorkflowNode;
  node: WorkflowNode;
}

/** The nodes that the edit kept but changed, each with its earlier version. */
export function changedNodesOf({ was, now }: FlowPair): ChangedNode[] {
  const changed: ChangedNode[] = [];
  for (const [index, node] of now.nodes.entries()) {
    // Most nodes are the same object at the same index, and need no search.
    if (node === was.nodes[index]) continue;
    const earlier = findNode(was, node.id);
    if (earlier && earlier !== node) changed.push({ earlier, node });
  }
  return changed;
}

const MAX_NAMED = 4;

export const quoted = (name: string | undefined): string => `"${excerpt(name ?? '', 60)}"`;

/** Such as "a, b and c". A longer list ends with "and 5 more". */
export function listed(items: string[]): string {
  if (items.length <= 1) return items.join('');
  if (items.length <= MAX_NAMED) return `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
  const named = items.slice(0, MAX_NAMED - 1);
  return `${named.join(', ')} and ${items.length - named.length} more`;
}

export const namesOf = (items: { name: string }[]): string => listed(items.map(({ name }) => quoted(name)));

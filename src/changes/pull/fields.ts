// Reads and writes the text fields that an export's spans name.
import type { FieldRef } from '../../export/markdown/print.ts';
import type { Flow, Workflow } from '../../workflow/document.ts';
import { findFlow, nodesById } from '../../workflow/flows.ts';
import type { WorkflowNode } from '../../workflow/node.ts';
import { groupBy, isRecord, mapKeeping, recordOf } from '../../workflow/values.ts';
import { pieceKindOf, readPiece, writePieces } from './pieces.ts';

export const keyOfField = ({ flowId, nodeId, field }: FieldRef): string => JSON.stringify([flowId, nodeId, field]);

export function nodeAt(workflow: Workflow, { flowId, nodeId }: Omit<FieldRef, 'field'>): WorkflowNode | undefined {
  const flow = findFlow(workflow, flowId);
  return flow && nodeId !== undefined ? nodesById(flow).get(nodeId) : undefined;
}

const isNamed = (item: unknown, key: string): boolean => (recordOf(item).id ?? recordOf(item).name) === key;

function childOf(parent: unknown, key: string): unknown {
  if (Array.isArray(parent)) return parent.find((item) => isNamed(item, key));
  return isRecord(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
}

/** These count as empty when they are unset: the export may show a default, or added text may be moved there. */
const OPTIONAL_FIELDS = ['label', 'description', 'agentDefinition', 'instructions'];

/**
 * The field's text, which is empty for an optional field that is unset. Returns undefined if the workflow no longer has
 * the field, as when its step was deleted.
 */
export function readField(workflow: Workflow, ref: FieldRef): string | undefined {
  // A piece is a part of an opened skill's file, such as its frontmatter. Its `field` is not a path in the workflow.
  if (pieceKindOf(ref)) return readPiece(workflow, ref);
  const owner = ref.nodeId === undefined ? workflow : nodeAt(workflow, ref);
  const parent = ref.field.slice(0, -1).reduce<unknown>(childOf, owner);
  const key = ref.field.at(-1) ?? '';
  const value = childOf(parent, key);
  if (typeof value === 'string') return value;
  const isUnset = value === undefined && isRecord(parent);
  const countsAsEmpty = isUnset && OPTIONAL_FIELDS.includes(key);
  return countsAsEmpty ? '' : undefined;
}

/** Returns a copy of `parent` with `text` at the given path. An item of a list is found by its id or name. */
function withText(parent: unknown, [key, ...rest]: string[], text: string): unknown {
  if (key === undefined) return text;
  if (Array.isArray(parent)) return parent.map((item) => (isNamed(item, key) ? withText(item, rest, text) : item));
  return { ...recordOf(parent), [key]: withText(childOf(parent, key), rest, text) };
}

export interface FieldText {
  ref: FieldRef;
  text: string;
}

function withTexts<Owner>(owner: Owner, texts: FieldText[] = []): Owner {
  return texts.reduce((result, { ref, text }) => withText(result, ref.field, text) as Owner, owner);
}

/** Sets fields of a flow's steps, and reuses the steps that do not change. */
function withStepTexts<Some extends Flow>(flow: Some, texts: FieldText[]): Some {
  const byStep = groupBy(texts, ({ ref }) => ref.nodeId);
  const nodes = mapKeeping(flow.nodes, (node) => withTexts(node, byStep.get(node.id)));
  return nodes === flow.nodes ? flow : { ...flow, nodes };
}

/** Sets all the fields in one pass over the steps, and reuses whatever does not change. */
export function writeFields(workflow: Workflow, texts: FieldText[]): Workflow {
  // A piece is a part of an opened skill's file, such as its frontmatter. It has no path, so it is written separately.
  const pieces = texts.filter(({ ref }) => pieceKindOf(ref));
  const withPieces = writePieces(workflow, pieces);
  const fields = texts.filter(({ ref }) => !pieceKindOf(ref));
  if (fields.length === 0) return withPieces;

  const byFlow = groupBy(fields, ({ ref }) => ref.flowId);
  const inMainFlow = byFlow.get(undefined) ?? [];
  const ofWorkflow = inMainFlow.filter(({ ref }) => ref.nodeId === undefined);
  const main = withStepTexts(withTexts(withPieces, ofWorkflow), inMainFlow);
  if (!main.subAgentFlows) return main;
  const subAgentFlows = mapKeeping(main.subAgentFlows, (flow) => withStepTexts(flow, byFlow.get(flow.id) ?? []));
  return { ...main, subAgentFlows };
}

const PROMPT_FIELDS = ['prompt', 'executionPrompt', 'workDescription'];

/** The field of a step that takes free text for the agent, if it has one. */
export function promptFieldOf(workflow: Workflow, step: Omit<FieldRef, 'field'>): FieldRef | undefined {
  const data = recordOf(nodeAt(workflow, step)?.data);
  const key = PROMPT_FIELDS.find((one) => typeof data[one] === 'string');
  return key === undefined ? undefined : { nodeId: step.nodeId, flowId: step.flowId, field: ['data', key] };
}

import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { type DataOf, isKindName, KIND_NAMES, KINDS, type KindName } from './kinds/index.ts';
import {
  type Choice,
  type Command,
  FAILURE,
  type ForEachSettings,
  type Kind,
  type LibraryReference,
  ONE_OUTPUT,
  type Port,
} from './kinds/kind.ts';
import type { ResolvedCall } from './kinds/workflow-call.ts';
import type { McpAction } from './mcp/action.ts';
import { mapOnlyIfText, type OnlyIf, OnlyIfSchema } from './only-if.ts';
import { VerbatimSchema } from './opened.ts';
import { finding } from './problem.ts';
import { type Output, OutputSchema, type ResultField } from './results.ts';
import { JsonObject, OptionalFlag, OptionalText } from './schema-parts.ts';
import { type MapText, textsVisitedBy } from './values.ts';

/** The fields that every node has, whatever its kind. */
const envelope = {
  id: Type.String(),
  name: Type.String(),
  /** Relative to the group that `parentId` names, if there is one. Left out with `autoLayout`. */
  position: Type.Optional(Type.Object({ x: Type.Number(), y: Type.Number() })),
  parentId: OptionalText,
  /** The size of a group or a note. */
  style: Type.Optional(Type.Object({ width: Type.Optional(Type.Number()), height: Type.Optional(Type.Number()) })),
  phase: OptionalText,
  disabled: OptionalFlag,
  /** On a step that does work: its result is an object with these fields. */
  outputs: Type.Optional(Type.Array(OutputSchema)),
  /** Adds the port `failure`. */
  onFailure: OptionalFlag,
  /** On a step that does work: it is skipped unless this holds. */
  onlyIf: Type.Optional(OnlyIfSchema),
  verbatim: Type.Optional(VerbatimSchema),
};

const EnvelopeSchema = Type.Object(envelope);
export type Envelope = Static<typeof EnvelopeSchema>;

export type NodeOf<Name extends KindName> = { [N in Name]: Envelope & { type: N; data: DataOf<N> } }[Name];
export type KnownNode = NodeOf<KindName>;

/**
 * A kind from another tool or a later format. `type` can be any text, but this placeholder lets `node.type`
 * narrow.
 */
type UnknownNode = Envelope & { type: '(any other text)'; data: Record<string, unknown> };
export type WorkflowNode = KnownNode | UnknownNode;

export const NodeSchema = Type.Object(
  { ...envelope, type: Type.String(), data: JsonObject },
  {
    allOf: KIND_NAMES.map((name) => ({
      if: { properties: { type: { const: name } }, required: ['type'] },
      // biome-ignore lint/suspicious/noThenProperty: a JSON Schema keyword
      then: { properties: { data: KINDS[name].schema } },
    })),
  },
);

export const isKnown = (node: WorkflowNode): node is KnownNode => isKindName(node.type);

function placeholder(type: string): Kind<WorkflowNode['data']> {
  return {
    title: 'Unknown step',
    summary: 'Kept exactly as it is in the file',
    role: 'step',
    defaults: () => ({}),
    gist: () => `Runsheet does not know the kind "${type}".`,
    check: () => [finding('UNKNOWN_KIND', { type })],
  };
}

export function kindOf(node: WorkflowNode): Kind<WorkflowNode['data']> {
  return isKnown(node) ? (KINDS[node.type] as Kind<WorkflowNode['data']>) : placeholder(node.type);
}

export const isStart = (node: WorkflowNode | undefined): boolean => node?.type === 'start';
export const isEnd = (node: WorkflowNode | undefined): boolean => node?.type === 'end';
export const isPrompt = (node: WorkflowNode): node is NodeOf<'prompt'> => node.type === 'prompt';
export const isWorkflowCall = (node: WorkflowNode): node is NodeOf<'workflow'> => node.type === 'workflow';
export const isGroup = (node: WorkflowNode | undefined): boolean => node?.type === 'group';
/** A group or a note. */
export const isDecor = (node: WorkflowNode): boolean => kindOf(node).role === 'decor';
export const isNote = (node: WorkflowNode): boolean => isDecor(node) && !isGroup(node);
/** Whether the node runs, and is neither the start nor an end. */
export const isStep = (node: WorkflowNode): boolean => kindOf(node).role === 'step';

export const asksUser = (node: WorkflowNode): boolean => kindOf(node).asksUser === true;
export const startsAgent = (node: WorkflowNode): boolean => kindOf(node).startsAgent === true;
export const choicesOf = (node: WorkflowNode): Choice[] => kindOf(node).choices?.(node.data) ?? [];
export const casesOf = (node: WorkflowNode): Choice[] => kindOf(node).cases?.(node.data) ?? [];

/** Whether every branch but the default has a rule. Runsheet then decides the step itself, and the agent does not. */
export function isDecidedByRules(node: WorkflowNode): boolean {
  const cases = casesOf(node);
  return cases.length > 0 && cases.every(({ rule }) => rule);
}

export const multipleChoiceOf = (node: WorkflowNode): string[] | undefined => kindOf(node).multipleChoice?.(node.data);
export const actionOf = (node: WorkflowNode): McpAction | undefined => kindOf(node).action?.(node.data);
export const directCallOf = (node: WorkflowNode): { timeoutSeconds?: number } | undefined =>
  kindOf(node).directCall?.(node.data);
export const isDirect = (node: WorkflowNode): boolean => directCallOf(node) !== undefined;
export const doesWork = (node: WorkflowNode): boolean => kindOf(node).doesWork === true;
export const commandOf = (node: WorkflowNode): Command | undefined => kindOf(node).command?.(node.data);
export const failureOf = (node: WorkflowNode): { message: string } | undefined => kindOf(node).failure?.(node.data);
export const skillRunBy = (node: WorkflowNode): string | undefined => kindOf(node).runsSkill?.(node.data);
/** An end at which a run may complete. */
export const isSuccessEnd = (node: WorkflowNode): boolean => isEnd(node) && !failureOf(node);
/** The settings of a for-each. Returns undefined for any other kind. */
export const loopOf = (node: WorkflowNode): ForEachSettings | undefined => kindOf(node).loop?.(node.data);
/** Whether `onFailure` has any effect on the node. */
export const canFail = (node: WorkflowNode): boolean => doesWork(node) || loopOf(node) !== undefined;
export const resolvedCallOf = (node: WorkflowNode): ResolvedCall | undefined =>
  isWorkflowCall(node) ? node.data.resolved : undefined;
/** Whether `outputs` has any effect on the node. */
export const takesOutputs = (node: WorkflowNode): boolean => doesWork(node) && !isWorkflowCall(node);
export const onlyIfOf = (node: WorkflowNode): OnlyIf | undefined => (doesWork(node) ? node.onlyIf : undefined);
export const outputsOf = (node: WorkflowNode): Output[] => (takesOutputs(node) ? (node.outputs ?? []) : []);
export const resultFieldsOf = (node: WorkflowNode): ResultField[] => [
  ...outputsOf(node),
  ...(resolvedCallOf(node)?.fields ?? []),
  ...(kindOf(node).resultFields ?? []),
];
export const libraryReferenceOf = (node: WorkflowNode): LibraryReference | undefined =>
  kindOf(node).libraryReference?.(node.data, node.name);
export const subFlowIdOf = (node: WorkflowNode): string | undefined => kindOf(node).subFlowId?.(node.data);
export const subjectOf = (node: WorkflowNode): string | undefined => kindOf(node).subject?.(node.data);
export const declaredVariablesOf = (node: WorkflowNode): Record<string, unknown> =>
  kindOf(node).variables?.(node.data) ?? {};

export type ActionNode = Extract<KnownNode, { data: McpAction }>;

/** Like `actionOf`, but narrows the node's type. */
export const holdsAction = (node: WorkflowNode | undefined): node is ActionNode =>
  node !== undefined && actionOf(node) === node.data;

/** The ports by which a run can leave the node: those of its kind, and the one that `onFailure` adds. */
export function portsOf(node: WorkflowNode): Port[] {
  const { ports, role } = kindOf(node);
  const defaultPorts = role === 'start' || role === 'step' ? ONE_OUTPUT : [];
  const own = ports?.(node.data) ?? defaultPorts;
  const addsFailurePort = node.onFailure && canFail(node) && !own.some(isFailure);
  if (!addsFailurePort) return own;
  // Beside "Failed", a port that had no label needs one.
  return [...own.map((port) => ({ label: 'Done', ...port })), FAILURE];
}

const portIndexes = new WeakMap<WorkflowNode, Map<string, Port>>();

/** Cached for each node, since a switch is asked once for each of its wires. An edit never changes a node in place. */
export function findPort(node: WorkflowNode, portId: string): Port | undefined {
  let index = portIndexes.get(node);
  if (!index) {
    index = new Map(portsOf(node).map((port) => [port.id, port]));
    portIndexes.set(node, index);
  }
  return index.get(portId);
}

export const isChoice = ({ role }: Pick<Port, 'role'>): boolean => role === 'choice';
export const isFailure = ({ role }: Pick<Port, 'role'>): boolean => role === 'failure';

export const isFailurePort = (node: WorkflowNode, portId: string): boolean =>
  findPort(node, portId)?.role === 'failure';

/** Whether a run must choose the port by which it leaves the step. */
export const isDecision = (node: WorkflowNode): boolean => portsOf(node).some(isChoice);

export function takesInput(node: WorkflowNode): boolean {
  const { role } = kindOf(node);
  return role === 'step' || role === 'end';
}

/** The label as it was typed. It is empty if the step has none. */
export const typedLabelOf = ({ data }: WorkflowNode): string => (typeof data.label === 'string' ? data.label : '');

/** What people call the step: its label, else its name. */
export const titleOf = (node: WorkflowNode): string => typedLabelOf(node).trim() || node.name;

/** Applies `change` to the texts that may contain variables. With `includeUnused`, also to those that are only stored. */
export function mapNodeText<Node extends WorkflowNode>(
  node: Node,
  change: MapText,
  { includeUnused = false } = {},
): Node {
  const data = kindOf(node).mapText?.(node.data, change, includeUnused) ?? node.data;
  const withData = data === node.data ? node : { ...node, data };
  const usedOnlyIf = includeUnused ? node.onlyIf : onlyIfOf(node);
  if (!usedOnlyIf) return withData;
  const onlyIf = mapOnlyIfText(usedOnlyIf, change);
  return onlyIf === usedOnlyIf ? withData : { ...withData, onlyIf };
}

/** Every text of the step that may contain variables. */
export const textsOf = (node: WorkflowNode): string[] => textsVisitedBy((visit) => mapNodeText(node, visit));

/** The texts of the step's own work, without those of its `onlyIf`. */
export const textsOfWork = (node: WorkflowNode): string[] => textsOf({ ...node, onlyIf: undefined });

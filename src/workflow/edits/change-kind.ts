// Turns a step into another kind. It keeps its id, name, title, text and wires.
import type { FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { flowOf, nodeOf } from '../flows.ts';
import { type DataOf, KIND_NAMES, KINDS, type KindName } from '../kinds/index.ts';
import type { Choice } from '../kinds/kind.ts';
import { intentOf } from '../mcp/action.ts';
import { canFail, choicesOf, doesWork, isFailure, isKnown, type NodeOf, portsOf, type WorkflowNode } from '../node.ts';
import { isBlank, patched } from '../values.ts';
import { editFlow } from './flow.ts';
import { replaceNode } from './nodes.ts';

interface Conversion<Data> {
  /** The author's texts, in reading order. */
  textsOf(data: Data): (string | undefined)[];
  /** Builds this kind's fields from the text, and from the options or branches if the earlier kind had any. */
  fieldsFor(text: string, choices: Choice[]): Partial<Data>;
}

const asBranches = (choices: Choice[]): DataOf<'switch'>['branches'] =>
  choices.map(({ id, label, condition = '', rule }) => patched<Choice>({ id, label, condition }, { rule }));

/** A kind with no entry cannot be converted: it is not a step, or its content is a whole sub-flow or workflow. */
const CONVERSIONS: { [Name in KindName]: Conversion<DataOf<Name>> | undefined } = {
  prompt: { textsOf: (data) => [data.prompt], fieldsFor: (prompt) => ({ prompt }) },
  subAgent: { textsOf: (data) => [data.agentDefinition, data.prompt], fieldsFor: (prompt) => ({ prompt }) },
  codex: { textsOf: (data) => [data.prompt], fieldsFor: (prompt) => ({ prompt }) },
  skill: { textsOf: (data) => [data.executionPrompt], fieldsFor: (executionPrompt) => ({ executionPrompt }) },
  branchSession: { textsOf: (data) => [data.workDescription], fieldsFor: (workDescription) => ({ workDescription }) },
  forEach: { textsOf: (data) => [data.items], fieldsFor: (items) => ({ items }) },
  shell: {
    textsOf: ({ description, command }) => [description, command && `\`\`\`sh\n${command}\n\`\`\``],
    // The text goes into the description and never into the command, where prose would be run by a shell.
    fieldsFor: (description) => (description ? { description } : {}),
  },
  mcp: {
    textsOf: (data) => [intentOf(data)],
    fieldsFor: (taskDescription) => ({
      mode: 'fullNaturalLanguage',
      parameterValues: undefined,
      fullNaturalLanguageConfig: { taskDescription, availableTools: [] },
    }),
  },
  askUserQuestion: {
    textsOf: (data) => [data.questionText],
    fieldsFor(questionText, choices) {
      if (choices.length === 0) return { questionText };
      const options = choices.map(({ id, label, condition = '' }) => ({ id, label, description: condition }));
      return { questionText, options };
    },
  },
  ifElse: {
    textsOf: (data) => [data.evaluationTarget],
    fieldsFor(evaluationTarget, choices) {
      return choices.length === 0 ? { evaluationTarget } : { evaluationTarget, branches: asBranches(choices) };
    },
  },
  switch: {
    textsOf: (data) => [data.evaluationTarget],
    fieldsFor(evaluationTarget, choices) {
      const branches = asBranches(choices);
      const last = branches.pop();
      if (!last) return { evaluationTarget };
      // A last branch with no condition and no rule, such as the "No" of an if/else, becomes the default branch.
      const isDefault = isBlank(last.condition) && !last.rule;
      return { evaluationTarget, branches: [...branches, isDefault ? { ...last, isDefault } : last] };
    },
  },
  subAgentFlow: undefined,
  workflow: undefined,
  start: undefined,
  end: undefined,
  group: undefined,
  note: undefined,
};

/** The kinds that a step can become. Empty if it cannot change. */
export function kindsFor(node: WorkflowNode, flowId: FlowId): KindName[] {
  if (!isKnown(node) || !CONVERSIONS[node.type]) return [];
  const fitsFlow = (name: KindName): boolean => flowId === undefined || !KINDS[name].mainFlowOnly;
  return KIND_NAMES.filter((name) => name !== node.type && CONVERSIONS[name] && fitsFlow(name));
}

function textOf<Name extends KindName>(node: NodeOf<Name>): string {
  const texts = CONVERSIONS[node.type]?.textsOf(node.data) ?? [];
  return texts.filter((text) => !isBlank(text)).join('\n\n');
}

function dataFor<Name extends KindName>(kind: Name, text: string, choices: Choice[]): DataOf<Name> {
  const defaults = KINDS[kind].defaults() as DataOf<Name>;
  return patched(defaults, CONVERSIONS[kind]?.fieldsFor(text, choices) ?? {});
}

/** Turns a step into another kind, and drops the settings that the new kind cannot use. */
export function changeKind(workflow: Workflow, nodeId: string, kind: KindName, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const before = nodeOf(flow, nodeId);
  if (before.type === kind) return workflow;
  if (!isKnown(before) || !kindsFor(before, flowId).includes(kind)) throw wrongKindError(before, kind, flowId);
  const wiredPorts = portsOf(before).filter(({ id }) =>
    flow.connections.some(({ from, fromPort }) => from === nodeId && fromPort === id),
  );
  if (wiredPorts.some(({ role }) => role === 'each')) {
    throw new UserError('invalid', `"${before.name}" repeats other steps. Remove its wire "Each item" first.`);
  }

  const data = patched<object>(dataFor(kind, textOf(before), choicesOf(before)), { label: before.data.label });
  const converted = { ...before, type: kind, data } as WorkflowNode;
  // A command has a failure port even without `onFailure`. Another kind needs that flag to keep the port's wire.
  const hasFailurePath = Boolean(before.onFailure) || wiredPorts.some(isFailure);
  const after = withUsableSettings(converted, hasFailurePath);
  return editFlow(workflow, flowId, () => replaceNode(flow, before, after));
}

function wrongKindError(node: WorkflowNode, kind: KindName, flowId: FlowId): UserError {
  const allowed = kindsFor(node, flowId);
  const remedy = allowed.length > 0 ? `Choose one of: ${allowed.join(', ')}.` : 'Add a new step in its place.';
  return new UserError('invalid', `"${node.name}" cannot become a ${kind} step. ${remedy}`);
}

/** Keeps only the settings that the step's kind can use. */
function withUsableSettings(node: WorkflowNode, hasFailurePath: boolean): WorkflowNode {
  return patched(node, {
    outputs: doesWork(node) ? node.outputs : undefined,
    onlyIf: doesWork(node) ? node.onlyIf : undefined,
    onFailure: canFail(node) && hasFailurePath ? true : undefined,
  });
}

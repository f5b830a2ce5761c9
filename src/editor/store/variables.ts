import { sourceOf } from '../../workflow/attachments.ts';
import { withCallResults } from '../../workflow/calls/results.ts';
import type { Flow, Workflow } from '../../workflow/document.ts';
import { bodiesOf } from '../../workflow/graph/for-each.ts';
import { buildGraph } from '../../workflow/graph/graph.ts';
import { implicitFieldsOf } from '../../workflow/implicit-fields.ts';
import { FAILURE_PORT } from '../../workflow/kinds/kind.ts';
import {
  isFailure,
  isStep,
  loopOf,
  portsOf,
  resultFieldsOf,
  subFlowIdOf,
  titleOf,
  type WorkflowNode,
} from '../../workflow/node.ts';
import { itemFieldsOf } from '../../workflow/references.ts';
import { FAILED_ITEMS, OUTCOME, type ResultField, SUCCEEDED_ITEMS } from '../../workflow/results.ts';
import { stepPath } from '../../workflow/variables.ts';
import { useCalled } from './called.ts';

export interface VariableOption {
  path: string;
  detail: string;
}

export interface TypedOption extends VariableOption {
  field?: ResultField;
}

/**
 * The fields that a step has without declaring them, for the list of completions. The outcome is offered only if the
 * step can be skipped or has a failure port. The lists of failed and succeeded items are offered only if some wire
 * leaves a failure port. Otherwise these fields would always say that all went well.
 */
function offeredImplicitFields(node: WorkflowNode, flow: Flow): ResultField[] {
  return implicitFieldsOf(node).filter(({ name }) => {
    if (name === OUTCOME) return node.onlyIf !== undefined || portsOf(node).some(isFailure);
    const isListOfItems = name === FAILED_ITEMS || name === SUCCEEDED_ITEMS;
    return !isListOfItems || flow.connections.some(({ fromPort }) => fromPort === FAILURE_PORT);
  });
}

/**
 * A variable for each field of a step's result. A for-each has some fields, such as its item, only inside its body.
 * `inBody` asks for those in place of the others.
 */
function fieldOptions(node: WorkflowNode, flow: Flow, { inBody = false } = {}): TypedOption[] {
  return [...resultFieldsOf(node), ...itemFieldsOf(node, flow), ...offeredImplicitFields(node, flow)]
    .filter((field) => Boolean(field.inBody) === inBody)
    .map((field) => ({
      path: stepPath(node.name, field.name),
      detail: field.description || `From ${titleOf(node)}`,
      field,
    }));
}

/** The for-each steps that have any of these steps in their body. */
function loopsAround(flow: Flow, nodeIds: string[]): WorkflowNode[] {
  // The two early returns only save time, since building the graph reads the whole flow.
  if (nodeIds.length === 0) return [];
  const loops = flow.nodes.filter(loopOf);
  if (loops.length === 0) return [];
  const bodies = bodiesOf(buildGraph(flow));
  return loops.filter((loop) => nodeIds.some((id) => bodies.get(loop.id)?.has(id)));
}

/** The ids of the main flow's steps that run `flow`. There are none if `flow` is the main flow itself. */
function callerIdsOf(workflow: Workflow, flow: Flow): string[] {
  const subFlow = workflow.subAgentFlows?.find((one) => one === flow);
  if (!subFlow) return [];
  return workflow.nodes.filter((node) => subFlowIdOf(node) === subFlow.id).map(({ id }) => id);
}

/** The item and index of each for-each that repeats this step, or that repeats the sub-flow that the step is in. */
export function itemOptions(workflow: Workflow, flow: Flow, nodeId?: string): TypedOption[] {
  const loopsAroundStep = nodeId ? loopsAround(flow, [nodeId]) : [];
  const loopsAroundCallers = loopsAround(workflow, callerIdsOf(workflow, flow));
  return [
    ...loopsAroundStep.flatMap((loop) => fieldOptions(loop, flow, { inBody: true })),
    ...loopsAroundCallers.flatMap((loop) => fieldOptions(loop, workflow, { inBody: true })),
  ];
}

/** The variables that have a value from the start of a run. */
export const startOptions = ({ inputs = [], attachments = [] }: Workflow): TypedOption[] => [
  ...inputs.map(({ name, description }) => ({ path: `inputs.${name}`, detail: description || 'Input' })),
  ...attachments.map((file) => ({ path: `files.${file.name}`, detail: sourceOf(file) })),
];

/** What the text of a step in `flow` can refer to. */
export function variableOptions(workflow: Workflow, flow: Flow, nodeId?: string): TypedOption[] {
  const isMainFlow = flow === workflow;
  // A step that calls a workflow offers that workflow's results as its fields. Only the main flow has such steps.
  const { nodes } = isMainFlow ? withCallResults(workflow, useCalled.getState()) : flow;
  const results = nodes
    .filter((node) => isStep(node) && node.id !== nodeId)
    .flatMap((node) => [
      { path: stepPath(node.name), detail: `Result of ${titleOf(node)}` },
      ...fieldOptions(node, flow),
    ]);
  return [...itemOptions(workflow, flow, nodeId), ...startOptions(workflow), ...results];
}

// Joins two prompts that follow each other into one step. It is the reverse of a split.

import type { Connection, Flow, FlowId, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { flowOf, nodeOf } from '../flows.ts';
import { FAILURE_PORT, OUTPUT_PORT } from '../kinds/kind.ts';
import type { NodeOf } from '../node.ts';
import { isPrompt } from '../node.ts';
import { headingOfStep, withLiteralBraces } from '../opened-text.ts';
import { mapVariables } from '../references.ts';
import { isBlank, isSameJson, patched, unlessEmpty } from '../values.ts';
import { findVariables, stepPath, withPath } from '../variables.ts';
import { editFlow } from './flow.ts';
import { withHooksMoved } from './hooks.ts';
import { nextPrompt, wiresFrom } from './wires.ts';

type PromptNode = NodeOf<'prompt'>;

/** Returns the reason why the two steps cannot be joined, or undefined if they can. */
function joinRefusal(flow: Flow, first: PromptNode, second: PromptNode): string | undefined {
  const incoming = flow.connections.filter(({ to }) => to === second.id);
  if (incoming.length > 1) return `Another wire also leads to "${second.name}". Remove it first.`;
  if (incoming[0]?.maxIterations !== undefined) return 'The wire between them has a limit. Remove it first.';
  if (wiresFrom(flow, second, OUTPUT_PORT).some(({ to }) => to === first.id)) {
    return `"${second.name}" leads back to "${first.name}". Remove that wire first.`;
  }
  if (first.parentId !== second.parentId) return 'They are not in the same group. Move one of them first.';
  if (Boolean(first.disabled) !== Boolean(second.disabled)) return 'One of them is disabled. Enable it first.';
  if (!isSameJson(first.onlyIf, second.onlyIf))
    return 'They differ in when they run. Give both the same "Only if" first.';
  if (findVariables(second.data.prompt).some(({ scope, name }) => scope === 'steps' && name === first.name)) {
    return `"${second.name}" uses the result of "${first.name}". Take that variable out first.`;
  }
  const sharedField = first.outputs?.find(({ name }) => second.outputs?.some((other) => other.name === name));
  if (sharedField) return `Both have the result field "${sharedField.name}". Rename one first.`;
  if (haveDifferentFailurePaths(flow, first, second)) return 'They have different failure paths. Remove one first.';
  return undefined;
}

/**
 * Whether both steps have a failure path, and those lead to different steps. If only one has, the joined step takes it.
 */
function haveDifferentFailurePaths(flow: Flow, first: PromptNode, second: PromptNode): boolean {
  const targetsOf = (node: PromptNode): string[] => wiresFrom(flow, node, FAILURE_PORT).map(({ to }) => to);
  const firstTargets = targetsOf(first).sort();
  const secondTargets = targetsOf(second).sort();
  const bothHaveOne = firstTargets.length > 0 && secondTargets.length > 0;
  return bothHaveOne && !isSameJson(firstTargets, secondTargets);
}

/** Adds the second prompt's text, result fields, variables and failure port to the first prompt. */
function joinedStep(first: PromptNode, second: PromptNode): PromptNode {
  // In an opened skill, the second step's heading and the blank space before it become part of the text.
  const texts = [first.data.prompt, withLiteralBraces(headingOfStep(second)) + second.data.prompt];
  const spaceBetween = first.verbatim?.after || '\n\n';
  const prompt = texts.filter((text) => !isBlank(text)).join(spaceBetween);
  // The joined step ends where the second one did, so it keeps the blank space after that one.
  const verbatim = second.verbatim ? { ...first.verbatim, after: second.verbatim.after } : first.verbatim;
  const outputs = [...(first.outputs ?? []), ...(second.outputs ?? [])];
  const variables = second.data.variables
    ? { ...second.data.variables, ...first.data.variables }
    : first.data.variables;
  return patched(first, {
    data: patched(first.data, { prompt, variables }),
    outputs: unlessEmpty(outputs),
    onFailure: first.onFailure || second.onFailure,
    verbatim,
  });
}

/** If both steps have a failure path, the joined step keeps the first one's. This returns the wires of the other. */
function repeatedFailureWires(flow: Flow, first: PromptNode, second: PromptNode): Connection[] {
  const firstHasFailurePath = wiresFrom(flow, first, FAILURE_PORT).length > 0;
  return firstHasFailurePath ? wiresFrom(flow, second, FAILURE_PORT) : [];
}

/** The joined step keeps the first one's name and title, and takes over the second's wires, result and hooks. */
export function joinWithNext(workflow: Workflow, nodeId: string, flowId?: FlowId): Workflow {
  const flow = flowOf(workflow, flowId);
  const first = nodeOf(flow, nodeId);
  const second = nextPrompt(flow, first);
  if (!second || !isPrompt(first)) {
    throw new UserError('invalid', `"${first.name}" is not a prompt that leads to exactly one other prompt.`);
  }
  const refusal = joinRefusal(flow, first, second);
  if (refusal) throw new UserError('invalid', `"${first.name}" and "${second.name}" cannot be joined. ${refusal}`);

  const repeatedFailure = repeatedFailureWires(flow, first, second);
  const renamed = mapVariables(workflow, (variable, { stepOf }) =>
    stepOf(variable) === second ? withPath(variable, stepPath(first.name, variable.field)) : variable.raw,
  );
  const joined = editFlow(renamed, flowId, (current) => {
    const step = joinedStep(nodeOf(current, first.id) as PromptNode, nodeOf(current, second.id) as PromptNode);
    return {
      nodes: current.nodes.filter(({ id }) => id !== second.id).map((node) => (node.id === first.id ? step : node)),
      connections: current.connections
        .filter((wire) => wire.to !== second.id && !repeatedFailure.includes(wire))
        .map((wire) => (wire.from === second.id ? { ...wire, from: first.id } : wire)),
    };
  });
  return withHooksMoved(joined, (when) => when.nodeId === second.id, first.id, flowId);
}

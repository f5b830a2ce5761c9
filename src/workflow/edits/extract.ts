import type { Connection, Workflow } from '../document.ts';
import { refuse } from '../errors.ts';
import { nodeOf } from '../flows.ts';
import { isTracked, mapHookText, textsOfHook } from '../hooks.ts';
import { newId } from '../names.ts';
import {
  commandOf,
  isDirect,
  isEnd,
  isStart,
  kindOf,
  mapNodeText,
  textsOf,
  titleOf,
  type WorkflowNode,
} from '../node.ts';
import { isForeign, type References, referencesIn } from '../references.ts';
import { type MapText, mapFields, mapKeeping, patched } from '../values.ts';
import { findVariables, replaceVariables, stepPath, type Variable, withPath } from '../variables.ts';
import { type MovedPart, movedPartOf, withReplacement, withStartAndEnd } from './extraction.ts';
import { addSubFlow } from './flow.ts';
import { copyFragment, type Fragment, hookRefusal } from './fragments.ts';
import { createNode, removeNodes } from './nodes.ts';

function stepVariablesIn(texts: string[], references: References): Variable[] {
  return texts
    .flatMap(findVariables)
    .filter((variable) => variable.scope === 'steps' && !isForeign(variable, references));
}

/** Says why a node cannot be in a sub-flow. Returns undefined if it can. */
function subFlowRefusal(node: WorkflowNode): string | undefined {
  const { mainFlowOnly, title } = kindOf(node);
  if (isStart(node) || isEnd(node) || mainFlowOnly) return `(${title}) cannot move into a sub-flow`;
  if (isDirect(node)) return 'is direct, and Runsheet makes no calls in a sub-flow';
  if (commandOf(node)?.required) return 'is required, which Runsheet cannot enforce in a sub-flow';
  return undefined;
}

function assertMovable(workflow: Workflow, fragment: Fragment): void {
  const names = new Set(fragment.nodes.map(({ name }) => name));
  const references = referencesIn(workflow, workflow);
  // A sub-flow sees its own steps, and the item of a for-each that runs it.
  const isVisible = (variable: Variable): boolean => names.has(variable.name) || !!references.fieldOf(variable)?.inBody;
  for (const node of fragment.nodes) {
    const reason = subFlowRefusal(node);
    if (reason) refuse(`"${titleOf(node)}" ${reason}. Leave it out of the selection.`);
    const outside = stepVariablesIn(textsOf(node), references).find((variable) => !isVisible(variable));
    if (outside) refuse(`"${titleOf(node)}" uses ${outside.raw}, which a sub-flow cannot see. Select that step too.`);
  }
  const refusal = hookRefusal(fragment);
  if (refusal) refuse(refusal);
}

/** Runsheet does not count loops inside a sub-flow, so a run that should stop at the limit could continue. */
function assertLimitsKept(workflow: Workflow, fragment: Fragment): void {
  // Without tracking, Runsheet counts no loops in the main flow either, so nothing is lost.
  if (!isTracked(workflow)) return;
  const hasWayOut = ({ from, fromPort }: Connection): boolean =>
    workflow.connections.some((wire) => wire.whenExhausted && wire.from === from && wire.fromPort === fromPort);
  function stopsRunAtLimit(wire: Connection): boolean {
    if (!wire.maxIterations) return false;
    // A limited wire stops the run unless a `whenExhausted` wire takes over, and nothing takes over from one of those.
    return wire.whenExhausted || !hasWayOut(wire);
  }
  const stopping = fragment.connections.find(stopsRunAtLimit);
  if (!stopping) return;
  const title = titleOf(nodeOf(workflow, stopping.from));
  refuse(
    `The loop from "${title}" stops the run at its limit, which Runsheet cannot enforce in a sub-flow. Leave the loop out of the selection.`,
  );
}

/** A sub-flow returns only the result of its last step, so nothing outside it can use any other. */
function assertResultsKept({ workflow, steps }: MovedPart, lastStep: WorkflowNode | undefined): void {
  const movedNames = new Set(steps.map(({ name }) => name));
  const references = referencesIn(workflow, workflow);
  function isLost({ name, field }: Variable): boolean {
    const isWholeLastResult = name === lastStep?.name && !field;
    return movedNames.has(name) && !isWholeLastResult;
  }
  function assertKeptFor(whoUses: string, texts: string[]): void {
    const lost = stepVariablesIn(texts, references).find(isLost);
    if (!lost) return;
    refuse(
      `${whoUses} ${lost.raw}, but a sub-flow returns only the whole result of its last step. Select fewer steps, or that one too.`,
    );
  }
  for (const node of workflow.nodes) {
    if (!movedNames.has(node.name)) assertKeptFor(`"${titleOf(node)}" uses`, textsOf(node));
  }
  for (const hook of workflow.mcpHooks ?? []) assertKeptFor(`"${hook.name}" uses`, textsOfHook(hook));
  for (const [name, text] of Object.entries(workflow.results ?? {})) assertKeptFor(`The result "${name}" uses`, [text]);
  if (workflow.instructions) assertKeptFor('The instructions use', [workflow.instructions]);
}

/** The step at which the moved steps end. Returns undefined if they can end at several. */
function onlyLastStepOf({ fragment, steps, wiresOut }: MovedPart): WorkflowNode | undefined {
  const leadInside = new Set(fragment.connections.map(({ from }) => from));
  const leadOutside = new Set(wiresOut.map(({ from }) => from));
  const lastSteps = steps.filter(({ id }) => leadOutside.has(id) || !leadInside.has(id));
  return lastSteps.length === 1 ? lastSteps[0] : undefined;
}

/** Makes each use of one step's whole result read that of another step. Texts in sub-flows are not changed. */
function withResultRedirected(workflow: Workflow, fromName: string, toName: string): Workflow {
  const redirect: MapText = (text) =>
    replaceVariables(text, (variable) =>
      variable.path === stepPath(fromName) ? withPath(variable, stepPath(toName)) : variable.raw,
    );
  const nodes = mapKeeping(workflow.nodes, (node) => mapNodeText(node, redirect, { includeUnused: true }));
  const mcpHooks =
    workflow.mcpHooks && mapKeeping(workflow.mcpHooks, (hook) => mapHookText(hook, redirect, { includeUnused: true }));
  return mapFields(patched(workflow, { nodes, mcpHooks }), ['instructions', 'results'], redirect);
}

/** Moves steps of the main flow into a new sub-flow, and leaves one step that runs it. */
export function extractSubFlow(workflow: Workflow, nodeIds: ReadonlySet<string>): Workflow {
  const fragment = copyFragment(workflow, nodeIds);
  assertMovable(workflow, fragment);
  const part = movedPartOf(workflow, fragment, 'sub-flow');
  const lastStep = onlyLastStepOf(part);
  assertLimitsKept(workflow, fragment);
  assertResultsKept(part, lastStep);

  const { name } = part.firstStep;
  const subAgentFlowId = newId('flow');
  const withSubFlow = addSubFlow(workflow, subAgentFlowId, name, withStartAndEnd(part));
  const caller = { ...createNode('subAgentFlow', { x: 0, y: 0 }, { subAgentFlowId }), name: `${name}-flow` };
  const result = withReplacement(removeNodes(withSubFlow, part.ids), part, caller);
  if (!lastStep) return result;
  // The caller's name is read from the result, because it gets a number if it was taken.
  return withResultRedirected(result, lastStep.name, nodeOf(result, caller.id).name);
}

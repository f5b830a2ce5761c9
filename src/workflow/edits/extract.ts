import type { Connection, Flow, Workflow } from '../document.ts';
import { UserError } from '../errors.ts';
import { groupOf, isDisabled, nodeOf, phaseOf } from '../flows.ts';
import { boundsOf, CARD, type Point, rectOf } from '../geometry.ts';
import { isTracked, mapHookText, textsOfHook } from '../hooks.ts';
import { OUTPUT_PORT } from '../kinds/kind.ts';
import { nameClaimer, newId } from '../names.ts';
import {
  commandOf,
  isDirect,
  isEnd,
  isStart,
  isStep,
  kindOf,
  mapNodeText,
  portsOf,
  textsOf,
  titleOf,
  type WorkflowNode,
} from '../node.ts';
import { freeSpot, STEP_GAP } from '../placement.ts';
import { type References, referencesIn } from '../references.ts';
import { type MapText, mapKeeping, patched } from '../values.ts';
import { findVariables, replaceVariables, stepPath, type Variable, withPath } from '../variables.ts';
import { placedIn } from './arrange.ts';
import { amongWires } from './file-order.ts';
import { addSubFlow, editFlow } from './flow.ts';
import { copyFragment, type Fragment, hookRefusal } from './fragments.ts';
import { addNodes, createNode, removeNodes } from './nodes.ts';
import { createWire } from './wires.ts';

function refuse(message: string): never {
  throw new UserError('invalid', message);
}

const differ = <Item>(items: Item[], keyOf: (item: Item) => unknown): boolean => new Set(items.map(keyOf)).size > 1;

const stepVariablesIn = (texts: string[], { isOurs }: References): Variable[] =>
  texts
    .flatMap(findVariables)
    .filter((variable) => variable.scope === 'steps' && (!variable.afterDollar || isOurs(variable)));

function assertMovable(workflow: Workflow, fragment: Fragment): void {
  const names = new Set(fragment.nodes.map(({ name }) => name));
  const references = referencesIn(workflow, workflow);
  for (const node of fragment.nodes) {
    const { mainFlowOnly, title } = kindOf(node);
    if (isStart(node) || isEnd(node) || mainFlowOnly)
      refuse(`"${titleOf(node)}" (${title}) cannot move into a sub-flow. Leave it out of the selection.`);
    if (isDirect(node)) {
      refuse(`"${titleOf(node)}" is direct, and Runsheet makes no calls in a sub-flow. Leave it out of the selection.`);
    }
    if (commandOf(node)?.required)
      refuse(
        `"${titleOf(node)}" is required, which Runsheet cannot enforce in a sub-flow. Leave it out of the selection.`,
      );
    const outside = stepVariablesIn(textsOf(node), references).find(
      (variable) => !names.has(variable.name) && !references.fieldOf(variable)?.inBody,
    );
    if (outside) refuse(`"${titleOf(node)}" uses ${outside.raw}, which a sub-flow cannot see. Select that step too.`);
  }
  const refusal = hookRefusal(fragment);
  if (refusal) refuse(refusal);
}

/** One step will replace them all, and it can have only one phase and one group. */
export function assertOnePhaseAndGroup(workflow: Workflow, steps: WorkflowNode[], noun = 'sub-flow'): void {
  const phases = new Set(steps.flatMap((node) => phaseOf(workflow, node) || []));
  if (phases.size > 1)
    refuse(`These steps are in several phases, and a ${noun} is in one. Select the steps of one phase.`);
  const hooked = new Set(workflow.mcpHooks?.flatMap(({ when }) => when.nodeId ?? []));
  if (differ(steps, ({ parentId = '' }) => hooked.has(parentId) && parentId))
    refuse(
      'Only some of these steps are in a group that has a hook. Select only steps inside it, or only steps outside it.',
    );
}

/** The wires that lead into these nodes from others, and those that lead out of them. */
export function wiresAcrossBorder(
  { connections }: Flow,
  ids: Set<string>,
): { entries: Connection[]; exits: Connection[] } {
  return {
    entries: connections.filter(({ from, to }) => !ids.has(from) && ids.has(to)),
    exits: connections.filter(({ from, to }) => ids.has(from) && !ids.has(to)),
  };
}

export function assertOneEntryAndExit(
  workflow: Workflow,
  entries: Connection[],
  exits: Connection[],
  noun = 'sub-flow',
): void {
  if (differ(entries, ({ to }) => to))
    refuse(`A ${noun} has one way in, and wires enter this selection at several steps. Select steps with one entry.`);
  if (differ(exits, ({ to }) => to))
    refuse(`A ${noun} has one way out, and this selection leads to several steps. Select up to where its paths meet.`);
  const roles = new Set(
    exits.map(({ from, fromPort }) => portsOf(nodeOf(workflow, from)).find(({ id }) => id === fromPort)?.role),
  );
  if (roles.has('each')) refuse('A for-each cannot be separated from its body. Select the body too.');
  if (roles.has('failure') && roles.size === 1)
    refuse(`This selection is left only when a step fails, but a ${noun} would always continue. Select that path too.`);
  const limitedExit = exits.find(({ maxIterations }) => maxIterations);
  if (!limitedExit) return;
  const hasExitAtLimit = workflow.connections.some(
    ({ from, whenExhausted }) => whenExhausted && from === limitedExit.from,
  );
  if (exits.length > 1 || hasExitAtLimit) {
    refuse(
      `This selection contains part of a loop with a limit, and a ${noun} cannot keep its count. Select the whole loop.`,
    );
  }
}

/** Runsheet does not count loops inside a sub-flow, so a run that should stop at the limit could continue. */
function assertLimitsKept(workflow: Workflow, fragment: Fragment): void {
  if (!isTracked(workflow)) return;
  const hasWayOut = ({ from, fromPort }: Connection): boolean =>
    workflow.connections.some((wire) => wire.whenExhausted && wire.from === from && wire.fromPort === fromPort);
  const stopping = fragment.connections.find((wire) => wire.maxIterations && (wire.whenExhausted || !hasWayOut(wire)));
  if (!stopping) return;
  const title = titleOf(nodeOf(workflow, stopping.from));
  refuse(
    `The loop from "${title}" stops the run at its limit, which Runsheet cannot enforce in a sub-flow. Leave the loop out of the selection.`,
  );
}

/** A sub-flow returns only the result of its last step, so steps outside it cannot use any other. */
function assertResultsKept(workflow: Workflow, steps: WorkflowNode[], last: WorkflowNode | undefined): void {
  const names = new Set(steps.map(({ name }) => name));
  const references = referencesIn(workflow, workflow);
  const users = [
    ...workflow.nodes.filter(({ name }) => !names.has(name)).map((node) => [titleOf(node), textsOf(node)] as const),
    ...(workflow.mcpHooks ?? []).map((hook) => [hook.name, textsOfHook(hook)] as const),
  ];
  for (const [user, texts] of users) {
    const lost = stepVariablesIn(texts, references).find(
      ({ name, field }) => names.has(name) && (name !== last?.name || field),
    );
    if (lost)
      refuse(
        `"${user}" uses ${lost.raw}, but a sub-flow returns only the whole result of its last step. Select fewer steps, or that one too.`,
      );
  }
}

/** Wires the fragment between a new start and a new end. */
export function withStartAndEnd(fragment: Flow, entry: WorkflowNode, exits: Connection[]): Flow {
  const bounds = boundsOf(fragment.nodes.map((node) => rectOf(fragment, node)));
  const { y } = rectOf(fragment, entry);
  const claim = nameClaimer(fragment.nodes.map(({ name }) => name));
  const start = {
    ...createNode('start', { x: bounds.x - CARD.terminalWidth - STEP_GAP.x, y }, { label: 'Start' }),
    name: claim('start'),
  };
  const end = {
    ...createNode('end', { x: bounds.x + bounds.width + STEP_GAP.x, y }, { label: 'End' }),
    name: claim('end'),
  };
  const first = createWire({ from: start.id, fromPort: OUTPUT_PORT, to: entry.id });
  const last = exits.map((wire) => patched(wire, { id: newId('wire'), to: end.id, maxIterations: undefined }));
  return { nodes: [start, ...fragment.nodes, end], connections: [first, ...fragment.connections, ...last] };
}

/** The step that the wire from outside leads to, or else the first one that no wire leads to. */
export function entryStepOf(
  fragment: Flow,
  steps: WorkflowNode[],
  wireIn: Connection | undefined,
  noun = 'sub-flow',
): WorkflowNode {
  const wireTargets = new Set(fragment.connections.map(({ to }) => to));
  const entry = steps.find(({ id }) => (wireIn ? id === wireIn.to : !wireTargets.has(id)));
  return entry ?? steps[0] ?? refuse(`Select at least one step to move into a ${noun}.`);
}

/** The step at which the moved steps end. Returns undefined if they can end at several. */
function onlyLastStepOf(fragment: Flow, steps: WorkflowNode[], wiresOut: Connection[]): WorkflowNode | undefined {
  const leadInside = new Set(fragment.connections.map(({ from }) => from));
  const leadOutside = new Set(wiresOut.map(({ from }) => from));
  const lastSteps = steps.filter(({ id }) => leadOutside.has(id) || !leadInside.has(id));
  return lastSteps.length === 1 ? lastSteps[0] : undefined;
}

/** Places the step that replaces the moved steps. It takes over their group and phase, and is disabled if they all were. */
export function inPlaceOf(
  workflow: Workflow,
  replacement: WorkflowNode,
  { ids, steps, entry }: { ids: Set<string>; steps: WorkflowNode[]; entry: WorkflowNode },
  spot: Point,
): WorkflowNode {
  const entryGroup = groupOf(workflow, entry);
  const staysInGroup =
    entryGroup && !ids.has(entryGroup.id) && steps.every(({ parentId }) => parentId === entryGroup.id);
  const group = staysInGroup ? entryGroup : undefined;
  const phase = steps.map((node) => node.phase || groupOf(workflow, node)?.phase).find(Boolean);
  const areAllDisabled = steps.every((node) => isDisabled(workflow, node));
  const caller = placedIn(replacement, spot, group);
  // What the group already says is not repeated on the step.
  return patched(caller, {
    phase: phase === group?.phase ? undefined : phase,
    disabled: areAllDisabled && !group?.disabled ? true : undefined,
  });
}

/** The wires of the step that replaces the moved steps. All exits lead to one step, so one of them is enough. */
export function wiresOfReplacement(id: string, entries: Connection[], exits: Connection[]): Connection[] {
  const wires = entries.map((wire) => ({ ...wire, to: id }));
  const [exit] = exits;
  if (exit) wires.push(patched(exit, { from: id, fromPort: OUTPUT_PORT, whenExhausted: undefined }));
  return wires;
}

/** Moves steps of the main flow into a new sub-flow, and leaves one step that runs it. */
export function extractSubFlow(workflow: Workflow, nodeIds: ReadonlySet<string>): Workflow {
  const fragment = copyFragment(workflow, nodeIds);
  assertMovable(workflow, fragment);
  const ids = new Set(fragment.nodes.map(({ id }) => id));
  const { entries, exits } = wiresAcrossBorder(workflow, ids);
  assertOneEntryAndExit(workflow, entries, exits);
  assertLimitsKept(workflow, fragment);
  const steps = fragment.nodes.filter(isStep).map(({ id }) => nodeOf(workflow, id));
  const entry = entryStepOf(fragment, steps, entries[0]);
  const last = onlyLastStepOf(fragment, steps, exits);
  assertOnePhaseAndGroup(workflow, steps);
  assertResultsKept(workflow, steps, last);

  const flowId = newId('flow');
  const subFlow = withStartAndEnd(fragment, nodeOf(fragment, entry.id), exits);
  const rest = removeNodes(addSubFlow(workflow, flowId, entry.name, subFlow), ids);
  const spot = freeSpot(rest, rectOf(workflow, entry));
  const replacement = { ...createNode('subAgentFlow', spot, { subAgentFlowId: flowId }), name: `${entry.name}-flow` };
  const caller = inPlaceOf(workflow, replacement, { ids, steps, entry }, spot);
  const added = addNodes(rest, [caller], undefined, entries[0] && nodeOf(rest, entries[0].from));

  // A variable that read the last step's result now reads the result of the sub-flow.
  const result = stepPath(nodeOf(added, caller.id).name);
  const updateReferences: MapText = (text) =>
    replaceVariables(text, (variable) =>
      last && variable.path === stepPath(last.name) ? withPath(variable, result) : variable.raw,
    );
  const mcpHooks = added.mcpHooks && mapKeeping(added.mcpHooks, (hook) => mapHookText(hook, updateReferences, true));
  return editFlow(patched(added, { mcpHooks }), undefined, ({ nodes, connections }) => ({
    nodes: nodes.map((node) => mapNodeText(node, updateReferences, true)),
    connections: amongWires(connections, wiresOfReplacement(caller.id, entries, exits)),
  }));
}

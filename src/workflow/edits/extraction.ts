// What moving steps into a sub-flow and moving them into another workflow have in common.
import type { Connection, Flow, FlowId, Workflow } from '../document.ts';
import { refuse } from '../errors.ts';
import { groupOf, isDisabled, nodeOf, phaseOf, portOfWire } from '../flows.ts';
import { boundsOfNodes, CARD, rectOf } from '../geometry.ts';
import { OUTPUT_PORT } from '../kinds/kind.ts';
import { nameClaimer, newId } from '../names.ts';
import { isStep, type WorkflowNode } from '../node.ts';
import { freeSpot, STEP_GAP } from '../placement.ts';
import { patched } from '../values.ts';
import { placedIn } from './arrange.ts';
import { insertWires } from './file-order.ts';
import { editFlow } from './flow.ts';
import type { Fragment } from './fragments.ts';
import { addNodes, createNode } from './nodes.ts';
import { createWire } from './wires.ts';

/** A part of the main flow that one step can replace. */
export interface MovedPart {
  /** The workflow as it is before the move. */
  workflow: Workflow;
  fragment: Fragment;
  /** The ids of all its nodes, groups and notes included. */
  ids: Set<string>;
  /** Its steps as the workflow has them, which is still inside their groups. */
  steps: WorkflowNode[];
  firstStep: WorkflowNode;
  wiresIn: Connection[];
  wiresOut: Connection[];
}

/** What a message calls the place that the steps move to. */
type Destination = 'sub-flow' | 'called workflow';

/** Throws if one step cannot replace the fragment. */
export function movedPartOf(workflow: Workflow, fragment: Fragment, destination: Destination): MovedPart {
  const ids = new Set(fragment.nodes.map(({ id }) => id));
  const wiresIn = workflow.connections.filter(({ from, to }) => !ids.has(from) && ids.has(to));
  const wiresOut = workflow.connections.filter(({ from, to }) => ids.has(from) && !ids.has(to));
  if (countTargets(wiresIn) > 1) {
    refuse(
      `A ${destination} has one way in, and wires enter this selection at several steps. Select steps with one entry.`,
    );
  }
  assertOneExit(workflow, wiresOut, destination);
  assertNoLoopIsCut(workflow, wiresOut, destination);

  const steps = fragment.nodes.filter(isStep).map(({ id }) => nodeOf(workflow, id));
  const firstStep = firstStepOf(fragment, steps, wiresIn[0]);
  if (!firstStep) refuse(`Select at least one step to move into a ${destination}.`);
  assertOnePhaseAndGroup(workflow, steps);
  return { workflow, fragment, ids, steps, firstStep, wiresIn, wiresOut };
}

const countTargets = (wires: Connection[]): number => new Set(wires.map(({ to }) => to)).size;

function assertOneExit(workflow: Workflow, wiresOut: Connection[], destination: Destination): void {
  if (countTargets(wiresOut) > 1) {
    refuse(
      `A ${destination} has one way out, and this selection leads to several steps. Select up to where its paths meet.`,
    );
  }
  const roles = new Set(wiresOut.map((wire) => portOfWire(workflow, wire)?.role));
  if (roles.has('each')) refuse('A for-each cannot be separated from its body. Select the body too.');
  if (roles.has('failure') && roles.size === 1) {
    refuse(
      `This selection is left only when a step fails, but a ${destination} would always continue. Select that path too.`,
    );
  }
}

/**
 * The replacement step gets a single wire out. So a wire with a limit may leave the selection only if no other wire
 * leaves it, and its step has no `whenExhausted` wire, which would be parted from the limit that it waits for.
 */
function assertNoLoopIsCut({ connections }: Workflow, wiresOut: Connection[], destination: Destination): void {
  const limited = wiresOut.find(({ maxIterations }) => maxIterations);
  if (!limited) return;
  const hasExitAtLimit = connections.some(({ from, whenExhausted }) => whenExhausted && from === limited.from);
  if (wiresOut.length > 1 || hasExitAtLimit) {
    refuse(
      `This selection contains part of a loop with a limit, and a ${destination} cannot keep its count. Select the whole loop.`,
    );
  }
}

/**
 * The step that the wire from outside leads to, or else the first one that no wire leads to. If a wire leads to every
 * step, as in a loop, it is the first in the list.
 */
function firstStepOf(fragment: Flow, steps: WorkflowNode[], wireIn: Connection | undefined): WorkflowNode | undefined {
  const wireTargets = new Set(fragment.connections.map(({ to }) => to));
  const entry = steps.find(({ id }) => (wireIn ? id === wireIn.to : !wireTargets.has(id)));
  return entry ?? steps[0];
}

/**
 * One step will replace them all, and it can have only one phase and one group. Steps of different groups are refused
 * only if one of the groups has a hook, because the move would change which steps that hook runs around.
 */
function assertOnePhaseAndGroup(workflow: Workflow, steps: WorkflowNode[]): void {
  const phases = new Set(steps.map((node) => phaseOf(workflow, node)).filter(Boolean));
  if (phases.size > 1) {
    refuse(
      'These steps are in several phases, and the step that replaces them is in one. Select the steps of one phase.',
    );
  }
  const idsWithHook = new Set(workflow.mcpHooks?.flatMap(({ when }) => when.nodeId ?? []));
  const hookedGroupOf = ({ parentId = '' }: WorkflowNode): string | undefined =>
    idsWithHook.has(parentId) ? parentId : undefined;
  if (new Set(steps.map(hookedGroupOf)).size > 1) {
    refuse(
      'Only some of these steps are in a group that has a hook. Select only steps inside it, or only steps outside it.',
    );
  }
}

/** The moved nodes as a flow of their own, wired between a new start and a new end. */
export function withStartAndEnd({ fragment, firstStep, wiresOut }: MovedPart): Flow {
  const bounds = boundsOfNodes(fragment);
  const { y } = rectOf(fragment, nodeOf(fragment, firstStep.id));
  const claim = nameClaimer(fragment.nodes.map(({ name }) => name));
  const start = {
    ...createNode('start', { x: bounds.x - CARD.terminalWidth - STEP_GAP.x, y }, { label: 'Start' }),
    name: claim('start'),
  };
  const end = {
    ...createNode('end', { x: bounds.x + bounds.width + STEP_GAP.x, y }, { label: 'End' }),
    name: claim('end'),
  };
  const fromStart = createWire({ from: start.id, fromPort: OUTPUT_PORT, to: firstStep.id });
  // A limit on the way out stays behind, on the wire that leaves the replacement step.
  const toEnd = wiresOut.map((wire) => patched(wire, { id: newId('wire'), to: end.id, maxIterations: undefined }));
  return { nodes: [start, ...fragment.nodes, end], connections: [fromStart, ...fragment.connections, ...toEnd] };
}

/** Adds `replacement` where the moved part was, with that part's wires. `rest` is the workflow without the part. */
export function withReplacement(rest: Workflow, part: MovedPart, replacement: WorkflowNode): Workflow {
  const mainFlowId: FlowId = undefined;
  const [wireIn] = part.wiresIn;
  const previous = wireIn && nodeOf(rest, wireIn.from);
  const added = addNodes(rest, [inPlaceOf(part, replacement, rest)], mainFlowId, previous);

  const wires = part.wiresIn.map((wire) => ({ ...wire, to: replacement.id }));
  // All the wires out lead to one step, so one of them is enough. As the only wire out, it has no limited wire to
  // take over from, so it loses `whenExhausted`.
  const [wireOut] = part.wiresOut;
  if (wireOut) wires.push(patched(wireOut, { from: replacement.id, fromPort: OUTPUT_PORT, whenExhausted: undefined }));
  return editFlow(added, mainFlowId, ({ connections }) => ({ connections: insertWires(connections, wires) }));
}

/** The replacement takes over the place, group and phase of the moved steps, and is disabled if they all were. */
function inPlaceOf(
  { workflow, ids, steps, firstStep }: MovedPart,
  replacement: WorkflowNode,
  remainingFlow: Flow,
): WorkflowNode {
  const firstGroup = groupOf(workflow, firstStep);
  const staysInGroup =
    firstGroup && !ids.has(firstGroup.id) && steps.every(({ parentId }) => parentId === firstGroup.id);
  const group = staysInGroup ? firstGroup : undefined;
  // `movedPartOf` has checked that the steps that have a phase all have the same one.
  const phase = steps.map((node) => node.phase || groupOf(workflow, node)?.phase).find(Boolean);
  const areAllDisabled = steps.every((node) => isDisabled(workflow, node));
  const spot = freeSpot(remainingFlow, rectOf(workflow, firstStep));
  // What the group already says is not repeated on the step.
  return patched(placedIn(replacement, spot, group), {
    phase: phase === group?.phase ? undefined : phase,
    disabled: areAllDisabled && !group?.disabled ? true : undefined,
  });
}

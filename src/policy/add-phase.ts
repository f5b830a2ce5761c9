// Adds a prompt step for a phase that the workflow lacks, so that the phase's hooks have a step to follow.
import type { Connection, Workflow } from '../workflow/document.ts';
import { addStep, placeOnWire } from '../workflow/edits/add-step.ts';
import { addNodes, createNode } from '../workflow/edits/nodes.ts';
import { findNode, namesOf, quoted } from '../workflow/edits/side-effects/comparison.ts';
import { createWire } from '../workflow/edits/wires.ts';
import { boundsOfNodes, CARD } from '../workflow/geometry.ts';
import { exitsFrom, type Graph, type Transition, transitionsByPort, transitionsFrom } from '../workflow/graph/graph.ts';
import { findJoins } from '../workflow/graph/joins.ts';
import { runningOrder } from '../workflow/graph/order.ts';
import { EACH_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { nameClaimer, toName } from '../workflow/names.ts';
import { failureOf, isEnd, isFailure, loopOf, portsOf, type WorkflowNode } from '../workflow/node.ts';
import { STEP_GAP } from '../workflow/placement.ts';
import { groupBy } from '../workflow/values.ts';
import { type PhasedFlow, reachOf } from './phases.ts';

const PROMPTS = new Map([
  ['execute', 'Finish the change that the task asks for, so that it is ready to be applied.'],
  ['validate', 'Get the change ready to be checked: start whatever must be running, and run the tests that cover it.'],
]);

/** The target of a port that has no wire. */
const NO_TARGET = '';
/** Making room for a step moves the whole drawing, so any steps beyond this number go in a row below it. */
const MAX_STEPS_FITTED_IN = 20;

/** Whether the node is a for-each whose body begins with one of the steps `stepIds`. */
function isForEachInto(graph: Graph, node: WorkflowNode, stepIds: Set<string>): boolean {
  if (!loopOf(node)) return false;
  return transitionsFrom(graph, node.id).some(({ port, to }) => port === EACH_PORT && stepIds.has(to));
}

/** Returns the transitions on which to put the phase's step, so that it runs before `stepsAfter` and as late as it can. */
function transitionsInto(phasedFlow: PhasedFlow, stepsAfter: ReadonlySet<string>): Transition[] {
  const { graph, order } = phasedFlow;
  const leadingThere = reachOf(phasedFlow, [...stepsAfter], 'before');
  // In running order, each of these steps is put either before the phase or after it.
  const beforePhase = new Set<string>();
  const fromBeforeToAfter: Transition[] = [];
  for (const node of order.steps.filter(({ id }) => leadingThere.has(id))) {
    const arrivals = order.incoming.get(node.id) ?? [];
    const arrivalsFromBefore = arrivals.filter(({ from }) => beforePhase.has(from));
    const followsStepAfterPhase = arrivalsFromBefore.length < arrivals.length;
    // Inside a for-each, the phase's step would run for every item.
    const entersForEach = isForEachInto(graph, node, leadingThere);
    const isAfterPhase = stepsAfter.has(node.id) || followsStepAfterPhase || entersForEach;
    if (isAfterPhase) fromBeforeToAfter.push(...arrivalsFromBefore);
    else beforePhase.add(node.id);
  }
  return fromBeforeToAfter;
}

/** The transitions by which a run completes: those into an End step, and a made-up one for each port with no wire. */
function finishingTransitions({ graph, order }: PhasedFlow): Transition[] {
  return order.steps.flatMap((node) => {
    const failsRun = failureOf(node) !== undefined;
    if (failsRun) return [];
    if (isEnd(node)) return order.incoming.get(node.id) ?? [];
    const wired = transitionsByPort(graph, node.id);
    // A run does not complete at a failure port with no wire, nor at the port that begins a for-each's body.
    const open = portsOf(node).filter((port) => !wired.has(port.id) && !isFailure(port) && port.role !== 'each');
    return open.map(({ id: port }) => {
      const connection = createWire({ from: node.id, fromPort: port, to: NO_TARGET });
      return { from: node.id, port, to: NO_TARGET, connection };
    });
  });
}

/**
 * Whether one run can take several of the transitions. To find out, this leads them all to one made-up step, and checks
 * whether that step would be a join, which waits for parallel paths.
 */
function runInParallel({ graph }: PhasedFlow, transitions: Transition[]): boolean {
  const commonEnd = createNode('end', { x: 0, y: 0 });
  const diverted = new Set(transitions);
  const outgoing = new Map(graph.outgoing);
  for (const [from, own] of groupBy(transitions, (transition) => transition.from)) {
    const others = transitionsFrom(graph, from).filter((transition) => !diverted.has(transition));
    outgoing.set(from, [...others, ...own.map((transition) => ({ ...transition, to: commonEnd.id }))]);
  }
  const redirected: Graph = { ...graph, steps: new Map(graph.steps).set(commonEnd.id, commonEnd), outgoing };
  return findJoins(redirected, runningOrder(redirected)).has(commonEnd.id);
}

/** Whether one step takes all of these transitions at once. */
function isFork(leaving: Transition[]): boolean {
  return leaving.every(({ port, whenExhausted }) => port === leaving[0]?.port && !whenExhausted);
}

/**
 * Walks back from parallel transitions to the step at which their paths fork. Returns the transitions that leave that
 * step, and whether a run could turn off between the fork and one of the given transitions.
 */
function findFork(
  { graph, order }: PhasedFlow,
  transitions: Transition[],
): { leaving: Transition[]; hasBranchOnTheWay: boolean } | undefined {
  // The transitions that the walk has reached, by the step that they leave.
  const reached = groupBy(transitions, ({ from }) => from);
  function addReached(transition: Transition): void {
    const known = reached.get(transition.from);
    if (known) known.push(transition);
    else reached.set(transition.from, [transition]);
  }

  let hasBranchOnTheWay = false;
  for (const { id } of order.steps.toReversed()) {
    const leaving = reached.get(id);
    if (!leaving) continue;
    if (reached.size === 1 && isFork(leaving)) return { leaving, hasBranchOnTheWay };
    if (exitsFrom(graph, id).length !== 1) hasBranchOnTheWay = true;
    reached.delete(id);
    for (const arrival of order.incoming.get(id) ?? []) addReached(arrival);
  }
  return undefined;
}

/** The wires that are to lead through one new step. */
type WiresOfNewStep = Connection[];

const wiresOf = (transitions: Transition[]): Connection[] => [
  ...new Set(transitions.map(({ connection }) => connection)),
];

/** Plans a new step for each way by which a run completes. Parallel paths share one, so that it runs only once. */
function wiresOfStepsAtEnd(phasedFlow: PhasedFlow): WiresOfNewStep[] {
  const transitions = finishingTransitions(phasedFlow);
  const wires = wiresOf(transitions);
  // Wires to the same End step share a new step. A port that has no wire gets its own.
  const byEnd = [...groupBy(wires, ({ id, to }) => (to === NO_TARGET ? id : to)).values()];
  const areParallel = byEnd.length > 1 && runInParallel(phasedFlow, transitions);
  return areParallel ? [wires] : byEnd;
}

/** Plans a new step on each branch that leads to `stepsAfter`. Parallel paths share one, so that it runs only once. */
function wiresOfStepsBefore(phasedFlow: PhasedFlow, stepsAfter: ReadonlySet<string>): WiresOfNewStep[] {
  const transitions = transitionsInto(phasedFlow, stepsAfter);
  const byTarget = [...groupBy(wiresOf(transitions), ({ to }) => to).values()];
  const areParallel = byTarget.length > 1 && runInParallel(phasedFlow, transitions);
  return areParallel ? [wiresOfSharedStep(phasedFlow, transitions)] : byTarget;
}

/**
 * Plans the one step that parallel paths share. It continues on all of those paths, even on one that a run had left at
 * an earlier branch. So if a path has such a branch, the step goes further back, where the paths split.
 */
function wiresOfSharedStep(phasedFlow: PhasedFlow, transitions: Transition[]): WiresOfNewStep {
  const fork = findFork(phasedFlow, transitions);
  return wiresOf(fork?.hasBranchOnTheWay ? fork.leaving : transitions);
}

interface NewStep {
  node: WorkflowNode;
  wires: Connection[];
}

/** Draws the step on a real wire if it has one, or else after the port that had no wire. */
function withNodeFittedIn(workflow: Workflow, { node, wires }: NewStep): Workflow {
  const realWire = wires.find(({ to }) => to !== NO_TARGET);
  if (realWire) return placeOnWire(workflow, node, realWire);
  // Each new step has at least one wire, so the test below is only for the type checker.
  const [unwiredPort] = wires;
  return unwiredPort ? addStep(workflow, node, unwiredPort) : workflow;
}

function withNodesInRowBelow(workflow: Workflow, steps: NewStep[]): Workflow {
  const { x, y, height } = boundsOfNodes(workflow);
  const nodes = steps.map(({ node }, index) => ({
    ...node,
    position: { x: x + index * (CARD.width + STEP_GAP.x), y: y + height + STEP_GAP.y },
  }));
  return addNodes(workflow, nodes);
}

/**
 * Adds and positions the new nodes. Fitting one in moves the whole drawing, so only the first ones are fitted in. The
 * caller replaces the wires, for all steps at once.
 */
function withNodesPlaced(workflow: Workflow, steps: NewStep[]): Workflow {
  let fitted = workflow;
  for (const step of steps.slice(0, MAX_STEPS_FITTED_IN)) fitted = withNodeFittedIn(fitted, step);
  return withNodesInRowBelow(fitted, steps.slice(MAX_STEPS_FITTED_IN));
}

/** The wires into and out of a new step, in place of those that it takes over. */
function wiresThrough({ node, wires }: NewStep): Connection[] {
  // Parallel wires from one port would now all lead to the new step, so only one of them is kept.
  const byPort = groupBy(wires, ({ from, fromPort, whenExhausted }) => JSON.stringify([from, fromPort, whenExhausted]));
  const firstOfEachPort = [...byPort.values()].flatMap((samePort) => samePort.slice(0, 1));
  const incoming = firstOfEachPort.map((wire) => ({ ...wire, to: node.id }));
  const targets = new Set(wires.map(({ to }) => to).filter((to) => to !== NO_TARGET));
  const outgoing = [...targets].map((to) => createWire({ from: node.id, fromPort: OUTPUT_PORT, to }));
  return [...incoming, ...outgoing];
}

/**
 * Adds a step of `phase` on each branch, so that a run passes one of them once: before `stepsAfter` or, if there are
 * none, as it finishes.
 */
export function addPhase(
  workflow: Workflow,
  phasedFlow: PhasedFlow,
  phase: string,
  stepsAfter: ReadonlySet<string>,
): Workflow {
  const name = toName(phase, 'phase');
  const claimId = nameClaimer(workflow.nodes.map(({ id }) => id));
  const data = {
    label: phase.replace(/^./, (first) => first.toUpperCase()),
    prompt: PROMPTS.get(phase) ?? `Get the work ready for the checks of the "${phase}" phase.`,
  };
  const wiresOfSteps =
    stepsAfter.size === 0 ? wiresOfStepsAtEnd(phasedFlow) : wiresOfStepsBefore(phasedFlow, stepsAfter);
  const steps = wiresOfSteps.map((wires) => ({
    node: { ...createNode('prompt', { x: 0, y: 0 }, data), id: claimId(`phase-${name}`), name, phase },
    wires,
  }));
  const replacedWires = new Set(steps.flatMap(({ wires }) => wires));
  const newWires = steps.flatMap(wiresThrough);
  return {
    ...withNodesPlaced(workflow, steps),
    connections: [...workflow.connections.filter((wire) => !replacedWires.has(wire)), ...newWires],
  };
}

/** Describes where each step was added, because the steps after it now wait for every step that leads to it. */
export function addedStepsInWords(before: Workflow, after: Workflow): string[] {
  const into = groupBy(after.connections, ({ to }) => to);
  const outOf = groupBy(after.connections, ({ from }) => from);
  const named = (wires: Connection[], end: 'from' | 'to'): string =>
    namesOf([...new Set(wires.flatMap((wire) => findNode(after, wire[end]) ?? []))]);
  return after.nodes
    .filter(({ id }) => !findNode(before, id))
    .map(({ id, name }) => {
      const onward = outOf.get(id);
      const rest = onward ? `, before ${named(onward, 'to')}` : '';
      return `The step ${quoted(name)} was added after ${named(into.get(id) ?? [], 'from')}${rest}.`;
    });
}

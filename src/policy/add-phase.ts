import type { Connection, Workflow } from '../workflow/document.ts';
import { addStep, placeOnWire } from '../workflow/edits/add-step.ts';
import { addNodes, createNode } from '../workflow/edits/nodes.ts';
import { findNode, namesOf, quoted } from '../workflow/edits/side-effects/comparison.ts';
import { createWire } from '../workflow/edits/wires.ts';
import { boundsOf, CARD, rectOf } from '../workflow/geometry.ts';
import { type Graph, type Transition, transitionsByPort, transitionsFrom, waysOn } from '../workflow/graph/graph.ts';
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

/** Where a port leads that has no wire. */
const NOWHERE = '';
/** Making room moves the whole drawing, so further steps go in a row below it. */
const MAX_STEPS_FITTED_IN = 20;

/** The transitions by which a run leaves the steps that are sure to come before all of `later`, on its way to one. */
function waysInto(phased: PhasedFlow, later: ReadonlySet<string>): Transition[] {
  const leading = reachOf(phased, [...later], 'before');
  const earlier = new Set<string>();
  return phased.order.steps.flatMap((node) => {
    if (!leading.has(node.id)) return [];
    const arrivals = phased.order.incoming.get(node.id) ?? [];
    const fromEarlier = arrivals.filter(({ from }) => earlier.has(from));
    // Inside a for-each, the step would run for every item.
    const repeats =
      loopOf(node) &&
      transitionsFrom(phased.graph, node.id).some(({ port, to }) => port === EACH_PORT && leading.has(to));
    if (later.has(node.id) || repeats || fromEarlier.length < arrivals.length) return fromEarlier;
    earlier.add(node.id);
    return [];
  });
}

function waysToFinish({ graph, order }: PhasedFlow): Transition[] {
  return order.steps.flatMap((node) => {
    if (failureOf(node)) return [];
    if (isEnd(node)) return order.incoming.get(node.id) ?? [];
    const wired = transitionsByPort(graph, node.id);
    const open = portsOf(node).filter((port) => !wired.has(port.id) && !isFailure(port) && port.role !== 'each');
    return open.map(({ id: port }) => {
      const connection = createWire({ from: node.id, fromPort: port, to: NOWHERE });
      return { from: node.id, port, to: NOWHERE, connection };
    });
  });
}

/** Whether one run can take several of these: a step that they all led to would have to wait. */
function runInParallel({ graph }: PhasedFlow, ways: Transition[]): boolean {
  const meeting = createNode('end', { x: 0, y: 0 });
  const diverted = new Set(ways);
  const outgoing = new Map(graph.outgoing);
  for (const [from, own] of groupBy(ways, (way) => way.from)) {
    const others = transitionsFrom(graph, from).filter((transition) => !diverted.has(transition));
    outgoing.set(from, [...others, ...own.map((way) => ({ ...way, to: meeting.id }))]);
  }
  const met: Graph = { ...graph, steps: new Map(graph.steps).set(meeting.id, meeting), outgoing };
  return findJoins(met, runningOrder(met)).has(meeting.id);
}

/** Parallel ways can meet in one step if a run takes them all. If not, it goes where they part. */
function placeForParallel({ graph, order }: PhasedFlow, ways: Transition[]): Transition[] {
  const frontier = groupBy(ways, ({ from }) => from);
  let takesAll = true;
  for (const { id } of order.steps.toReversed()) {
    const leaving = frontier.get(id);
    if (!leaving) continue;
    const [first] = leaving;
    const partsHere = leaving.every(({ port, whenExhausted }) => port === first?.port && !whenExhausted);
    if (frontier.size === 1 && partsHere) return takesAll ? ways : leaving;
    takesAll &&= waysOn(graph, id).length === 1;
    frontier.delete(id);
    for (const arrival of order.incoming.get(id) ?? []) {
      if (!frontier.get(arrival.from)?.push(arrival)) frontier.set(arrival.from, [arrival]);
    }
  }
  return ways;
}

/** For each new step, the wires that it takes over. No run passes two of them. */
function placesFor(phased: PhasedFlow, later: ReadonlySet<string>): Connection[][] {
  const ways = later.size > 0 ? waysInto(phased, later) : waysToFinish(phased);
  const wiresOf = (some: Transition[]): Connection[] => [...new Set(some.map(({ connection }) => connection))];
  const byTarget = groupBy(wiresOf(ways), ({ id, to }) => to || id);
  if (byTarget.size < 2 || !runInParallel(phased, ways)) return [...byTarget.values()];
  return [wiresOf(later.size > 0 ? placeForParallel(phased, ways) : ways)];
}

interface NewStep {
  node: WorkflowNode;
  wires: Connection[];
}

/** Only its nodes count: the wiring is done for all steps at once. */
function withPlaced(workflow: Workflow, steps: NewStep[]): Workflow {
  const fitted = steps.slice(0, MAX_STEPS_FITTED_IN).reduce((result, { node, wires }) => {
    const wire = wires.find(({ to }) => to !== NOWHERE) ?? wires[0];
    if (!wire) return result;
    return wire.to === NOWHERE ? addStep(result, node, wire) : placeOnWire(result, node, wire);
  }, workflow);
  const { x, y, height } = boundsOf(fitted.nodes.map((node) => rectOf(fitted, node)));
  const below = steps.slice(MAX_STEPS_FITTED_IN).map(({ node }, index) => ({
    ...node,
    position: { x: x + index * (CARD.width + STEP_GAP.x), y: y + height + STEP_GAP.y },
  }));
  return addNodes(fitted, below);
}

/** Adds a step of `phase` that a run passes once: before the `later` steps or, if there are none, as it finishes. */
export function addPhase(workflow: Workflow, phased: PhasedFlow, phase: string, later: ReadonlySet<string>): Workflow {
  const name = toName(phase, 'phase');
  const claimId = nameClaimer(workflow.nodes.map(({ id }) => id));
  const data = {
    label: phase.replace(/^./, (first) => first.toUpperCase()),
    prompt: PROMPTS.get(phase) ?? `Get the work ready for the checks of the "${phase}" phase.`,
  };
  const steps = placesFor(phased, later).map((wires) => ({
    node: { ...createNode('prompt', { x: 0, y: 0 }, data), id: claimId(`phase-${name}`), name, phase },
    wires,
  }));
  const taken = new Set(steps.flatMap(({ wires }) => wires));
  const added = steps.flatMap(({ node, wires }) => {
    const ways = groupBy(wires, ({ from, fromPort, whenExhausted }) => JSON.stringify([from, fromPort, whenExhausted]));
    const targets = new Set(wires.map(({ to }) => to).filter((to) => to !== NOWHERE));
    return [
      ...[...ways.values()].flatMap(([wire]) => (wire ? { ...wire, to: node.id } : [])),
      ...[...targets].map((to) => createWire({ from: node.id, fromPort: OUTPUT_PORT, to })),
    ];
  });
  return {
    ...withPlaced(workflow, steps),
    connections: [...workflow.connections.filter((wire) => !taken.has(wire)), ...added],
  };
}

/** Where each added step stands, since the steps behind it now wait for all that lead to it. */
export function addedStepsInWords(before: Workflow, after: Workflow): string[] {
  const [into, outOf] = [groupBy(after.connections, ({ to }) => to), groupBy(after.connections, ({ from }) => from)];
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

import type { Workflow } from '../workflow/document.ts';
import { addStep, type Placement } from '../workflow/edits/add-step.ts';
import { createNode } from '../workflow/edits/nodes.ts';
import { updateWire } from '../workflow/edits/wires.ts';
import { transitionsByPort } from '../workflow/graph/graph.ts';
import { nameClaimer, toName } from '../workflow/names.ts';
import { isEnd, portsOf } from '../workflow/node.ts';
import { firstAmong, type PhasedFlow } from './phases.ts';

const PROMPTS = new Map([
  ['execute', 'Finish the change that the task asks for, so that it is ready to be applied.'],
  ['validate', 'Get the change ready to be checked: start whatever must be running, and run the tests that cover it.'],
]);

/** Adds a step of `phase` before the first of the `later` steps or, if there are none, wherever a run finishes. */
export function addPhase(workflow: Workflow, phased: PhasedFlow, phase: string, later: ReadonlySet<string>): Workflow {
  const { order, graph } = phased;
  const name = toName(phase, 'phase');
  const claimId = nameClaimer(workflow.nodes.map(({ id }) => id));
  const data = {
    label: phase.replace(/^./, (first) => first.toUpperCase()),
    prompt: PROMPTS.get(phase) ?? `Get the work ready for the checks of the "${phase}" phase.`,
  };
  let result = workflow;
  function add(placement: Placement): string {
    const id = claimId(`phase-${name}`);
    result = addStep(result, { ...createNode('prompt', { x: 0, y: 0 }, data), id, name, phase }, placement);
    return id;
  }

  const targets = later.size > 0 ? firstAmong(phased, later) : order.steps.filter(isEnd);
  const loopWires = new Set([...order.loops].map(({ connection }) => connection));
  const reached = new Set(order.steps.map(({ id }) => id));
  for (const target of targets) {
    const isLive = (from: string): boolean => reached.has(from) || !graph.steps.has(from);
    const wires = workflow.connections.filter(
      (wire) => wire.to === target.id && isLive(wire.from) && !loopWires.has(wire),
    );
    const [first, ...others] = wires;
    if (!first) continue;
    const to = add({ wireId: first.id });
    for (const wire of others) result = updateWire(result, wire.id, { to });
  }
  for (const node of later.size > 0 ? [] : order.steps) {
    const wired = transitionsByPort(graph, node.id);
    for (const port of portsOf(node)) if (!wired.has(port.id)) add({ from: node.id, fromPort: port.id });
  }
  return result;
}

import type { Connection, Flow } from '../../document.ts';
import { portOfWire } from '../../flows.ts';
import { isFailure } from '../../node.ts';
import { idsOf } from '../../values.ts';
import { type EditComparison, type FlowPair, findNode, quoted, type SideEffect } from './comparison.ts';

/** Reports the wires, failure paths and limits that an edit removed. */
export function* changedWires({ flows }: EditComparison): Iterable<SideEffect> {
  const newSubFlows = flows.filter(({ kind }) => kind === 'newSubFlow').map(({ now }) => now);
  for (const pair of flows) {
    if (pair.kind === 'newSubFlow' || pair.was.connections === pair.now.connections) continue;
    // Only steps of the main flow can have been extracted into a new sub-flow.
    const wiring = compareWiring(pair, pair.kind === 'main' ? newSubFlows : []);
    for (const wire of pair.was.connections) {
      const isUnchanged = wiring.currentWires.get(wire.id) === wire;
      if (isUnchanged) continue;
      const effects = [removedWithPort(wire, wiring), removedWithSource(wire, wiring), changedLimit(wire, wiring)];
      yield* effects.filter((effect) => effect !== undefined);
    }
  }
}

/** A flow before and after an edit, with indexes of the wires that it has now. */
interface WiringComparison extends FlowPair {
  /** The flow and the sub-flows that were extracted from it. What moved into those is not lost. */
  currentFlows: Flow[];
  /** The wires of `currentFlows`, by id. */
  currentWires: Map<string, Connection>;
  limitsOfAddedWires: Set<number | undefined>;
  /** The steps that a wire links. A `whenExhausted` wire does not count, as it is taken only at a limit. */
  linkedStepPairs: Set<string>;
  whenExhaustedTargets: Set<string>;
}

const stepPairOf = ({ from, to }: Connection): string => `${from} ${to}`;

function compareWiring({ was, now }: FlowPair, extractedFlows: Flow[]): WiringComparison {
  const currentFlows = [now, ...extractedFlows];
  const allWires = currentFlows.flatMap(({ connections }) => connections);
  const oldIds = new Set(idsOf(was.connections));
  const addedWires = now.connections.filter(({ id }) => !oldIds.has(id));
  const usualWires = now.connections.filter(({ whenExhausted }) => !whenExhausted);
  const whenExhaustedWires = now.connections.filter(({ whenExhausted }) => whenExhausted);
  return {
    was,
    now,
    currentFlows,
    currentWires: new Map(allWires.map((wire) => [wire.id, wire])),
    limitsOfAddedWires: new Set(addedWires.map(({ maxIterations }) => maxIterations)),
    linkedStepPairs: new Set(usualWires.map(stepPairOf)),
    whenExhaustedTargets: new Set(whenExhaustedWires.map(({ to }) => to)),
  };
}

const hasBothSteps = (flow: Flow, { from, to }: Connection): boolean =>
  Boolean(findNode(flow, from) && findNode(flow, to));

/** Whether the wire's steps remain, but the port that it left from is gone. */
const hasLostPort = (wire: Connection, { was, now }: FlowPair): boolean =>
  hasBothSteps(now, wire) && portOfWire(was, wire) !== undefined && portOfWire(now, wire) === undefined;

/** Such as 'The failure path from "a" to "b" was removed.' The steps have the names that they have in `flow`. */
function reportWire(flow: Flow, wire: Connection, subject: string, outcome: string): SideEffect {
  const from = quoted(findNode(flow, wire.from)?.name);
  const to = quoted(findNode(flow, wire.to)?.name);
  return { message: `${subject} from ${from} to ${to} ${outcome}.`, ids: [wire.id] };
}

/** Reports a wire that was removed because its port was, unless another wire still links the same two steps. */
function removedWithPort(wire: Connection, wiring: WiringComparison): SideEffect | undefined {
  const { was, currentWires, linkedStepPairs } = wiring;
  const isStillLinked = currentWires.has(wire.id) || linkedStepPairs.has(stepPairOf(wire));
  if (isStillLinked || !hasLostPort(wire, wiring)) return undefined;
  const label = portOfWire(was, wire)?.label;
  const outcome = label ? `was removed with its port ${quoted(label)}` : 'was removed with its port';
  // Whoever removes a branch expects its wire to go. A limit on the wire is reported separately.
  return { ...reportWire(was, wire, 'The wire', outcome), isHarmless: true };
}

/** Reports a failure path or a `whenExhausted` wire that was removed with the step that it left from. */
function removedWithSource(wire: Connection, wiring: WiringComparison): SideEffect | undefined {
  const { was, currentFlows, whenExhaustedTargets } = wiring;
  const stepExists = (id: string): boolean => currentFlows.some((flow) => findNode(flow, id));
  const hasLostOnlySource = !stepExists(wire.from) && stepExists(wire.to);
  if (!hasLostOnlySource) return undefined;
  const port = portOfWire(was, wire);
  if (port && isFailure(port)) return reportWire(was, wire, 'The failure path', 'was removed');
  // Deleting a step can join its wires, so the exit may remain as another `whenExhausted` wire to the same step.
  const isLostExitAtLimit = wire.whenExhausted && !whenExhaustedTargets.has(wire.to);
  if (isLostExitAtLimit) return reportWire(was, wire, 'The exit for when the limit is reached', 'was removed');
  return undefined;
}

/** Reports a wire's limit that was removed or multiplied, because the wire lost its port or one of its steps. */
function changedLimit(wire: Connection, wiring: WiringComparison): SideEffect | undefined {
  const { was, now, currentWires, limitsOfAddedWires } = wiring;
  const { maxIterations } = wire;
  if (maxIterations === undefined) return undefined;
  // If the wire's steps and port remain, any change to its limit was made on purpose.
  if (hasBothSteps(now, wire) && !hasLostPort(wire, wiring)) return undefined;

  const subject = `The limit of ${maxIterations} on the wire`;
  const keepsLimit = currentWires.get(wire.id)?.maxIterations === maxIterations;
  if (!keepsLimit) return reportWire(was, wire, subject, 'was removed');
  // Deleting a step can join this wire to several others. One result keeps the wire's id, and the rest are new wires.
  const wasCopiedToNewWire = limitsOfAddedWires.has(maxIterations);
  if (wasCopiedToNewWire) return reportWire(was, wire, subject, 'is now on several wires, each counted separately');
  return undefined;
}

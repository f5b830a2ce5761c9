import { type ReactNode, useMemo } from 'react';
import type { Connection } from '../../workflow/document.ts';
import { connect, removeWires, updateWire } from '../../workflow/edits/wires.ts';
import { nodesById } from '../../workflow/flows.ts';
import { buildGraph, type Graph, transitionsFrom } from '../../workflow/graph/graph.ts';
import { runningOrder } from '../../workflow/graph/order.ts';
import { EACH_PORT } from '../../workflow/kinds/kind.ts';
import { portsOf, takesInput, titleOf } from '../../workflow/node.ts';
import { CommandButton } from '../commands/CommandControls.tsx';
import { NumberField } from '../kinds/fields/NumberField.tsx';
import { applyEdit } from '../store/document.ts';
import { currentFlow, select, useFlow, useView } from '../store/view.ts';
import { Checkbox, Field, Select } from '../ui/Field.tsx';
import { Panel } from '../ui/Panel.tsx';

/** Whether a run can come back to the wire's step after taking it, without entering the body of a for-each. */
function leadsBack(graph: Graph, wire: Connection): boolean {
  const reachable = new Set([wire.to]);
  // The loop also visits the steps that are added to the set on the way.
  for (const id of reachable) {
    for (const { to, port } of transitionsFrom(graph, id)) {
      // Each new item resets the loop counts of the body, so a way back through the next item never reaches a limit.
      if (port !== EACH_PORT) reachable.add(to);
    }
  }
  return reachable.has(wire.from);
}

/**
 * Whether the wire loops back, and whether it can have a limit on repeats. It can if it is a loop or a branch, and a
 * run that takes it can come back to its step. The "Each item" wire of a for-each cannot, since the list limits it.
 */
function loopFactsOf(wire: Connection | undefined): { isLoop: boolean; takesLimit: boolean } {
  const graph = buildGraph(currentFlow());
  const isLoop = [...runningOrder(graph).loops].some(({ connection }) => connection === wire);
  const source = wire && graph.steps.get(wire.from);
  if (!wire || !source || wire.fromPort === EACH_PORT) return { isLoop, takesLimit: false };
  const isBranch = portsOf(source).length > 1;
  const takesLimit = (isLoop || isBranch) && leadsBack(graph, wire);
  return { isLoop, takesLimit };
}

export function WireInspector({ wireId }: { wireId: string }): ReactNode {
  const wire = useFlow(({ connections }) => connections.find(({ id }) => id === wireId));
  const { isLoop, takesLimit } = useMemo(() => loopFactsOf(wire), [wire]);
  if (!wire) return null;
  const [from, to] = [wire.from, wire.to].map((id) => {
    const node = nodesById(currentFlow()).get(id);
    return node ? titleOf(node) : id;
  });
  // A limit on a wire that cannot have one is shown too, so that it can be removed.
  const showsLimit = takesLimit || wire.maxIterations !== undefined;

  function setLimit(maxIterations: number | undefined): void {
    const mergeKey = wireId;
    applyEdit((workflow) => updateWire(workflow, wireId, { maxIterations }, useView.getState().flowId), mergeKey);
  }

  return (
    <Panel
      title="Inspector"
      heading={isLoop ? 'Loop' : 'Wire'}
      actions={<CommandButton id="delete" size="small" />}
      onClose={() => select([])}
    >
      <p>
        From <strong>{from}</strong> {isLoop ? 'back to' : 'to'} <strong>{to}</strong>. Drag either end to reconnect it.
      </p>
      {showsLimit && (
        <NumberField
          key={wireId}
          label="Repeat at most"
          hint="Empty: as often as needed."
          value={wire.maxIterations}
          onChange={setLimit}
        />
      )}
      <AtLimitField wire={wire} />
      <CommandButton id="add" labelled />
    </Panel>
  );
}

/**
 * For a wire with a limit, chooses where the run goes at the limit. For another wire from the same port, chooses
 * whether it is the one taken then. A wire that has that mark (`whenExhausted`) always shows it, so it can be cleared.
 */
function AtLimitField({ wire }: { wire: Connection }): ReactNode {
  const connections = useFlow((flow) => flow.connections);
  const siblings = connections.filter(
    (other) => other !== wire && other.from === wire.from && other.fromPort === wire.fromPort,
  );
  const isBesideLimitedWire = !wire.maxIterations && siblings.some(({ maxIterations }) => maxIterations);
  if (wire.whenExhausted || isBesideLimitedWire) return <TakenAtLimitCheckbox wire={wire} />;
  if (!wire.maxIterations) return null;
  const wireAtLimit = siblings.find(({ whenExhausted }) => whenExhausted);
  return <StepAtLimitSelect limitedWire={wire} wireAtLimit={wireAtLimit} />;
}

function TakenAtLimitCheckbox({ wire }: { wire: Connection }): ReactNode {
  function setTakenAtLimit(isTaken: boolean): void {
    const { flowId } = useView.getState();
    applyEdit((workflow) => updateWire(workflow, wire.id, { whenExhausted: isTaken || undefined }, flowId));
  }

  return (
    <Checkbox
      label="Only when the loop reaches its limit"
      hint="It is then taken in place of the loop from the same port."
      checked={Boolean(wire.whenExhausted)}
      onChange={({ target }) => setTakenAtLimit(target.checked)}
    />
  );
}

interface StepAtLimitProps {
  limitedWire: Connection;
  /** The wire that a run takes instead, once `limitedWire` has reached its limit. */
  wireAtLimit: Connection | undefined;
}

function StepAtLimitSelect({ limitedWire, wireAtLimit }: StepAtLimitProps): ReactNode {
  const { from, fromPort } = limitedWire;
  const nodes = useFlow((flow) => flow.nodes);
  // A step cannot lead to itself, and a port cannot have a second wire to the limited wire's target.
  const otherSteps = nodes.filter((node) => takesInput(node) && node.id !== from && node.id !== limitedWire.to);

  /** Adds, moves or removes the wire that is taken at the limit. `to` is empty for "No other step". */
  function leadTo(to: string): void {
    const { flowId } = useView.getState();
    applyEdit((workflow) => {
      if (!wireAtLimit) return connect(workflow, { from, fromPort, to }, flowId, { whenExhausted: true });
      if (!to) return removeWires(workflow, [wireAtLimit.id], flowId);
      return updateWire(workflow, wireAtLimit.id, { to }, flowId);
    });
  }

  return (
    <Field label="When the limit is reached">
      <Select value={wireAtLimit?.to ?? ''} onChange={({ target }) => leadTo(target.value)}>
        <option value="">No other step</option>
        {otherSteps.map((node) => (
          <option key={node.id} value={node.id}>
            Go to {titleOf(node)}
          </option>
        ))}
      </Select>
    </Field>
  );
}

import { type ReactNode, useMemo } from 'react';
import { updateWire } from '../../workflow/edits/wires.ts';
import { nodesById } from '../../workflow/flows.ts';
import { buildGraph } from '../../workflow/graph/graph.ts';
import { runningOrder } from '../../workflow/graph/order.ts';
import { titleOf } from '../../workflow/node.ts';
import { CommandButton } from '../commands/CommandControls.tsx';
import { applyEdit } from '../store/document.ts';
import { currentFlow, select, useFlow, useView } from '../store/view.ts';
import { Field, TextInput } from '../ui/Field.tsx';
import { Panel } from '../ui/Panel.tsx';

export function WireInspector({ wireId }: { wireId: string }): ReactNode {
  const wire = useFlow(({ connections }) => connections.find(({ id }) => id === wireId));
  const isLoop = useMemo(
    () => [...runningOrder(buildGraph(currentFlow())).loops].some(({ connection }) => connection === wire),
    [wire],
  );
  if (!wire) return null;
  const [from, to] = [wire.from, wire.to].map((id) => {
    const node = nodesById(currentFlow()).get(id);
    return node ? titleOf(node) : id;
  });

  function setBound(count: number): void {
    const maxIterations = count >= 1 ? Math.floor(count) : undefined;
    applyEdit((workflow) => updateWire(workflow, wireId, { maxIterations }, useView.getState().flowId), wireId);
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
      {(isLoop || wire.maxIterations !== undefined) && (
        <Field label="Repeat at most" hint="Empty: as often as needed.">
          <TextInput
            type="number"
            min={1}
            value={wire.maxIterations ?? ''}
            onChange={({ target }) => setBound(target.valueAsNumber)}
          />
        </Field>
      )}
      <CommandButton id="add" labelled />
    </Panel>
  );
}

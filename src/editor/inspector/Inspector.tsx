import type { ReactNode } from 'react';
import { CommandButton } from '../commands/CommandControls.tsx';
import type { CommandId } from '../commands/registry.ts';
import { select, useView } from '../store/view.ts';
import { Panel } from '../ui/Panel.tsx';
import { counted } from '../ui/words.ts';
import { StepInspector } from './StepInspector.tsx';
import { WireInspector } from './WireInspector.tsx';

const BULK_COMMANDS: CommandId[] = ['group', 'extract', 'alignLeft', 'alignTop', 'duplicate', 'disable', 'delete'];

export function Inspector(): ReactNode {
  const nodes = useView(({ selectedNodes }) => selectedNodes);
  const wires = useView(({ selectedWires }) => selectedWires);
  const [[nodeId], [wireId]] = [nodes, wires];
  if (nodes.size + wires.size > 1) {
    const heading = nodes.size ? counted(nodes.size, 'step') : counted(wires.size, 'wire');
    return (
      <Panel title="Inspector" heading={`${heading} selected`} onClose={() => select([])}>
        {BULK_COMMANDS.map((id) => (
          <CommandButton key={id} id={id} labelled />
        ))}
      </Panel>
    );
  }
  if (nodeId !== undefined) return <StepInspector key={nodeId} nodeId={nodeId} />;
  return wireId !== undefined && <WireInspector wireId={wireId} />;
}

import type { ReactNode } from 'react';
import { ALIGN_COMMANDS } from '../commands/arrange-commands.ts';
import { CommandButton } from '../commands/CommandControls.tsx';
import type { CommandId } from '../commands/registry.ts';
import { select, useView } from '../store/view.ts';
import { counted } from '../ui/format.ts';
import { Panel } from '../ui/Panel.tsx';
import styles from './Inspector.module.css';
import { StepInspector } from './StepInspector.tsx';
import { WireInspector } from './WireInspector.tsx';

const BULK_COMMANDS: CommandId[] = ['group', 'extract', 'extractWorkflow', 'duplicate', 'disable', 'delete'];
const ALIGNMENTS = Object.keys(ALIGN_COMMANDS) as CommandId[];

export default function Inspector(): ReactNode {
  const nodes = useView(({ selectedNodes }) => selectedNodes);
  const wires = useView(({ selectedWires }) => selectedWires);
  const [nodeId] = nodes;
  const [wireId] = wires;
  if (nodes.size + wires.size > 1) {
    const heading = nodes.size ? counted(nodes.size, 'step') : counted(wires.size, 'wire');
    return (
      <Panel title="Inspector" heading={`${heading} selected`} onClose={() => select([])}>
        <div className={styles.alignments}>
          {ALIGNMENTS.map((id) => (
            <CommandButton key={id} id={id} />
          ))}
        </div>
        {BULK_COMMANDS.map((id) => (
          <CommandButton key={id} id={id} labelled />
        ))}
      </Panel>
    );
  }
  if (nodeId !== undefined) return <StepInspector key={nodeId} nodeId={nodeId} />;
  return wireId !== undefined && <WireInspector wireId={wireId} />;
}

import { Link, X } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { useShallow } from 'zustand/shallow';
import type { Connection } from '../../workflow/document.ts';
import { removeWires } from '../../workflow/edits/wires.ts';
import { nodesById } from '../../workflow/flows.ts';
import { portsOf, titleOf } from '../../workflow/node.ts';
import { applyEdit } from '../store/document.ts';
import { openDialog, select, useFlow, useView } from '../store/view.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { announce } from '../ui/notices.ts';
import styles from './Inspector.module.css';

/** Lists a step's wires, so that they can be reached by keyboard. That includes wires that cannot be drawn. */
export const NextSteps = memo(function NextSteps({ nodeId }: { nodeId: string }): ReactNode {
  const connections = useFlow((flow) => flow.connections);
  const labelsByPort = useFlow(
    useShallow((flow) => {
      const node = nodesById(flow).get(nodeId);
      const ports = node ? portsOf(node) : [];
      return Object.fromEntries(ports.map(({ id, label = '' }) => [id, label]));
    }),
  );
  const wires = connections.filter(({ from }) => from === nodeId);
  const portIds = [...new Set([...Object.keys(labelsByPort), ...wires.map(({ fromPort }) => fromPort)])];
  if (portIds.length === 0) return null;
  return (
    <section className={styles.next}>
      <h3>Next</h3>
      {portIds.map((fromPort) => {
        // The label is empty for a step's only port, and undefined for a port that the step no longer has.
        const label = labelsByPort[fromPort];
        const leaving = wires.filter((wire) => wire.fromPort === fromPort);
        return (
          <div key={fromPort} className={styles.exit}>
            {label !== '' && <span>{label ?? 'Missing port'}</span>}
            <ul>
              {leaving.map((wire) => (
                <WireRow key={wire.id} wire={wire} />
              ))}
              {leaving.length === 0 && <li className={styles.muted}>Not connected</li>}
            </ul>
            {label !== undefined && (
              <IconButton
                size="small"
                icon={Link}
                label={`Connect ${label || 'this step'} to…`}
                onClick={() => openDialog({ name: 'connect', from: nodeId, fromPort })}
              />
            )}
          </div>
        );
      })}
    </section>
  );
});

function WireRow({ wire }: { wire: Connection }): ReactNode {
  const title = useFlow((flow) => {
    const node = nodesById(flow).get(wire.to);
    return node ? titleOf(node) : `${wire.to} (missing)`;
  });

  function disconnect(): void {
    applyEdit((workflow) => removeWires(workflow, [wire.id], useView.getState().flowId));
    announce(`Disconnected from ${title}`);
  }

  return (
    <li>
      <Button variant="ghost" size="small" aria-label={`Wire to ${title}`} onClick={() => select([], [wire.id])}>
        <span>→ {title}</span>
      </Button>
      <IconButton size="small" icon={X} label={`Disconnect from ${title}`} onClick={disconnect} />
    </li>
  );
}

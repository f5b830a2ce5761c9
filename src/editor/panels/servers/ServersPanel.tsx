import type { ReactNode } from 'react';
import { showPanel } from '../../store/view.ts';
import { Panel } from '../../ui/Panel.tsx';

export default function ServersPanel(): ReactNode {
  return (
    <Panel title="Servers" onClose={() => showPanel(undefined)}>
      {null}
    </Panel>
  );
}

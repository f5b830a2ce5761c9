import type { ReactNode } from 'react';
import { showPanel } from '../../store/view.ts';
import { Panel } from '../../ui/Panel.tsx';

export default function RunsPanel(): ReactNode {
  return (
    <Panel title="Runs" onClose={() => showPanel(undefined)}>
      {null}
    </Panel>
  );
}

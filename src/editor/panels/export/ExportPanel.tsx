import type { ReactNode } from 'react';
import { showPanel } from '../../store/view.ts';
import { Panel } from '../../ui/Panel.tsx';

export default function ExportPanel(): ReactNode {
  return (
    <Panel title="Export" onClose={() => showPanel(undefined)}>
      {null}
    </Panel>
  );
}

import type { ReactNode } from 'react';
import { showPanel } from '../../store/view.ts';
import { Panel } from '../../ui/Panel.tsx';

export default function PolicyPanel(): ReactNode {
  return (
    <Panel title="Policy" onClose={() => showPanel(undefined)}>
      {null}
    </Panel>
  );
}

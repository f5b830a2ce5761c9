import type { ReactNode } from 'react';
import { showPanel } from '../../store/view.ts';
import { Panel } from '../../ui/Panel.tsx';

export default function HooksPanel(): ReactNode {
  return (
    <Panel title="Hooks" onClose={() => showPanel(undefined)}>
      {null}
    </Panel>
  );
}

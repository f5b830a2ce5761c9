import type { ReactNode } from 'react';
import { dialogOnDemand } from '../store/on-demand.tsx';
import { type DialogRequest, useView } from '../store/view.ts';

const pickers = (): Promise<typeof import('./pickers.tsx')> => import('./pickers.tsx');

const AddStepPicker = dialogOnDemand(async () => ({ default: (await pickers()).AddStepPicker }), { early: true });
const CommandPalette = dialogOnDemand(async () => ({ default: (await pickers()).CommandPalette }), { early: true });
const ConnectPicker = dialogOnDemand(async () => ({ default: (await pickers()).ConnectPicker }), { early: true });
const KindPicker = dialogOnDemand(async () => ({ default: (await pickers()).KindPicker }));
const AgentDialog = dialogOnDemand(() => import('../agent/AgentDialog.tsx'));
const LinkDialog = dialogOnDemand(() => import('./LinkDialog.tsx'));
const McpStepWizard = dialogOnDemand(() => import('../wizard/McpStepWizard.tsx'));
const SettingsDialog = dialogOnDemand(() => import('./SettingsDialog.tsx'), { early: true });
const ShortcutSheet = dialogOnDemand(() => import('./ShortcutSheet.tsx'));

function dialogFor(request: DialogRequest): ReactNode {
  switch (request.name) {
    case 'addStep':
      return <AddStepPicker placement={request.placement} />;
    case 'connect':
      return <ConnectPicker from={request.from} fromPort={request.fromPort} />;
    case 'changeKind':
      return <KindPicker nodeId={request.nodeId} />;
    case 'commands':
      return <CommandPalette />;
    case 'mcpStep':
      return (
        <McpStepWizard
          nodeId={request.nodeId}
          mode={request.mode}
          preset={request.preset}
          onCancel={request.onCancel}
        />
      );
    case 'agent':
      return <AgentDialog />;
    case 'link':
      return <LinkDialog />;
    case 'settings':
      return <SettingsDialog />;
    case 'shortcuts':
      return <ShortcutSheet />;
  }
}

export function Dialogs(): ReactNode {
  const request = useView(({ dialog }) => dialog);
  return request && dialogFor(request);
}

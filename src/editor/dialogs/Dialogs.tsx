import { lazy, type ReactNode, Suspense } from 'react';
import { type DialogRequest, useView } from '../store/view.ts';
import { AddStepPicker, CommandPalette, ConnectPicker } from './pickers.tsx';

// The pickers are not lazy: keys typed straight after the shortcut must reach their field.
const AgentDialog = lazy(() => import('../agent/AgentDialog.tsx'));
const McpStepWizard = lazy(() => import('../wizard/McpStepWizard.tsx'));
const SettingsDialog = lazy(() => import('./SettingsDialog.tsx'));
const ShortcutSheet = lazy(() => import('./ShortcutSheet.tsx'));

function dialogFor(request: DialogRequest): ReactNode {
  switch (request.name) {
    case 'addStep':
      return <AddStepPicker placement={request.placement} />;
    case 'connect':
      return <ConnectPicker from={request.from} fromPort={request.fromPort} />;
    case 'commands':
      return <CommandPalette />;
    case 'mcpStep':
      return <McpStepWizard nodeId={request.nodeId} mode={request.mode} />;
    case 'agent':
      return <AgentDialog />;
    case 'settings':
      return <SettingsDialog />;
    case 'shortcuts':
      return <ShortcutSheet />;
  }
}

export function Dialogs(): ReactNode {
  const request = useView(({ dialog }) => dialog);
  return request && <Suspense>{dialogFor(request)}</Suspense>;
}

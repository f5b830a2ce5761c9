import type { ReactNode } from 'react';
import { closeDialog } from '../store/view.ts';
import { Dialog } from '../ui/Dialog.tsx';

export default function McpStepWizard({ nodeId }: { nodeId: string }): ReactNode {
  return <Dialog title={nodeId} onClose={closeDialog} />;
}

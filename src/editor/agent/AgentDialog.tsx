import type { ReactNode } from 'react';
import { closeDialog } from '../store/view.ts';
import { Dialog } from '../ui/Dialog.tsx';

export default function AgentDialog(): ReactNode {
  return <Dialog title="Edit with an agent" onClose={closeDialog} />;
}

import type { ReactNode } from 'react';
import { dialogOnDemand } from '../store/on-demand.tsx';
import { showFileDialog, useFileDialog } from './actions.ts';
import { MergeQuestionDialog } from './MergeButton.tsx';

const ImportDialog = dialogOnDemand(() => import('./ImportDialog.tsx'), { early: true });
const RenameDialog = dialogOnDemand(() => import('./RenameDialog.tsx'), { early: true });
const ReportDialog = dialogOnDemand(() => import('./ReportDialog.tsx'), { early: true });
const LocalAppDialog = dialogOnDemand(() => import('./LocalAppDialog.tsx'));

const close = (): void => showFileDialog(undefined);

export function FileDialogs(): ReactNode {
  return (
    <>
      <RequestedDialog />
      <MergeQuestionDialog />
    </>
  );
}

function RequestedDialog(): ReactNode {
  const { dialog } = useFileDialog();
  if (!dialog) return null;
  switch (dialog.name) {
    case 'rename':
      return <RenameDialog file={dialog.file} currentName={dialog.currentName} onClose={close} />;
    case 'localApp':
      return <LocalAppDialog onClose={close} />;
    case 'import':
      return <ImportDialog failure={dialog.failure} onClose={close} />;
    case 'report':
      return <ReportDialog reports={dialog.reports} failure={dialog.failure} onClose={close} />;
  }
}

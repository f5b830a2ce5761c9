import type { ReactNode } from 'react';
import { showFileDialog, useFileDialog } from './actions.ts';
import { ImportDialog } from './ImportDialog.tsx';
import { RenameDialog } from './RenameDialog.tsx';
import { ReportDialog } from './ReportDialog.tsx';

const close = (): void => showFileDialog(undefined);

/** Part of the first load, so that they can still say what is wrong once the server has gone. */
export function FileDialogs(): ReactNode {
  const { dialog } = useFileDialog();
  if (!dialog) return null;
  switch (dialog.name) {
    case 'rename':
      return <RenameDialog file={dialog.file} currentName={dialog.currentName} onClose={close} />;
    case 'import':
      return <ImportDialog failure={dialog.failure} onClose={close} />;
    case 'report':
      return <ReportDialog reports={dialog.reports} failure={dialog.failure} onClose={close} />;
  }
}

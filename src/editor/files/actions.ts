import { create } from 'zustand';
import type { FileVersion, Input } from '../../server/contract.ts';
import { UserError } from '../../workflow/errors.ts';
import { backend, localApp } from '../backend/backend.ts';
import { toast, toastError } from '../ui/notices.ts';
import { enqueueFileTask, saveInCurrentTask } from './autosave.ts';
import { navigate, navigateHome } from './navigation.ts';
import { applyDiskVersion } from './reconcile.ts';
import { currentSession, hasUnsavedEdits, type ReadReport, reportOf, updateSession, useSession } from './session.ts';

export interface SourceReport {
  source: string;
  report: ReadReport;
}

type FileDialog =
  | { name: 'rename'; file: string; currentName: string }
  | { name: 'localApp' }
  | { name: 'import'; failure?: string }
  | { name: 'report'; reports: SourceReport[]; failure?: string };

export const useFileDialog = create<{ dialog?: FileDialog }>(() => ({}));
export const showFileDialog = (dialog: FileDialog | undefined): void => useFileDialog.setState({ dialog });

/** Calls `act` on a file, after saving it if it is open. Saving may rename the file, so `act` gets its current path. */
function withSavedFile<Result>(file: string, act: (file: string) => Promise<Result>): Promise<Result> {
  const isOpen = currentSession()?.file === file;
  return enqueueFileTask(async () => {
    if (isOpen && hasUnsavedEdits()) {
      const isSaved = await saveInCurrentTask();
      if (!isSaved) {
        throw new UserError('failed', 'This workflow has unsaved edits. Resolve the notice at the top first.');
      }
    }
    const fileAfterSave = isOpen ? currentSession()?.file : undefined;
    return act(fileAfterSave ?? file);
  });
}

/** Renames a workflow and its file. A failure is thrown, not shown as a notice, so that the dialog can show it. */
export function renameWorkflow(file: string, name: string): Promise<void> {
  return withSavedFile(file, async (fileAfterSave) => {
    const renamed = await backend.workflows.rename({ file: fileAfterSave, name });
    const isOpen = currentSession()?.file === fileAfterSave;
    if (!isOpen) return;
    // The editor continues in the renamed file, and reads it to get the new name.
    updateSession({ file: renamed.file });
    applyDiskVersion(await backend.workflows.open({ file: renamed.file }));
  });
}

export async function openCreated(creating: Promise<FileVersion>): Promise<void> {
  await creating.then(({ file }) => navigate(file), toastError);
}

export const duplicateWorkflow = (file: string): Promise<void> =>
  openCreated(withSavedFile(file, (fileAfterSave) => backend.workflows.duplicate({ file: fileAfterSave })));

export async function deleteWorkflow(file: string, name: string): Promise<void> {
  const wasOpen = currentSession()?.file === file;
  try {
    const deleted = await withSavedFile(file, async (fileAfterSave) => {
      const result = await backend.workflows.delete({ file: fileAfterSave });
      // Close the session within this task, or autosave would run next and report that the file is gone.
      if (wasOpen) useSession.setState({ session: undefined });
      return result;
    });
    if (wasOpen) await navigateHome();
    const action = { label: 'Undo', run: () => restoreWorkflow(deleted) };
    const { callers = [] } = deleted;
    if (callers.length > 0) {
      const callerNames = callers.map((caller) => `"${caller}"`).join(', ');
      const warning = `Deleted "${name}". These workflows call it, and cannot run without it: ${callerNames}`;
      toast(warning, { action, tone: 'warning' });
    } else {
      toast(`Deleted "${name}"`, { action });
    }
  } catch (error) {
    toastError(error);
  }
}

export async function restoreWorkflow({ file, trashId }: Input<'POST workflows/restore'>): Promise<void> {
  await backend.workflows.restore({ file, trashId }).then((restored) => {
    toast(restored.file === file ? `Restored ${file}` : `Restored as ${restored.file}, since its name was taken`);
  }, toastError);
}

export async function openSkill(path: string): Promise<void> {
  try {
    const imported = await localApp().skills.import({ path });
    await navigate(imported.file);
    showFileDialog({ name: 'report', reports: [{ source: path, report: reportOf(imported) }] });
  } catch (error) {
    toastError(error);
  }
}

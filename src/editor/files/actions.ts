import { create } from 'zustand';
import type { FileVersion, Input, Reply } from '../../server/contract.ts';
import { isLink } from '../../storage/link-mark.ts';
import { messageOf, UserError } from '../../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../../workflow/limits.ts';
import { backend, localApp } from '../backend/backend.ts';
import { toast, toastError } from '../ui/notices.ts';
import { enqueueFileTask, saveInCurrentTask } from './autosave.ts';
import { separateCompanions } from './dropped.ts';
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

/** `source` names the content in an error. `companions` are the attached files and agent files that came with it. */
async function importOne(content: Blob, source: string, companions: File[]): Promise<Reply<'POST workflows/import'>> {
  const others = await Promise.all(
    companions.map(async (file) => ({ path: file.name, base64: await toBase64(file, file.name) })),
  );
  const fileName = content instanceof File ? content.name : undefined;
  // Content without a file name is pasted text, which may be a link.
  const unpacked = fileName ? content : await unpackIfLink(content);
  return backend.workflows.import({ base64: await toBase64(unpacked, source), fileName, others });
}

/**
 * Imports files or pasted text, and shows a report or an error for each. A single workflow is opened, and several are
 * listed on the home page.
 */
export async function importWorkflows(contents: Blob[]): Promise<void> {
  const reports: SourceReport[] = [];
  const failures: string[] = [];
  const { importable, companions } = separateCompanions(contents);
  if (importable.length === 0) failures.push('There is no skill, command or workflow in that folder.');
  for (const content of importable) {
    const source = content instanceof File ? content.name : 'The pasted text';
    try {
      const imported = await importOne(content, source, companions);
      reports.push({ source, report: reportOf(imported) });
      if (importable.length === 1) await navigate(imported.file);
      else await navigateHome();
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  const failure = failures.join('\n') || undefined;
  if (reports.length > 0) showFileDialog({ name: 'report', reports, failure });
  else showFileDialog({ name: 'import', failure });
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

/** If the pasted text is a link to a workflow, returns the workflow's file. Any other text is returned as it is. */
async function unpackIfLink(pasted: Blob): Promise<Blob> {
  const text = await pasted.text();
  return isLink(text) ? (await import('./linked.ts')).fileOfLink(text) : pasted;
}

function toBase64(content: Blob, source: string): Promise<string> {
  if (content.size > MAX_FILE_BYTES) {
    throw new UserError('invalid', `${source} is over the limit of 20 MB. Split the workflow into smaller ones.`);
  }
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const dataUrl = String(reader.result);
      const base64 = /;base64,(.*)$/.exec(dataUrl)?.[1];
      // For an empty file, some browsers give only `data:`.
      resolve(base64 ?? '');
    };
    reader.onerror = () => reject(new UserError('invalid', `${source} could not be read. Choose a workflow's file.`));
    reader.readAsDataURL(content);
  });
}

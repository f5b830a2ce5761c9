import { create } from 'zustand';
import type { FileVersion, Input, Reply } from '../../server/contract.ts';
import { isLink } from '../../storage/link.ts';
import { messageOf, UserError } from '../../workflow/errors.ts';
import { MAX_FILE_BYTES } from '../../workflow/limits.ts';
import { backend, localApp } from '../backend/backend.ts';
import { toast, toastError } from '../ui/notices.ts';
import { enqueueFileTask, flush } from './autosave.ts';
import { separateCompanions } from './dropped.ts';
import { navigate } from './navigation.ts';
import { applyDiskVersion } from './reconcile.ts';
import { currentSession, hasUnsavedEdits, type ReadReport, reportOf, updateSession, useSession } from './session.ts';

export interface SourceReport {
  source: string;
  report: ReadReport;
}

export type FileDialog =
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
      const isSaved = await flush();
      if (!isSaved) {
        throw new UserError('failed', 'This workflow has unsaved edits. Resolve the notice at the top first.');
      }
    }
    const savedFile = isOpen ? currentSession()?.file : undefined;
    return act(savedFile ?? file);
  });
}

/** Renames a workflow and its file. A failure is thrown, not shown as a notice, so that the dialog can show it. */
export function renameWorkflow(listedFile: string, name: string): Promise<void> {
  return withSavedFile(listedFile, async (file) => {
    const renamed = await backend.workflows.rename({ file, name });
    // If it is the open workflow, the editor continues in the renamed file, and reads it to get the new name.
    if (currentSession()?.file !== file) return;
    updateSession({ file: renamed.file });
    applyDiskVersion(await backend.workflows.open({ file: renamed.file }));
  });
}

export async function openCreated(creating: Promise<FileVersion>): Promise<void> {
  await creating.then(({ file }) => navigate(file), toastError);
}

export const duplicateWorkflow = (file: string): Promise<void> =>
  openCreated(withSavedFile(file, (file) => backend.workflows.duplicate({ file })));

export async function deleteWorkflow(listedFile: string, name: string): Promise<void> {
  const wasOpen = currentSession()?.file === listedFile;
  try {
    const deleted = await withSavedFile(listedFile, async (file) => {
      const result = await backend.workflows.delete({ file });
      // Close the session within this task, or autosave would run next and report that the file is gone.
      if (wasOpen) useSession.setState({ session: undefined });
      return result;
    });
    if (wasOpen) await navigate();
    const action = { label: 'Undo', run: () => restoreWorkflow(deleted) };
    const callers = deleted.callers?.map((caller) => `"${caller}"`).join(', ');
    if (callers) {
      const warning = `Deleted "${name}". These workflows call it, and cannot run without it: ${callers}`;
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

/** Imports files or pasted text, and shows a report or an error for each. A single workflow is opened. */
export async function importWorkflows(contents: Blob[]): Promise<void> {
  const reports: SourceReport[] = [];
  const { entries, companions } = separateCompanions(contents);
  const failures = entries.length > 0 ? [] : ['There is no skill, command or workflow in that folder.'];
  for (const content of entries) {
    const source = content instanceof File ? content.name : 'The pasted text';
    try {
      const imported = await importOne(content, source, companions);
      reports.push({ source, report: reportOf(imported) });
      await navigate(entries.length === 1 ? imported.file : undefined);
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  const failure = failures.join('\n') || undefined;
  showFileDialog(reports.length > 0 ? { name: 'report', reports, failure } : { name: 'import', failure });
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
    // The reader gives a data URL, whose last part is the content.
    reader.onload = () => resolve(/;base64,(.*)$/.exec(String(reader.result))?.[1] ?? '');
    reader.onerror = () => reject(new UserError('invalid', `${source} could not be read. Choose a workflow's file.`));
    reader.readAsDataURL(content);
  });
}

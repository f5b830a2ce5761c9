import type { StoredWorkflow } from '../../server/contract.ts';
import { serializeWorkflow, type Workflow } from '../../workflow/document.ts';
import { newId, toName } from '../../workflow/names.ts';
import { backend } from '../backend/backend.ts';
import { applyAndNotify, currentWorkflow } from '../store/document.ts';
import { mergeEdit } from '../store/merge-edit.ts';
import { useProblems } from '../store/problems.ts';
import { toast, toastError } from '../ui/notices.ts';
import { download } from '../ui/transfer.ts';
import { enqueueFileTask, saveInCurrentTask } from './autosave.ts';
import { deleteDraft, type StoredDraft, storeDraft } from './drafts.ts';
import { navigate } from './navigation.ts';
import { applyDiskVersion, applyMerged, refreshDraftOffer, saveAsNewFile, saveToCopy } from './reconcile.ts';
import { currentSession, updateSession } from './session.ts';

/** Applies the user's choice, then saves if that is now possible. */
function applyChoice(choice: () => unknown): Promise<void> {
  return enqueueFileTask(async () => {
    await choice();
    await saveInCurrentTask();
    await refreshDraftOffer();
  }).catch(toastError);
}

/** A new id and name, for a copy that is saved beside the workflow. */
const separateIdentity = ({ name }: Workflow): Pick<Workflow, 'id' | 'name'> => ({
  id: newId('workflow'),
  name: `${name}-mine`,
});

/**
 * Takes the file's version as the last saved one, so that the next save writes the user's edits over it. If the file
 * has changed again since the user was asked, that is a new conflict.
 */
export function keepMine({ revision, workflow }: StoredWorkflow): Promise<void> {
  return applyChoice(() => updateSession({ revision, saved: workflow, saveProblem: undefined }));
}

export const keepTheirs = (theirs: StoredWorkflow): Promise<void> => applyChoice(() => applyDiskVersion(theirs));
export const keepMerged = (merged: Workflow, theirs: StoredWorkflow): Promise<void> =>
  applyChoice(() => applyMerged(merged, theirs, 'Merged'));
export const keepBoth = (): Promise<void> =>
  applyChoice(() => saveAsNewFile({ identity: separateIdentity(currentWorkflow()) }));

/** Saves a workflow in the workflows folder: as a copy if its file is elsewhere, or as a new file if its own is gone. */
export function saveIntoProject(): Promise<void> {
  return applyChoice(() => {
    const session = currentSession();
    const isOutsideWorkflowsFolder = session !== undefined && !session.savable;
    return isOutsideWorkflowsFolder ? saveToCopy(session) : saveAsNewFile();
  });
}

/**
 * Merges the draft into the current workflow. The merge is not a queued file task, because a conflict dialog may stay
 * open for a long time, and that would block autosave.
 */
export function restoreDraft(draft: StoredDraft): Promise<void> {
  const session = currentSession();
  // A draft may lack its base. If the file has not changed since the draft was made, the saved workflow is that base.
  const base = draft.baseRevision === session?.revision ? session.saved : draft.base;
  const titles = { ours: 'Unsaved edits', theirs: 'Current version' };
  return mergeEdit({ base, edited: draft.workflow, titles }, (merged) => {
    const isApplied = applyAndNotify('Restored the unsaved edits', () => merged);
    if (!isApplied) return;
    // Delete the old draft only after its edits are in the file, or in this visit's own draft.
    return applyChoice(async () => {
      await saveInCurrentTask();
      await deleteDraft(draft.id);
    });
  }).catch(toastError);
}

export async function discardDraft(draft: StoredDraft): Promise<void> {
  await applyChoice(() => deleteDraft(draft.id));
  const run = (): unknown => applyChoice(() => storeDraft(draft));
  toast('Discarded the unsaved edits', { action: { label: 'Undo', run } });
}

export function saveDraftAsCopy({ id, workflow }: StoredDraft): Promise<void> {
  return applyChoice(async () => {
    const { file } = await backend.workflows.create({
      workflow: { ...workflow, ...separateIdentity(workflow) },
    });
    await deleteDraft(id);
    toast(`Saved as ${file}`, { tone: 'success', action: { label: 'Open', run: () => navigate(file) } });
  });
}

/**
 * Downloads the open workflow as JSON, with a mark in place of each secret. A secret does not stop the download,
 * because this may be the only way to keep unsaved work.
 */
export async function downloadWorkflow(): Promise<void> {
  const { secretsReportedBy, withBlankMarks } = await import('../../workflow/secrets.ts');
  const known = secretsReportedBy(useProblems.getState().all);
  const workflow = currentWorkflow();
  const copy = withBlankMarks(workflow, known);
  const content = new Blob([serializeWorkflow(copy)], { type: 'application/json' });
  download(`${toName(copy.name, 'workflow')}.json`, content);
  if (copy !== workflow) toast('The copy has all your work, but a mark in place of each secret.');
}

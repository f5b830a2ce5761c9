import type { StoredWorkflow } from '../../server/contract.ts';
import { serializeWorkflow, type Workflow } from '../../workflow/document.ts';
import { newId, toName } from '../../workflow/names.ts';
import { backend } from '../backend/backend.ts';
import { applyAndNotify, currentWorkflow } from '../store/document.ts';
import { mergeEdit } from '../store/merge-edit.ts';
import { toast, toastError } from '../ui/notices.ts';
import { download } from '../ui/transfer.ts';
import { flush, inTurn } from './autosave.ts';
import { type Draft, dropDraft, keepDraft } from './drafts.ts';
import { navigate } from './navigation.ts';
import { refreshOffer, saveAsNewFile, saveUnstored, takeFromDisk, takeMerged } from './reconcile.ts';
import { currentSession, updateSession } from './session.ts';

/** Carries out the user's answer, then saves whatever that has made savable. */
function settle(choice: () => unknown): Promise<void> {
  return inTurn(async () => {
    await choice();
    await flush();
    await refreshOffer();
  }).catch(toastError);
}

const separateIdentity = ({ name }: Workflow): Pick<Workflow, 'id' | 'name'> => ({
  id: newId('workflow'),
  name: `${name}-mine`,
});

/** Replaces only the version that the user was asked about: a later one is a new conflict. */
export function keepMine({ revision, workflow }: StoredWorkflow): Promise<void> {
  return settle(() => updateSession({ revision, saved: workflow, trouble: undefined }));
}

export const keepTheirs = (theirs: StoredWorkflow): Promise<void> => settle(() => takeFromDisk(theirs));
export const keepMerged = (merged: Workflow, theirs: StoredWorkflow): Promise<void> =>
  settle(() => takeMerged(merged, theirs, 'Merged'));
export const keepBoth = (): Promise<void> => settle(() => saveAsNewFile(separateIdentity(currentWorkflow())));
export const saveIntoProject = (): Promise<void> => settle(saveUnstored);

/** Merges the draft with whatever has changed since. The user's choices are made out of turn, so that saving goes on. */
export function restoreDraft(draft: Draft): Promise<void> {
  const session = currentSession();
  const base = draft.baseRevision === session?.revision ? session.saved : draft.base;
  const titles = { ours: 'Unsaved edits', theirs: 'Current version' };
  return mergeEdit({ base, edited: draft.workflow, titles }, (merged) => {
    if (!applyAndNotify('Restored the unsaved edits', () => merged)) return;
    // The old draft goes only once its edits are in the file, or in this visit's own draft.
    return settle(async () => {
      await flush();
      await dropDraft(draft.id);
    });
  }).catch(toastError);
}

export async function discardDraft(draft: Draft): Promise<void> {
  await settle(() => dropDraft(draft.id));
  const run = (): unknown => settle(() => keepDraft(draft));
  toast('Discarded the unsaved edits', { action: { label: 'Undo', run } });
}

export function saveDraftAsCopy({ id, workflow }: Draft): Promise<void> {
  return settle(async () => {
    const { file } = await backend.workflows.create({
      workflow: { ...workflow, ...separateIdentity(workflow) },
    });
    await dropDraft(id);
    toast(`Saved as ${file}`, { tone: 'success', action: { label: 'Open', run: () => navigate(file) } });
  });
}

export function downloadWorkflow(): void {
  const workflow = currentWorkflow();
  const content = new Blob([serializeWorkflow(workflow)], { type: 'application/json' });
  download(`${toName(workflow.name, 'workflow')}.json`, content);
}

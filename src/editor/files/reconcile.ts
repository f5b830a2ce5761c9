import type { Input, StoredWorkflow } from '../../server/contract.ts';
import type { Workflow } from '../../workflow/document.ts';
import { messageOf } from '../../workflow/errors.ts';
import { variableRenames, withIdentitiesOf } from '../../workflow/identity.ts';
import { isBlank, patched } from '../../workflow/values.ts';
import { BackendError, backend } from '../backend/backend.ts';
import { applyOutsideChange, currentWorkflow, openDocument, replaceDocument, useDocument } from '../store/document.ts';
import { toast } from '../ui/notices.ts';
import { deleteDraft, draftsOf } from './drafts.ts';
import { currentSession, type FileSession, hasUnsavedEdits, reportOf, sameContent, updateSession } from './session.ts';

/** No file has this revision, so a session that has it reads its file again on every check. */
const UNKNOWN_REVISION = '';

const errorKindOf = (error: unknown): BackendError['kind'] | undefined =>
  error instanceof BackendError ? error.kind : undefined;

function outsideChangeMessage({ agentEdit }: StoredWorkflow): string {
  if (agentEdit) return 'An agent edited this workflow.';
  return backend.browser ? 'Another tab changed this workflow.' : 'The file changed on disk.';
}

/** Loads changes from the file and saves edits to it, or records the problem that prevents that. */
export async function reconcile({ maySave }: { maySave: boolean }): Promise<void> {
  const session = currentSession();
  if (!session) return;
  try {
    await loadOutsideChanges(session);
    if (maySave) await saveEdits();
  } catch (error) {
    // The file changed between the check and the save. Load that change now, and leave the save to the next attempt.
    if (errorKindOf(error) === 'conflict') return reconcile({ maySave: false });
    updateSession({ saveProblem: { kind: 'unsaved', message: saveErrorMessage(error) } });
  }
}

/** Follows a rename of the file, and takes in what has changed in it since the last save. */
async function loadOutsideChanges(session: FileSession): Promise<void> {
  const { root, revision, lastMove, movedTo } = await backend.workflows.revision({
    file: session.file,
    since: session.lastMove,
  });
  if (root !== session.root) throw new Error(`Runsheet now serves another project. Start it in ${session.root}.`);
  const file = movedTo ?? session.file;
  updateSession({ lastMove, file });
  if (movedTo) toast(`This workflow is now ${movedTo}`);

  if (movedTo || hasChangeToLoad(session, revision)) return syncWithDisk({ ...session, file });
  clearSaveProblem(session);
}

function hasChangeToLoad(session: FileSession, revisionOnDisk: string | undefined): boolean {
  // A file that is not savable is an original from outside the workflows folder. Edits to it go into a copy, so a
  // change to the original does not concern them.
  const isEditedOriginal = !session.savable && hasUnsavedEdits();
  return revisionOnDisk !== session.revision && !isEditedOriginal;
}

/** With nothing to load, an earlier problem with the file is over. A failed save is reported until one works. */
function clearSaveProblem({ saveProblem }: FileSession): void {
  const isRetryingSave = saveProblem?.kind === 'unsaved' && hasUnsavedEdits();
  if (!isRetryingSave) updateSession({ saveProblem: undefined });
}

/** Saves any unsaved edits, unless a problem waits for the user's choice. */
async function saveEdits(): Promise<void> {
  const session = currentSession();
  if (!session || !hasUnsavedEdits()) return;
  const needsUser = session.saveProblem !== undefined && session.saveProblem.kind !== 'unsaved';
  if (needsUser) return;
  if (session.savable) await save(session);
  else await saveToCopy(session);
}

function saveErrorMessage(error: unknown): string {
  // A restarted server has a new token, so it refuses this tab's requests.
  const isTokenRefused = errorKindOf(error) === 'refused';
  if (!isTokenRefused) return messageOf(error);
  return 'Runsheet was restarted. Open the URL that it printed in a new tab, and this tab reconnects.';
}

export function saveRequest({ file, revision, saved }: FileSession): Input<'POST workflows/save'> {
  const workflow = currentWorkflow();
  // The file is renamed along with the workflow, unless the new name is blank.
  const rename = workflow.name !== saved.name && !isBlank(workflow.name);
  return { file, workflow, baseRevision: revision, rename, renamedVariables: variableRenames(saved, workflow) };
}

async function save(session: FileSession): Promise<void> {
  const saved = currentWorkflow();
  // If the reply is lost, the file may hold this version anyway. It must not then be taken for a change from outside.
  updateSession({ unconfirmedSave: saved });
  const { file, revision } = await backend.workflows.save(saveRequest(session));
  updateSession({ file, revision, saved, saveProblem: undefined });
}

/** Saves an original, which is a file outside the workflows folder, to its copy. Each original has at most one copy. */
export async function saveToCopy(session: FileSession): Promise<void> {
  // The edits must be saved even if the original is gone or cannot be read.
  const original = await backend.workflows.open({ file: session.file }).catch(() => undefined);
  if (!original?.copy) return saveAsNewFile({ copyOf: session.file });
  // The original has a copy already. Continue in that file, and compare it with the edits like a change on disk.
  const inCopy = { file: original.copy, savable: true, revision: UNKNOWN_REVISION };
  updateSession(inCopy);
  await syncWithDisk({ ...session, ...inCopy });
}

interface NewFileOptions {
  /** Replaces the workflow's id and name. */
  identity?: Pick<Workflow, 'id' | 'name'>;
  /** The original's file, if the new file is the copy of one. */
  copyOf?: string;
}

/** Saves the workflow as a new file, and continues editing there with the same undo history. */
export async function saveAsNewFile({ identity, copyOf }: NewFileOptions = {}): Promise<void> {
  const sent = currentWorkflow();
  const reply = await backend.workflows.create({ workflow: { ...sent, ...identity }, copyOf });
  const { file, revision, workflow: created } = reply;
  /** Gives a version the new file's id and name, so that Undo does not bring the old ones back. */
  function relabel(version: Workflow): Workflow {
    const name = version.name === sent.name ? created.name : version.name;
    return patched(version, { id: created.id, name, copiedFrom: created.copiedFrom });
  }
  const saved = relabel(sent);
  useDocument.setState(({ workflow, past, future }) => ({
    // If nothing was edited during the request, use the `saved` object itself, so that the workflow counts as saved.
    workflow: workflow === sent ? saved : relabel(workflow),
    cause: 'edit',
    past: past.map(relabel),
    future: future.map(relabel),
  }));
  updateSession({ file, revision, saved, savable: true, saveProblem: undefined });
  toast(`Saved as ${file}`, { tone: 'success' });
}

/**
 * Reads the changed file. If an agent renamed variables in it, each is linked to its old name. Undoing the agent's edit
 * then counts as a rename too, so that scenarios and calling workflows get the old names back.
 */
async function openNewVersion({ file, revision, saved }: FileSession): Promise<StoredWorkflow> {
  const stored = await backend.workflows.open({ file });
  const { agentEdit, workflow } = stored;
  // The agent's renames apply only if it edited the very revision that this tab has.
  const renames = agentEdit?.baseRevision === revision ? agentEdit.renamedVariables : [];
  return { ...stored, workflow: withIdentitiesOf(saved, workflow, renames) };
}

/** Reads a file that has changed, and adopts it, merges it with the unsaved edits, or records why it cannot. */
async function syncWithDisk(session: FileSession): Promise<void> {
  let theirs: StoredWorkflow;
  try {
    theirs = await openNewVersion(session);
  } catch (error) {
    if (errorKindOf(error) === 'notFound') return updateSession({ saveProblem: { kind: 'gone' } });
    if (errorKindOf(error) !== 'invalid') throw error;
    return updateSession({ saveProblem: { kind: 'unreadable', message: messageOf(error) } });
  }
  // The file may hold a version that came from this tab, which is not a change from outside.
  const ownVersions = [currentWorkflow(), session.saved, session.unconfirmedSave];
  const ownVersion = ownVersions.find((version) => version && sameContent(version, theirs.workflow));
  if (ownVersion) updateSession({ revision: theirs.revision, saved: ownVersion, saveProblem: undefined });
  else if (hasUnsavedEdits()) await mergeUnsavedEdits(session.saved, theirs);
  else if (session.saveProblem?.kind === 'gone') openInPlaceOfDeleted(theirs);
  else applyDiskVersion(theirs, outsideChangeMessage(theirs));
  await refreshDraftOffer();
}

/**
 * Merges the unsaved edits with the file's new version. The user is asked instead if they conflict, or if the file now
 * holds a different workflow.
 */
async function mergeUnsavedEdits(base: Workflow, theirs: StoredWorkflow): Promise<void> {
  const { mergeWorkflows } = await import('../../changes/merge.ts');
  const { workflow, conflicts, notes } = mergeWorkflows({ base, ours: currentWorkflow(), theirs: theirs.workflow });
  const isAnotherWorkflow = theirs.workflow.id !== base.id;
  if (conflicts.length > 0 || isAnotherWorkflow) return updateSession({ saveProblem: { kind: 'changed', theirs } });
  const lines = [`${outsideChangeMessage(theirs)} Your edits are merged with that change.`, ...notes];
  applyMerged(workflow, theirs, lines.join('\n'));
}

export function applyMerged(merged: Workflow, theirs: StoredWorkflow, message: string): void {
  applyOutsideChange(merged, message);
  // Unsaved edits are found by comparing objects. If the merge adds nothing to the file, it counts as saved.
  const saved = sameContent(merged, theirs.workflow) ? currentWorkflow() : theirs.workflow;
  updateSession({ revision: theirs.revision, saved, saveProblem: undefined });
}

/**
 * Opens a new file that has appeared where the open workflow's file was deleted. It clears the undo history, because
 * Undo would otherwise write the deleted workflow over the new one.
 */
function openInPlaceOfDeleted(theirs: StoredWorkflow): void {
  openDocument(theirs.workflow, theirs.file);
  applyDiskVersion(theirs);
  toast(`There is a new ${theirs.file}, which is now open here`);
}

/** Replaces the document with the file's version, as one undo step. Pass `message` if the user did not ask for that. */
export function applyDiskVersion(theirs: StoredWorkflow, message?: string): void {
  const { file, revision, workflow } = theirs;
  if (message) applyOutsideChange(workflow, message);
  else replaceDocument(workflow);
  updateSession({ file, revision, saved: currentWorkflow(), report: reportOf(theirs), saveProblem: undefined });
}

/** Offers to restore the newest draft that another visit left for this file. Drafts that equal the file are deleted. */
export async function refreshDraftOffer(): Promise<void> {
  const session = currentSession();
  if (!session) return;
  const drafts = (await draftsOf(session.root)).filter(({ id, file }) => file === session.file && id !== session.id);
  const needless = drafts.filter(({ workflow }) => sameContent(workflow, session.saved));
  updateSession({ offer: drafts.find((draft) => !needless.includes(draft)) });
  await Promise.all(needless.map(({ id }) => deleteDraft(id)));
}

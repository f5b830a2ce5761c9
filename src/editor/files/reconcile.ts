import type { Input, StoredWorkflow } from '../../server/contract.ts';
import type { Workflow } from '../../workflow/document.ts';
import { stamped } from '../../workflow/edits/flow.ts';
import { messageOf } from '../../workflow/errors.ts';
import { isBlank } from '../../workflow/values.ts';
import { BackendError, backend } from '../backend/backend.ts';
import { currentWorkflow, replaceDocument, useDocument } from '../store/document.ts';
import { announce, toast } from '../ui/notices.ts';
import { draftsOf, dropDraft } from './drafts.ts';
import { currentSession, hasUnsavedEdits, reportOf, type Session, sameContent, updateSession } from './session.ts';

const kindOf = (error: unknown): BackendError['kind'] | undefined =>
  error instanceof BackendError ? error.kind : undefined;

/** Brings editor and file together, or records why that cannot be done without the user. */
export async function reconcile(maySave: boolean): Promise<void> {
  const session = currentSession();
  if (!session) return;
  try {
    const { root, revision } = await backend.workflows.revision({ file: session.file });
    if (root !== session.root) throw new Error(`Runsheet now serves another project. Start it in ${session.root}.`);
    const awaitsCopy = !session.savable && hasUnsavedEdits();
    if (revision !== session.revision && !awaitsCopy) await followDisk(session);
    else if (!hasUnsavedEdits() || session.trouble?.kind !== 'unsaved') updateSession({ trouble: undefined });
    const now = currentSession();
    if (!maySave || !now || !hasUnsavedEdits() || (now.trouble && now.trouble.kind !== 'unsaved')) return;
    await (now.savable ? save(now) : saveAsNewFile());
  } catch (error) {
    if (kindOf(error) === 'conflict') return reconcile(false);
    updateSession({ trouble: { kind: 'unsaved', message: explain(error) } });
  }
}

function explain(error: unknown): string {
  return kindOf(error) === 'refused'
    ? 'Runsheet was restarted. Open the URL that it printed in a new tab, and this tab carries on.'
    : messageOf(error);
}

export function saveRequest({ file, revision, saved }: Session): Input<'POST workflows/save'> {
  const workflow = stamped(currentWorkflow());
  return { file, workflow, baseRevision: revision, rename: workflow.name !== saved.name && !isBlank(workflow.name) };
}

async function save(session: Session): Promise<void> {
  const saved = currentWorkflow();
  updateSession({ unanswered: saved });
  const { file, revision } = await backend.workflows.save(saveRequest(session));
  updateSession({ file, revision, saved, trouble: undefined });
}

/** Carries on in a new file, with the undo history. */
export async function saveAsNewFile(identity: Partial<Pick<Workflow, 'id' | 'name'>> = {}): Promise<void> {
  const sent = currentWorkflow();
  const {
    file,
    revision,
    workflow: created,
  } = await backend.workflows.create({ workflow: stamped({ ...sent, ...identity }) });
  const relabel = (version: Workflow): Workflow =>
    version.name === sent.name ? { ...version, id: created.id, name: created.name } : { ...version, id: created.id };
  const saved = relabel(sent);
  useDocument.setState(({ workflow, past, future }) => ({
    workflow: workflow === sent ? saved : relabel(workflow),
    cause: 'edit',
    past: past.map(relabel),
    future: future.map(relabel),
  }));
  updateSession({ file, revision, saved, savable: true, trouble: undefined });
  toast(`Saved as ${file}`, { tone: 'success' });
}

async function followDisk(session: Session): Promise<void> {
  let theirs: StoredWorkflow;
  try {
    theirs = await backend.workflows.open({ file: session.file });
  } catch (error) {
    if (kindOf(error) === 'notFound') return followRename(session);
    if (kindOf(error) !== 'invalid') throw error;
    return updateSession({ trouble: { kind: 'unreadable', message: messageOf(error) } });
  }
  const known = [currentWorkflow(), session.saved, session.unanswered].find(
    (version) => version && sameContent(version, theirs.workflow),
  );
  if (known) updateSession({ revision: theirs.revision, saved: known, trouble: undefined });
  else if (hasUnsavedEdits()) updateSession({ trouble: { kind: 'changed', theirs } });
  else takeFromDisk(theirs);
  await refreshOffer();
}

async function followRename({ file, saved, savable }: Session): Promise<void> {
  const listed = savable ? await backend.workflows.list() : [];
  const [moved, ...others] = listed.filter(({ older, outline }) => !older && outline?.id === saved.id);
  const theirs = moved && others.length === 0 ? await backend.workflows.open({ file: moved.file }) : undefined;
  if (!theirs || hasUnsavedEdits()) return updateSession({ trouble: { kind: 'gone' } });
  takeFromDisk(theirs);
  if (theirs.file !== file) toast(`This workflow is now ${theirs.file}`);
}

export function takeFromDisk(theirs: StoredWorkflow): void {
  const { file, revision, workflow } = theirs;
  replaceDocument(workflow);
  updateSession({ file, revision, saved: currentWorkflow(), report: reportOf(theirs), trouble: undefined });
  announce('The workflow was updated from its file.');
}

/** Offers the newest draft that holds something the file does not. */
export async function refreshOffer(): Promise<void> {
  const session = currentSession();
  if (!session) return;
  const drafts = (await draftsOf(session.root)).filter(({ id, file }) => file === session.file && id !== session.id);
  const needless = drafts.filter(({ workflow }) => sameContent(workflow, session.saved));
  updateSession({ offer: drafts.find((draft) => !needless.includes(draft)) });
  await Promise.all(needless.map(({ id }) => dropDraft(id)));
}

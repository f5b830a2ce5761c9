// @vitest-environment jsdom
import { describe, expect, it } from 'vitest';
import { BackendError } from '../../../src/editor/backend/backend.ts';
import { draftsOf, stashDraft } from '../../../src/editor/files/drafts.ts';
import { reconcile, refreshDraftOffer } from '../../../src/editor/files/reconcile.ts';
import { currentSession, hasUnsavedEdits, updateSession } from '../../../src/editor/files/session.ts';
import { currentWorkflow, undo } from '../../../src/editor/store/document.ts';
import { change, FILE, ORIGINAL, pathOf, ROOT, toasts, useOpenFile } from './support.ts';

const project = useOpenFile();
const THEIRS = { ...ORIGINAL, description: 'Theirs' };
const editHere = () => change({ description: 'Mine' });
const saveProblem = () => currentSession().saveProblem;

describe('saving', () => {
  it('writes only when there are edits, and it may', async () => {
    await reconcile({ maySave: true });
    editHere();
    await reconcile({ maySave: false });
    expect(project.save).not.toHaveBeenCalled();
    await reconcile({ maySave: true });
    expect([project.description(), hasUnsavedEdits()]).toEqual(['Mine', false]);
  });

  it('moves the file and the address with the name, unless that is blank', async () => {
    change({ name: ' ' });
    await reconcile({ maySave: true });
    expect([...project.files.keys()]).toEqual([FILE]);
    change({ name: 'other' });
    await reconcile({ maySave: true });
    expect([currentSession().file, location.search]).toEqual([pathOf('other'), `?file=${pathOf('other')}`]);
  });

  it('leaves an edit made during a save unsaved', async () => {
    project.save.mockImplementationOnce(async ({ file, workflow }) => {
      change({ description: 'Later' });
      return project.write(file, workflow);
    });
    editHere();
    await reconcile({ maySave: true });
    expect([project.description(), hasUnsavedEdits()]).toEqual(['Mine', true]);
  });

  it.each([
    ['failed', 'The disk is full.'],
    ['refused', 'Runsheet was restarted.'],
  ])('says why a save %s, until one succeeds', async (kind, message) => {
    project.save.mockRejectedValueOnce(new BackendError(kind, 'The disk is full.'));
    editHere();
    await reconcile({ maySave: true });
    await reconcile({ maySave: false });
    expect(saveProblem()).toEqual({ kind: 'unsaved', message: expect.stringContaining(message) });
    await reconcile({ maySave: true });
    expect([project.description(), saveProblem()]).toEqual(['Mine', undefined]);
  });

  it('knows its own save whose reply was lost', async () => {
    project.save.mockImplementationOnce(async ({ file, workflow }) => {
      project.write(file, workflow);
      throw new BackendError('offline', 'No answer.');
    });
    editHere();
    await reconcile({ maySave: true });
    change({ description: 'Later' });
    await reconcile({ maySave: true });
    expect([project.description(), saveProblem()]).toEqual(['Later', undefined]);
  });

  it('never saves into another project on the same port', async () => {
    project.revision.mockResolvedValue({ root: '/other', revision: currentSession().revision });
    editHere();
    await reconcile({ maySave: true });
    expect(saveProblem().message).toContain(`Start it in ${ROOT}`);
    expect(project.save).not.toHaveBeenCalled();
  });

  it('saves a file that may not be written as a copy, which undo does not leave', async () => {
    updateSession({ savable: false });
    editHere();
    project.write(FILE, THEIRS);
    await reconcile({ maySave: true });
    expect([project.description(), project.description(pathOf('copy'))]).toEqual(['Theirs', 'Mine']);
    expect([hasUnsavedEdits(), toasts()]).toEqual([false, [`Saved as ${pathOf('copy')}`]]);
    undo();
    expect(currentWorkflow()).toEqual({ ...ORIGINAL, id: 'copy-id', name: 'copy' });
  });
});

describe('a file that changes outside', () => {
  it('is taken as one undo step', async () => {
    project.write(FILE, THEIRS);
    await reconcile({ maySave: true });
    expect([currentWorkflow(), hasUnsavedEdits()]).toEqual([THEIRS, false]);
    undo();
    expect(currentWorkflow()).toBe(ORIGINAL);
  });

  it.each(['before', 'during'])('%s a save is a conflict, in which both versions stay', async (when) => {
    const { revision } = currentSession();
    project.write(FILE, THEIRS);
    if (when === 'during') project.revision.mockResolvedValueOnce({ root: ROOT, revision });
    editHere();
    await reconcile({ maySave: true });
    expect(saveProblem()).toMatchObject({ kind: 'changed', theirs: { workflow: THEIRS } });
    expect([project.description(), currentWorkflow().description]).toEqual(['Theirs', 'Mine']);
  });

  it('is merged with unsaved edits to something else, and that is saved', async () => {
    project.write(FILE, THEIRS);
    change({ version: '2' });
    await reconcile({ maySave: true });
    expect([saveProblem(), hasUnsavedEdits(), project.description()]).toEqual([undefined, false, 'Theirs']);
    expect(project.save.mock.calls.at(-1)[0].workflow).toMatchObject({ description: 'Theirs', version: '2' });
  });

  it('is no conflict if only its time has changed', async () => {
    project.write(FILE, { ...ORIGINAL, updatedAt: '2026-02-02T00:00:00.000Z' });
    editHere();
    await reconcile({ maySave: true });
    expect([project.description(), saveProblem()]).toEqual(['Mine', undefined]);
  });

  it('is not overwritten while it cannot be read', async () => {
    project.write(FILE, THEIRS);
    project.open.mockRejectedValueOnce(new BackendError('invalid', 'It has conflict markers.'));
    editHere();
    await reconcile({ maySave: true });
    expect(saveProblem()).toEqual({ kind: 'unreadable', message: 'It has conflict markers.' });
    expect(project.save).not.toHaveBeenCalled();
  });

  it('is followed to its new name', async () => {
    project.move(FILE, pathOf('moved'));
    await reconcile({ maySave: true });
    expect([currentSession().file, toasts()]).toEqual([pathOf('moved'), [`This workflow is now ${pathOf('moved')}`]]);
  });

  it('cannot be overwritten by Undo, if it has taken the place of a deleted one', async () => {
    project.files.delete(FILE);
    await reconcile({ maySave: true });
    project.write(FILE, THEIRS);
    await reconcile({ maySave: true });
    undo();
    await reconcile({ maySave: true });
    expect([currentWorkflow(), project.description(), saveProblem()]).toEqual([THEIRS, 'Theirs', undefined]);
  });

  it('is followed with the unsaved edits, though a new file has its old name', async () => {
    editHere();
    project.move(FILE, pathOf('moved'));
    project.write(FILE, THEIRS);
    await reconcile({ maySave: true });
    expect([project.description(), project.description(pathOf('moved'))]).toEqual(['Theirs', 'Mine']);
  });

  it.each([
    ['deleted', [], false],
    ['deleted, though another file has the same id and content', ['one'], false],
    ['deleted while there are edits', ['one'], true],
  ])('is gone when %s', async (_how, names, isEdited) => {
    project.files.delete(FILE);
    for (const name of names) project.write(pathOf(name), ORIGINAL);
    if (isEdited) editHere();
    await reconcile({ maySave: true });
    expect(currentSession()).toMatchObject({ file: FILE, saveProblem: { kind: 'gone' } });
    expect(project.save).not.toHaveBeenCalled();
  });
});

it("offers another visit's newest draft of this file, and drops one that the file already holds", async () => {
  const drafts = [{ id: 'old' }, { id: 'new' }, { id: 'same', workflow: ORIGINAL }, { id: 'visit' }];
  for (const [at, draft] of [...drafts, { id: 'elsewhere', file: pathOf('other') }].entries()) {
    stashDraft({ root: ROOT, file: FILE, workflow: THEIRS, at, ...draft });
  }
  await refreshDraftOffer();
  expect(currentSession().offer.id).toBe('new');
  expect((await draftsOf(ROOT)).map(({ id }) => id)).toEqual(['elsewhere', 'visit', 'new', 'old']);
});

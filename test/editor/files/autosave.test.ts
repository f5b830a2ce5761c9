// @vitest-environment jsdom
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { BackendError } from '../../../src/editor/backend/backend.ts';
import { saveNow, startAutosave } from '../../../src/editor/files/autosave.ts';
import { draftsOf } from '../../../src/editor/files/drafts.ts';
import { currentWorkflow } from '../../../src/editor/store/document.ts';
import { change, FILE, ORIGINAL, pathOf, ROOT, toasts, useOpenFile } from './support.ts';

const project = useOpenFile();
let stop: () => void;
beforeEach(() => {
  stop = startAutosave();
});
afterEach(() => stop());

const wait = (ms) => vi.advanceTimersByTimeAsync(ms);
const type = (description) => change({ description });
const drafts = async () => (await draftsOf(ROOT)).map(({ workflow }) => workflow.description);
const failNextSave = () => project.save.mockRejectedValueOnce(new BackendError('offline', 'No answer.'));
const fillStorage = () =>
  vi.spyOn(Storage.prototype, 'setItem').mockImplementation(() => {
    throw new Error('Quota exceeded');
  });

it('saves once, after a pause in the edits', async () => {
  for (const text of ['a', 'ab']) {
    type(text);
    await wait(399);
  }
  expect(project.save).not.toHaveBeenCalled();
  await wait(1);
  expect(project.description()).toBe('ab');
  await wait(60_000);
  expect(project.save).toHaveBeenCalledOnce();
});

it('saves within five seconds when the edits never pause', async () => {
  for (let count = 1; count <= 20; count++) {
    type(`Edit ${count}`);
    await wait(250);
  }
  expect(project.description()).toBe('Edit 20');
});

it('lets saves take turns, so that two at once do not conflict', async () => {
  type('Mine');
  expect(await Promise.all([saveNow(), saveNow()])).toEqual([true, true]);
  expect(project.save).toHaveBeenCalledOnce();
});

it('keeps a draft while saving fails, tries again, and then drops it', async () => {
  failNextSave();
  type('Mine');
  expect([await saveNow(), await drafts()]).toEqual([false, ['Mine']]);
  await wait(2000);
  expect([project.description(), await drafts()]).toEqual(['Mine', []]);
});

it('keeps a draft in a conflict, and leaves the next move to the user', async () => {
  project.write(FILE, { ...ORIGINAL, description: 'Theirs' });
  type('Mine');
  await wait(1000);
  await vi.dynamicImportSettled();
  await wait(60_000);
  expect([project.description(), await drafts()]).toEqual(['Theirs', ['Mine']]);
  expect(project.revision).toHaveBeenCalledOnce();
});

it('says so when not even a draft can be kept', async () => {
  failNextSave();
  fillStorage();
  type('Mine');
  await saveNow();
  expect(toasts()).toEqual([expect.stringContaining('no room for your unsaved edits')]);
});

it.each([
  [FILE, 'Theirs'],
  [undefined, 'Theirs'],
  [pathOf('other'), ORIGINAL.description],
])('on news of %s, shows "%s"', async (subject, description) => {
  project.write(FILE, { ...ORIGINAL, description: 'Theirs' });
  project.announce(subject);
  await wait(0);
  expect(currentWorkflow().description).toBe(description);
});

it('does not let news of its own save cut a pause short', async () => {
  type('Mine');
  project.announce(FILE);
  await wait(0);
  expect(project.save).not.toHaveBeenCalled();
});

it('saves at once when the tab is hidden, or another tab has a new token', async () => {
  failNextSave();
  type('Mine');
  document.dispatchEvent(new Event('visibilitychange'));
  await wait(0);
  expect(project.save).toHaveBeenCalledOnce();
  dispatchEvent(new Event('storage'));
  await wait(0);
  expect(project.description()).toBe('Mine');
});

describe('a page that closes', () => {
  const mayLeave = () => dispatchEvent(new Event('beforeunload', { cancelable: true }));

  it('keeps a draft, and sends a save that outlives it', async () => {
    type('Mine');
    dispatchEvent(new Event('pagehide'));
    expect(project.save).toHaveBeenCalledWith(expect.objectContaining({ file: FILE }), { keepalive: true });
    expect([project.description(), await drafts()]).toEqual(['Mine', ['Mine']]);
  });

  it('is held back only if its edits would be lost', () => {
    type('Mine');
    expect(mayLeave()).toBe(true);
    fillStorage();
    expect(mayLeave()).toBe(false);
  });
});

it('does nothing once it is stopped', async () => {
  type('Before');
  stop();
  type('After');
  project.announce(FILE);
  dispatchEvent(new Event('pagehide'));
  await wait(60_000);
  expect(project.save).not.toHaveBeenCalled();
});

import { afterEach, beforeEach, vi } from 'vitest';
import { BackendError, setBackend } from '../../../src/editor/backend/backend.ts';
import { reportOf, useSession } from '../../../src/editor/files/session.ts';
import { applyEdit, openDocument } from '../../../src/editor/store/document.ts';
import { useNotices } from '../../../src/editor/ui/notices.ts';
import { fileLocationOf, withMove } from '../../../src/storage/moves.ts';
import { workflowOf } from '../../support/workflows.ts';

export const ROOT = '/project';
export const pathOf = (name) => `.runsheet/workflows/${name}.json`;
export const FILE = pathOf('sample');
export const ORIGINAL = workflowOf('start>end');

export const change = (fields) => applyEdit((workflow) => ({ ...workflow, ...fields }));
export const toasts = () => useNotices.getState().toasts.map(({ message }) => message);

/** A backend whose files are a map. Its methods are spies, so that a test can make one fail. */
function projectInMemory() {
  const files = new Map();
  const listeners = new Set();
  let moves = [];
  let revisions = 0;
  function write(file, workflow) {
    const read = { savable: true, migrated: false, repairs: [], shellHooks: [] };
    files.set(file, { ...read, file, workflow: structuredClone(workflow), revision: `r${++revisions}` });
    return files.get(file);
  }
  const workflows = {
    revision: vi.fn(async ({ file, since }) => ({
      root: ROOT,
      revision: files.get(file)?.revision,
      ...fileLocationOf(moves, file, since),
    })),
    create: vi.fn(async ({ workflow }) => write(pathOf('copy'), { ...workflow, id: 'copy-id', name: 'copy' })),
    open: vi.fn(async ({ file }) => {
      if (!files.has(file)) throw new BackendError('notFound', 'It is gone.');
      return structuredClone(files.get(file));
    }),
    save: vi.fn(async ({ file, workflow, baseRevision, rename }) => {
      if (files.get(file)?.revision !== baseRevision) throw new BackendError('conflict', 'It has changed.');
      files.delete(file);
      return write(rename ? pathOf(workflow.name) : file, workflow);
    }),
  };
  function onChange(_topic, listener) {
    listeners.add(listener);
    return () => listeners.delete(listener);
  }
  setBackend({ workflows, onChange });
  return {
    ...workflows,
    files,
    write,
    move(from, to) {
      write(to, files.get(from).workflow);
      files.delete(from);
      moves = withMove(moves, from, to);
    },
    description: (file = FILE) => files.get(file).workflow.description,
    announce(subject) {
      for (const listener of listeners) listener(subject);
    },
  };
}

/** jsdom has no IndexedDB. With one that fails to open, drafts go to local storage. */
function failToOpen() {
  const request = { error: new Error('No room') };
  queueMicrotask(() => request.onerror());
  return request;
}

/** For each test: `FILE` is open and saved, and time stands still. */
export function useOpenFile() {
  const project = {};
  beforeEach(() => {
    vi.useFakeTimers();
    vi.stubGlobal('indexedDB', { open: failToOpen });
    localStorage.clear();
    useNotices.setState({ toasts: [] });
    Object.assign(project, projectInMemory());
    const stored = project.write(FILE, ORIGINAL);
    const { file, revision, savable } = stored;
    openDocument(ORIGINAL, file);
    const session = {
      id: 'visit',
      root: ROOT,
      file,
      revision,
      savable,
      lastMove: '0',
      saved: ORIGINAL,
      report: reportOf(stored),
    };
    useSession.setState({ session });
  });
  afterEach(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
  });
  return project;
}

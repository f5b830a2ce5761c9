import { createStore, del, set, type UseStore, values } from 'idb-keyval';
import { create } from 'zustand';
import { SCHEMA_VERSION, type Workflow } from '../../workflow/document.ts';

/** Edits that did not reach their file. Each visit has its own, so that tabs never replace each other's. */
export interface StoredDraft {
  id: string;
  /** The project's folder. Different projects may use the same port, and so share the browser's storage. */
  root: string;
  file: string;
  baseRevision: string;
  /** The workflow that the edits were made to. Missing in drafts from Runsheet 0.1, or if there was no room for it. */
  base?: Workflow;
  workflow: Workflow;
  at: number;
}

const STASH_PREFIX = 'runsheet.draft.';

/** Counts this tab's changes to the drafts, so that lists of them can refresh. */
export const useDraftChanges = create<number>(() => 0);
const notifyChange = (): void => useDraftChanges.setState((changes) => changes + 1);

let store: UseStore | undefined;
function database(): UseStore {
  store ??= createStore('runsheet', 'drafts');
  return store;
}

/** Stores a draft in IndexedDB or, if that fails, in local storage. Returns false if neither takes it. */
export async function storeDraft(draft: StoredDraft): Promise<boolean> {
  try {
    await set(draft.id, draft, database());
    return true;
  } catch {
    return stashDraft(draft);
  } finally {
    notifyChange();
  }
}

/**
 * Stores a draft in local storage, which is synchronous, since a closing page cannot wait for IndexedDB. It holds only
 * a few megabytes. Returns false if the draft does not fit.
 */
export function stashDraft(draft: StoredDraft): boolean {
  try {
    localStorage.setItem(STASH_PREFIX + draft.id, JSON.stringify(draft));
    return true;
  } catch {
    if (draft.base === undefined) return false;
    // Without its base, the draft needs half the room.
    return stashDraft({ ...draft, base: undefined });
  }
}

/** Returns the result of `use`, or undefined if it throws, as it does in a browser that blocks that kind of storage. */
async function ifAllowed<Result>(use: () => Result | Promise<Result>): Promise<Result | undefined> {
  try {
    return await use();
  } catch {
    return undefined;
  }
}

export async function deleteDraft(id: string): Promise<void> {
  await ifAllowed(() => localStorage.removeItem(STASH_PREFIX + id));
  await ifAllowed(() => del(id, database()));
  notifyChange();
}

function stashedDrafts(): StoredDraft[] {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(STASH_PREFIX));
  return keys.flatMap((key): StoredDraft[] => {
    const json = localStorage.getItem(key);
    // Another tab may have removed it since the keys were listed.
    return json ? [JSON.parse(json)] : [];
  });
}

/** A draft in an earlier format is migrated like a file. */
async function inCurrentFormat(draft: StoredDraft): Promise<StoredDraft> {
  if (draft.workflow.schemaVersion === SCHEMA_VERSION) return draft;
  const { readWorkflow } = await import('../../import/index.ts');
  const read = (workflow: Workflow): Workflow => readWorkflow(JSON.stringify(workflow)).workflow;
  return { ...draft, workflow: read(draft.workflow), base: draft.base && read(draft.base) };
}

/** The project's drafts, newest first. */
export async function draftsOf(root: string): Promise<StoredDraft[]> {
  const kept = (await ifAllowed(() => values<StoredDraft>(database()))) ?? [];
  const stashed = (await ifAllowed(stashedDrafts)) ?? [];
  const oldestFirst = [...kept, ...stashed].filter((draft) => draft.root === root).sort((a, b) => a.at - b.at);
  // A draft can be in both kinds of storage. The newer copy replaces the older.
  const latestById = new Map(oldestFirst.map((draft) => [draft.id, draft]));
  const latest = [...latestById.values()].sort((a, b) => b.at - a.at);
  // One draft that cannot be read must not keep the project from opening.
  return Promise.all(latest.map((draft) => inCurrentFormat(draft).catch(() => draft)));
}

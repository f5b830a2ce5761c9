import type { ReadResult } from '../../../import/index.ts';
import { shellHooksOf } from '../../../import/shell-hooks.ts';
import type { StoredWorkflow, Topic, WorkflowSummary } from '../../../server/contract.ts';
import { fileLocationOf } from '../../../storage/moves.ts';
import { addTo, deleteIn, duplicateIn, renameIn, restoreIn, saveIn } from '../../../storage/workflows.ts';
import { SCHEMA_VERSION, type Workflow } from '../../../workflow/document.ts';
import { messageOf, UserError } from '../../../workflow/errors.ts';
import { type Backend, BackendError, type PastedToolLists } from '../backend.ts';
import { openDatabase } from './database.ts';
import { BrowserStorage, fileOf, type IndexEntry } from './storage.ts';

const PROJECT = { root: 'This browser', name: 'This browser' };
const TOOL_LISTS = 'tool-lists';

function rethrowAsBackendError(error: unknown): never {
  throw error instanceof UserError ? new BackendError(error.kind, error.message) : error;
}

let hasAskedToKeepStorage = false;

/** Otherwise a browser may clear the storage when space is short. Firefox asks the user, so wait for the first save. */
function askToKeepStorage(): void {
  if (hasAskedToKeepStorage) return;
  hasAskedToKeepStorage = true;
  // Over plain HTTP there is no `navigator.storage`. A refusal changes nothing that the page has promised.
  navigator.storage?.persist().catch(() => undefined);
}

/** This page wrote the text, so the reader is loaded only if the format has changed since. */
async function readStored(text: string): Promise<ReadResult> {
  const workflow: Workflow = JSON.parse(text);
  if (workflow.schemaVersion !== SCHEMA_VERSION) return (await import('../../../import/index.ts')).readWorkflow(text);
  return { workflow, repairs: [], migrated: false, shellHooks: shellHooksOf(workflow) };
}

async function summarize(entry: IndexEntry, text: string, texts: Map<string, string>): Promise<WorkflowSummary> {
  const { quickOutline } = await import('./listing.ts');
  const summary = {
    file: fileOf(entry),
    name: entry.name.trim() || entry.stem,
    older: false,
    modified: entry.modified,
  };
  try {
    return { ...summary, outline: await quickOutline((await readStored(text)).workflow, texts) };
  } catch (error) {
    return { ...summary, failure: messageOf(error) };
  }
}

/** The backend of the static build: no server, and workflows in the browser's own storage. */
export async function browserBackend(): Promise<Backend> {
  const database = await openDatabase();
  const listeners = new Set<{ topic: Topic; listener(): void }>();
  const otherTabs = database.isPersistent ? new BroadcastChannel('runsheet') : undefined;
  otherTabs?.addEventListener('message', ({ data }) => notifyListeners(data));

  function notifyListeners(topics: Topic[]): void {
    for (const { topic, listener } of [...listeners]) if (topics.includes(topic)) listener();
  }

  function notifyAllTabs(...topics: Topic[]): void {
    otherTabs?.postMessage(topics);
    notifyListeners(topics);
  }

  function read<Result>(
    work: (storage: BrowserStorage) => Result | Promise<Result>,
    mode: IDBTransactionMode = 'readonly',
  ): Promise<Result> {
    return database
      .transact(mode, async (records) => work(await BrowserStorage.in(records)))
      .catch(rethrowAsBackendError);
  }

  async function change<Result>(work: (storage: BrowserStorage) => Result | Promise<Result>): Promise<Result> {
    const result = await read(work, 'readwrite');
    notifyAllTabs('workflows', 'scenarios');
    askToKeepStorage();
    return result;
  }

  const readAll = (): Promise<{ entry: IndexEntry; text: string; scenarios: string }[]> =>
    read((storage) =>
      Promise.all(
        storage.active.map(async (entry) => ({
          entry,
          text: await storage.textOf(entry),
          scenarios: (await storage.scenariosOf(entry)).text,
        })),
      ),
    );

  const readScenarios: Backend['scenarios']['read'] = ({ file }) =>
    read(async (storage) => {
      const entry = storage.entry(file);
      return { path: `${entry.stem}.yml`, ...(await storage.scenariosOf(entry)) };
    });

  async function open({ file }: { file: string }): Promise<StoredWorkflow> {
    const [{ revision }, text] = await read((storage) =>
      Promise.all([storage.entry(file), storage.textOf(storage.entry(file))]),
    );
    return { ...(await readStored(text).catch(rethrowAsBackendError)), file, revision, savable: true };
  }

  const save: Backend['workflows']['save'] = async (request) => {
    const { text } = await readScenarios(request).catch(() => ({ text: '' }));
    // Modules cannot be loaded inside a transaction. If this fails, the scenario reports the old name when it is run.
    const renames = text ? await import('./scenarios.ts').catch(() => undefined) : undefined;
    return change(async (storage) => {
      const entry = storage.find(request.file);
      const renamed = entry && (await renames?.renamedScenarios(storage, entry, request).catch(() => undefined));
      const version = await saveIn(storage, request);
      if (entry && renamed) storage.setScenarios(entry, renamed);
      return version;
    });
  };

  const saveScenarios: Backend['scenarios']['save'] = async ({ file, text, baseRevision }) => {
    const { assertNoNewSecrets } = await import('./scenarios.ts');
    return change(async (storage) => {
      const entry = storage.entry(file);
      const saved = await storage.scenariosOf(entry);
      if (saved.revision !== baseRevision) {
        throw new UserError('conflict', 'Another tab has changed the scenarios, so nothing was saved. Try again.');
      }
      assertNoNewSecrets(text, saved.text, JSON.parse(await storage.textOf(entry)));
      return { path: `${entry.stem}.yml`, ...storage.setScenarios(entry, text) };
    });
  };

  return {
    workflows: {
      project: async () => PROJECT,
      async list() {
        const all = await readAll();
        const texts = new Map(all.map(({ entry, text }) => [entry.stem, text]));
        return Promise.all(all.map(({ entry, text }) => summarize(entry, text, texts)));
      },
      open,
      revision: ({ file, since }) =>
        read(async (storage) => ({
          root: PROJECT.root,
          revision: storage.revisionOf(file),
          ...fileLocationOf(await storage.moves(), file, since),
        })),
      save,
      create: ({ workflow }) => change((storage) => addTo(storage, workflow)),
      async import(request) {
        const read = await import('./import.ts')
          .then(({ readImported }) => readImported(database, request))
          .catch(rethrowAsBackendError);
        return { ...read, ...(await change((storage) => addTo(storage, read.workflow))) };
      },
      rename: ({ file, name }) => change((storage) => renameIn(storage, file, name)),
      duplicate: ({ file }) => change((storage) => duplicateIn(storage, file)),
      delete: ({ file }) => change((storage) => deleteIn(storage, file)),
      trash: () =>
        read(({ trashed }) =>
          trashed.map((entry) => ({
            file: fileOf(entry),
            trashId: entry.key,
            name: entry.name,
            at: entry.deleted ?? 0,
            replaced: false,
          })),
        ),
      restore: (deleted) => change(async (storage) => ({ file: await restoreIn(storage, deleted) })),
    },
    scenarios: {
      read: readScenarios,
      save: saveScenarios,
    },
    templates: {
      list: async () => (await import('./listing.ts')).templateSummaries(),
      async use({ id }) {
        const { addTemplate } = await import('./calls.ts');
        return change((storage) => addTemplate(storage, id));
      },
    },
    policyRules: async () => (await import('../../../policy/built-in.ts')).builtInRules(),
    onChange(topic, listener) {
      const entry = { topic, listener };
      listeners.add(entry);
      return () => listeners.delete(entry);
    },
    browser: {
      isPersistent: database.isPersistent,
      async emptyTrash() {
        await change((storage) => storage.emptyTrash());
        await (await import('./attachments.ts')).deleteUnusedFiles(database);
      },
      keepFile: async (workflowName, file) => (await import('./attachments.ts')).keepFile(database, workflowName, file),
      attachedFiles: async (attachments) => (await import('./attachments.ts')).readFiles(database, attachments),
      projectFiles: async () =>
        (await readAll()).map(({ entry, text, scenarios }) => ({
          workflow: { path: `.runsheet/workflows/${fileOf(entry)}`, content: text },
          scenarios: scenarios ? { path: `.runsheet/tests/${entry.stem}.yml`, content: scenarios } : undefined,
        })),
      toolLists: () =>
        database.transact('readonly', async ({ get }) => (await get<PastedToolLists>(TOOL_LISTS)) ?? new Map()),
      async setToolList(server, list) {
        await database.transact('readwrite', async ({ get, set }) => {
          const lists = new Map(await get<PastedToolLists>(TOOL_LISTS));
          if (list) lists.set(server, list);
          else lists.delete(server);
          set(TOOL_LISTS, lists);
        });
        notifyAllTabs('servers');
      },
    },
  };
}

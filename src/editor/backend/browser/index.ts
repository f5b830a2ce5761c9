import type { ReadResult } from '../../../import/index.ts';
import { shellHooksOf } from '../../../import/shell-hooks.ts';
import type { StoredWorkflow, Topic, WorkflowSummary } from '../../../server/contract.ts';
import { asNew, duplicateOf } from '../../../storage/names.ts';
import { SCHEMA_VERSION, type Workflow } from '../../../workflow/document.ts';
import { messageOf, UserError } from '../../../workflow/errors.ts';
import { type Backend, BackendError, type PastedLists } from '../backend.ts';
import { openDatabase } from './database.ts';
import { type Entry, fileOf, Shelf } from './shelf.ts';

const PROJECT = { root: 'This browser', name: 'This browser' };
const TOOL_LISTS = 'tool-lists';

function rejectAsBackend(error: unknown): never {
  throw error instanceof UserError ? new BackendError(error.kind, error.message) : error;
}

/** This page wrote the text, so the reader is loaded only if the format has changed since. */
async function readStored(text: string): Promise<ReadResult> {
  const workflow: Workflow = JSON.parse(text);
  if (workflow.schemaVersion !== SCHEMA_VERSION) return (await import('../../../import/index.ts')).readWorkflow(text);
  return { workflow, repairs: [], migrated: false, shellHooks: shellHooksOf(workflow) };
}

async function summarize(entry: Entry, text: string): Promise<WorkflowSummary> {
  const { quickOutline } = await import('./listing.ts');
  const summary = {
    file: fileOf(entry),
    name: entry.name.trim() || entry.stem,
    older: false,
    modified: entry.modified,
  };
  try {
    return { ...summary, outline: quickOutline((await readStored(text)).workflow) };
  } catch (error) {
    return { ...summary, failure: messageOf(error) };
  }
}

/** The backend of the static build: no server, and workflows in the browser's own storage. */
export async function browserBackend(): Promise<Backend> {
  const database = await openDatabase();
  const listeners = new Set<{ topic: Topic; listener(): void }>();
  const otherTabs = database.isLasting ? new BroadcastChannel('runsheet') : undefined;
  otherTabs?.addEventListener('message', ({ data }) => tell(data));

  function tell(topics: Topic[]): void {
    for (const { topic, listener } of [...listeners]) if (topics.includes(topic)) listener();
  }

  function announce(...topics: Topic[]): void {
    otherTabs?.postMessage(topics);
    tell(topics);
  }

  function read<Result>(
    work: (shelf: Shelf) => Result | Promise<Result>,
    mode: IDBTransactionMode = 'readonly',
  ): Promise<Result> {
    return database.transact(mode, async (records) => work(await Shelf.in(records))).catch(rejectAsBackend);
  }

  async function change<Result>(work: (shelf: Shelf) => Result | Promise<Result>): Promise<Result> {
    const result = await read(work, 'readwrite');
    announce('workflows', 'scenarios');
    return result;
  }

  const readAll = (): Promise<{ entry: Entry; text: string; scenarios: string }[]> =>
    read((shelf) =>
      Promise.all(
        shelf.kept.map(async (entry) => ({
          entry,
          text: await shelf.textOf(entry),
          scenarios: (await shelf.scenariosOf(entry)).text,
        })),
      ),
    );

  const readScenarios: Backend['scenarios']['read'] = ({ file }) =>
    read(async (shelf) => {
      const entry = shelf.entry(file);
      return { path: `${entry.stem}.yml`, ...(await shelf.scenariosOf(entry)) };
    });

  async function open({ file }: { file: string }): Promise<StoredWorkflow> {
    const [{ revision }, text] = await read((shelf) =>
      Promise.all([shelf.entry(file), shelf.textOf(shelf.entry(file))]),
    );
    return { ...(await readStored(text).catch(rejectAsBackend)), file, revision, savable: true };
  }

  const save: Backend['workflows']['save'] = async (request) => {
    const { text } = await readScenarios(request).catch(() => ({ text: '' }));
    // Nothing can be loaded inside a transaction. A scenario that misses a rename says so when it is run.
    const renames = text ? await import('./renames.ts').catch(() => undefined) : undefined;
    return change(async (shelf) => {
      const entry = shelf.find(request.file);
      const renamed = entry && (await renames?.renamedScenarios(shelf, entry, request.workflow).catch(() => undefined));
      const version = shelf.save(request);
      if (entry && renamed) shelf.setScenarios(entry, renamed);
      return version;
    });
  };

  return {
    workflows: {
      project: async () => PROJECT,
      list: async () => Promise.all((await readAll()).map(({ entry, text }) => summarize(entry, text))),
      open,
      revision: ({ file }) => read((shelf) => ({ root: PROJECT.root, revision: shelf.find(file)?.revision })),
      save,
      create: ({ workflow }) => change((shelf) => shelf.add(workflow)),
      async import(request) {
        const read = await import('./import.ts')
          .then(({ readImported }) => readImported(request))
          .catch(rejectAsBackend);
        return { ...read, ...(await change((shelf) => shelf.add(read.workflow))) };
      },
      async rename({ file, name }) {
        if (!name.trim()) throw new BackendError('invalid', 'A workflow needs a name. Type one.');
        const { workflow, revision } = await open({ file });
        return save({ file, workflow: { ...workflow, name: name.trim() }, baseRevision: revision, rename: true });
      },
      async duplicate({ file }) {
        const [{ workflow }, scenarios] = await Promise.all([open({ file }), readScenarios({ file })]);
        return change((shelf) => shelf.add(duplicateOf(workflow), scenarios.text));
      },
      delete: ({ file }) =>
        change((shelf) => {
          const entry = shelf.entry(file);
          shelf.moveToTrash(entry);
          return { file, trashId: entry.key };
        }),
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
      restore: ({ file, trashId }) =>
        change(async (shelf) => {
          const entry = shelf.trashed.find(({ key }) => key === trashId);
          if (!entry) throw new UserError('notFound', `${file} is no longer in the trash.`);
          return { file: shelf.add(JSON.parse(await shelf.textOf(entry)), undefined, entry.key).file };
        }),
    },
    scenarios: {
      read: readScenarios,
      save: ({ file, text, baseRevision }) =>
        change(async (shelf) => {
          const entry = shelf.entry(file);
          if ((await shelf.scenariosOf(entry)).revision !== baseRevision)
            throw new UserError('conflict', 'Another tab has changed the scenarios, so nothing was saved. Try again.');
          return { path: `${entry.stem}.yml`, ...shelf.setScenarios(entry, text) };
        }),
    },
    templates: {
      list: async () => (await import('./listing.ts')).templateSummaries(),
      async use({ id }) {
        const template = (await import('./listing.ts')).findTemplate(id);
        return change((shelf) => shelf.add(asNew(template.workflow), template.scenarios));
      },
    },
    policyRules: async () => (await import('../../../policy/built-in.ts')).builtInRules(),
    onChange(topic, listener) {
      const entry = { topic, listener };
      listeners.add(entry);
      return () => listeners.delete(entry);
    },
    browser: {
      isLasting: database.isLasting,
      emptyTrash: () => change((shelf) => shelf.emptyTrash()),
      projectFiles: async () =>
        (await readAll()).flatMap(({ entry, text, scenarios }) => [
          { path: `.runsheet/workflows/${fileOf(entry)}`, content: text },
          ...(scenarios ? [{ path: `.runsheet/tests/${entry.stem}.yml`, content: scenarios }] : []),
        ]),
      toolLists: () =>
        database.transact('readonly', async ({ get }) => (await get<PastedLists>(TOOL_LISTS)) ?? new Map()),
      async setToolList(server, list) {
        await database.transact('readwrite', async ({ get, set }) => {
          const lists = new Map(await get<PastedLists>(TOOL_LISTS));
          if (list) lists.set(server, list);
          else lists.delete(server);
          set(TOOL_LISTS, lists);
        });
        announce('servers');
      },
    },
  };
}

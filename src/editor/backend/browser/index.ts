import type { Backend, BrowserStore, ListedTools, PastedToolLists } from '../backend.ts';
import { openDatabase } from './database.ts';
import { BrowserProject } from './project.ts';
import { projectFilesOf, readScenarios, saveScenarios, workflowRoutes } from './workflows.ts';

const TOOL_LISTS = 'tool-lists';

function readToolLists({ database }: BrowserProject): Promise<PastedToolLists> {
  return database.transact('readonly', async ({ get }) => (await get<PastedToolLists>(TOOL_LISTS)) ?? new Map());
}

async function setToolList(project: BrowserProject, server: string, list: ListedTools | undefined): Promise<void> {
  await project.database.transact('readwrite', async ({ get, set }) => {
    const lists = new Map(await get<PastedToolLists>(TOOL_LISTS));
    if (list) lists.set(server, list);
    else lists.delete(server);
    set(TOOL_LISTS, lists);
  });
  project.notifyAllTabs('servers');
}

function browserStore(project: BrowserProject): BrowserStore {
  const { database } = project;
  return {
    isPersistent: database.isPersistent,
    async emptyTrash() {
      await project.change((storage) => storage.emptyTrash());
      const { deleteUnusedFiles } = await import('./attachments.ts');
      await deleteUnusedFiles(database);
    },
    async keepFile(workflowName, file) {
      const { keepFile } = await import('./attachments.ts');
      return keepFile(database, workflowName, file);
    },
    async attachedFiles(attachments) {
      const { readFiles } = await import('./attachments.ts');
      return readFiles(database, attachments);
    },
    projectFiles: () => projectFilesOf(project),
    toolLists: () => readToolLists(project),
    setToolList: (server, list) => setToolList(project, server, list),
  };
}

/** The backend of the static build: no server, and workflows in the browser's own storage. */
export async function browserBackend(): Promise<Backend> {
  const project = new BrowserProject(await openDatabase());
  return {
    workflows: workflowRoutes(project),
    scenarios: {
      read: ({ file }) => readScenarios(project, file),
      save: (request) => saveScenarios(project, request),
    },
    templates: {
      list: async () => (await import('./listing.ts')).templateSummaries(),
      async use({ id }) {
        const { addTemplate } = await import('./calls.ts');
        return project.change((storage) => addTemplate(storage, id));
      },
    },
    policyRules: async () => (await import('../../../policy/built-in.ts')).builtInRules(),
    onChange: (topic, listener) => project.onChange(topic, listener),
    browser: browserStore(project),
  };
}

// The static build's answers to the requests for workflows and their scenarios.
import type { ReadResult } from '../../../import/index.ts';
import { shellHooksOf } from '../../../import/shell-hooks.ts';
import type { FileVersion, Input, Reply, StoredWorkflow, WorkflowSummary } from '../../../server/contract.ts';
import { fileLocationOf } from '../../../storage/moves.ts';
import { addTo, deleteIn, duplicateIn, renameIn, restoreIn, saveIn } from '../../../storage/workflows.ts';
import { SCHEMA_VERSION, type Workflow } from '../../../workflow/document.ts';
import { messageOf, UserError } from '../../../workflow/errors.ts';
import type { Backend, WorkflowFiles } from '../backend.ts';
import { type BrowserProject, rethrowAsBackendError } from './project.ts';
import { fileOf, type IndexEntry } from './storage.ts';

const PROJECT = { root: 'This browser', name: 'This browser' };

/**
 * Parses a stored workflow. This app wrote the text, so it needs no validation or repair. The code that migrates files
 * is loaded only if the text is in another format version.
 */
async function readStored(text: string): Promise<ReadResult> {
  const workflow: Workflow = JSON.parse(text);
  if (workflow.schemaVersion !== SCHEMA_VERSION) {
    const { readWorkflow } = await import('../../../import/index.ts');
    return readWorkflow(text);
  }
  return { workflow, repairs: [], migrated: false, shellHooks: shellHooksOf(workflow) };
}

async function summarize(entry: IndexEntry, text: string, textsByStem: Map<string, string>): Promise<WorkflowSummary> {
  const { outlineForList } = await import('./listing.ts');
  const summary = {
    file: fileOf(entry),
    name: entry.name.trim() || entry.stem,
    // Only a project on disk can have files in the older product's folder.
    older: false,
    modified: entry.modified,
  };
  try {
    const { workflow } = await readStored(text);
    return { ...summary, outline: await outlineForList(workflow, textsByStem) };
  } catch (error) {
    return { ...summary, failure: messageOf(error) };
  }
}

function readAll(project: BrowserProject): Promise<{ entry: IndexEntry; text: string; scenarios: string }[]> {
  return project.read((storage) =>
    Promise.all(
      storage.active.map(async (entry) => ({
        entry,
        text: await storage.textOf(entry),
        scenarios: (await storage.scenariosOf(entry)).text,
      })),
    ),
  );
}

export async function projectFilesOf(project: BrowserProject): Promise<WorkflowFiles[]> {
  const all = await readAll(project);
  return all.map(({ entry, text, scenarios }) => ({
    workflow: { path: `.runsheet/workflows/${fileOf(entry)}`, content: text },
    scenarios: scenarios ? { path: `.runsheet/tests/${entry.stem}.yml`, content: scenarios } : undefined,
  }));
}

export function readScenarios(project: BrowserProject, file: string): Promise<Reply<'GET scenarios'>> {
  return project.read(async (storage) => {
    const entry = storage.entry(file);
    return { path: `${entry.stem}.yml`, ...(await storage.scenariosOf(entry)) };
  });
}

export async function saveScenarios(
  project: BrowserProject,
  { file, text, baseRevision }: Input<'POST scenarios/save'>,
): Promise<Reply<'POST scenarios/save'>> {
  const { assertNoNewSecrets } = await import('./scenarios.ts');
  return project.change(async (storage) => {
    const entry = storage.entry(file);
    const saved = await storage.scenariosOf(entry);
    if (saved.revision !== baseRevision) {
      throw new UserError('conflict', 'Another tab has changed the scenarios, so nothing was saved. Try again.');
    }
    assertNoNewSecrets(text, saved.text, JSON.parse(await storage.textOf(entry)));
    return { path: `${entry.stem}.yml`, ...storage.setScenarios(entry, text) };
  });
}

async function listWorkflows(project: BrowserProject): Promise<WorkflowSummary[]> {
  const all = await readAll(project);
  const textsByStem = new Map(all.map(({ entry, text }) => [entry.stem, text]));
  return Promise.all(all.map(({ entry, text }) => summarize(entry, text, textsByStem)));
}

async function openWorkflow(project: BrowserProject, file: string): Promise<StoredWorkflow> {
  const { revision, text } = await project.read(async (storage) => {
    const entry = storage.entry(file);
    return { revision: entry.revision, text: await storage.textOf(entry) };
  });
  const read = await readStored(text).catch(rethrowAsBackendError);
  return { ...read, file, revision, savable: true };
}

/** Loads the code that updates scenarios. Returns undefined if the workflow has none, or if anything fails. */
async function loadScenarioCode(
  project: BrowserProject,
  file: string,
): Promise<typeof import('./scenarios.ts') | undefined> {
  try {
    const { text } = await readScenarios(project, file);
    return text ? await import('./scenarios.ts') : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Saves a workflow, and applies its renames to its scenarios in the same transaction. If the scenarios cannot be
 * updated, the workflow is still saved, and a scenario reports the old name when it is run.
 */
async function saveWorkflow(project: BrowserProject, request: Input<'POST workflows/save'>): Promise<FileVersion> {
  // A module cannot be loaded inside a transaction, so this comes first.
  const scenarioCode = await loadScenarioCode(project, request.file);
  return project.change(async (storage) => {
    const entry = storage.find(request.file);
    if (!entry || !scenarioCode) return saveIn(storage, request);
    // The renames are found by comparing with the stored workflow, so this must run before the save.
    const renamedText = await scenarioCode.renamedScenarios(storage, entry, request).catch(() => undefined);
    const version = await saveIn(storage, request);
    if (renamedText) storage.setScenarios(entry, renamedText);
    return version;
  });
}

async function importWorkflow(
  project: BrowserProject,
  request: Input<'POST workflows/import'>,
): Promise<Reply<'POST workflows/import'>> {
  const read = await import('./import.ts')
    .then(({ readImported }) => readImported(project.database, request))
    .catch(rethrowAsBackendError);
  const created = await project.change((storage) => addTo(storage, read.workflow));
  return { ...read, ...created };
}

function trashRowOf(entry: IndexEntry): Reply<'GET workflows/trash'>[number] {
  return { file: fileOf(entry), trashId: entry.key, name: entry.name, at: entry.deleted ?? 0, replaced: false };
}

export function workflowRoutes(project: BrowserProject): Backend['workflows'] {
  return {
    project: async () => PROJECT,
    list: () => listWorkflows(project),
    open: ({ file }) => openWorkflow(project, file),
    revision: ({ file, since }) =>
      project.read(async (storage) => ({
        root: PROJECT.root,
        revision: storage.revisionOf(file),
        ...fileLocationOf(await storage.moves(), file, since),
      })),
    save: (request) => saveWorkflow(project, request),
    create: ({ workflow }) => project.change((storage) => addTo(storage, workflow)),
    import: (request) => importWorkflow(project, request),
    rename: ({ file, name }) => project.change((storage) => renameIn(storage, file, name)),
    duplicate: ({ file }) => project.change((storage) => duplicateIn(storage, file)),
    delete: ({ file }) => project.change((storage) => deleteIn(storage, file)),
    trash: () => project.read(({ trashed }) => trashed.map(trashRowOf)),
    restore: (deleted) => project.change(async (storage) => ({ file: await restoreIn(storage, deleted) })),
  };
}

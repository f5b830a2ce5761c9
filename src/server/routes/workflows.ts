import { basename } from 'node:path';
import { Type } from '@sinclair/typebox';
import { agentEditOf } from '../../operations/agent-edits.ts';
import { importSkill, importWorkflow, listSkills } from '../../operations/import.ts';
import type { Launches } from '../../operations/launches.ts';
import { saveScenarios } from '../../operations/scenarios.ts';
import { createFromTemplate, templateSummaries } from '../../operations/templates.ts';
import {
  clearInterruptedSaves,
  createDocument,
  deleteWorkflow,
  duplicateWorkflow,
  findMovedFile,
  noteRename,
  openDocument,
  renameWorkflow,
  restoreWorkflow,
  revisionOf,
  saveDocument,
} from '../../operations/workflows.ts';
import { readLibrary } from '../../project/library.ts';
import { loadRules } from '../../project/policy-rules.ts';
import { readScenarioFile } from '../../project/scenarios.ts';
import { watchScenarios, watchWorkflows } from '../../project/watch.ts';
import { listWorkflows } from '../../project/workflows/list.ts';
import type { StoredWorkflow } from '../../project/workflows/open.ts';
import { listTrash } from '../../project/workflows/trash.ts';
import { type ServerContext, withBody, withQuery, workflow } from '../route.ts';

/** Relative to the project, with forward slashes. */
const file = Type.String();

const renamedVariable = Type.Object({
  nodeId: Type.Optional(Type.String()),
  isResult: Type.Optional(Type.Boolean()),
  from: Type.String(),
  to: Type.String(),
});

const SAVE = {
  file,
  workflow,
  /** The reply is a conflict if the file has changed since this revision. */
  baseRevision: Type.String(),
  /** Whether the file is to get the workflow's name too. */
  rename: Type.Optional(Type.Boolean()),
  renamedVariables: Type.Optional(Type.Array(renamedVariable)),
};

const IMPORT = {
  /** The file comes as bytes, so that the reader sees their encoding. */
  base64: Type.String(),
  fileName: Type.Optional(Type.String()),
  /** A skill's side files and agent files. */
  others: Type.Optional(Type.Array(Type.Object({ path: Type.String(), base64: Type.String() }))),
};

const bytesOf = (base64: string): Buffer => Buffer.from(base64, 'base64');

export function workflowRoutes({ root, launchFile, publish, onClose }: ServerContext, launches: Launches) {
  clearInterruptedSaves(root);
  async function onFileChanged(file: string, renamedTo?: string): Promise<void> {
    // A failure to record the rename is ignored. The editor then says only that the old file is gone.
    if (renamedTo) await noteRename(root, file, renamedTo).catch(() => undefined);
    publish('workflows', file);
  }
  onClose(watchWorkflows(root, onFileChanged, launchFile));
  onClose(watchScenarios(root, () => publish('scenarios')));
  return {
    'GET workflows': () => listWorkflows(root),
    'GET workflows/project': () => ({ root, name: basename(root) }),
    'GET workflows/open': withQuery(['file'], ({ file }): StoredWorkflow => {
      const stored = openDocument(root, file, launchFile);
      return { ...stored, agentEdit: agentEditOf(root, stored) };
    }),
    /** An unreadable file has no revision. `since` is the `lastMove` of an earlier reply, or empty. */
    'GET workflows/revision': withQuery(['file', 'since'], async ({ file, since }) => ({
      root,
      revision: await revisionOf(root, file, launchFile),
      ...findMovedFile(root, file, since),
    })),
    'POST workflows/save': withBody(SAVE, (request) => saveDocument(root, request)),
    'POST workflows/create': withBody({ workflow, copyOf: Type.Optional(file) }, ({ workflow, copyOf }) =>
      createDocument(root, workflow, copyOf),
    ),
    'POST workflows/import': withBody(IMPORT, ({ base64, fileName, others = [] }) => {
      const otherFiles = new Map(others.map((other) => [other.path, bytesOf(other.base64)]));
      return importWorkflow(root, bytesOf(base64), fileName, otherFiles);
    }),
    'GET skills': () => listSkills(root),
    'POST skills/import': withBody({ path: Type.String() }, ({ path }) => importSkill(root, path)),
    'POST workflows/rename': withBody({ file, name: Type.String() }, ({ file, name }) =>
      renameWorkflow(root, file, name),
    ),
    'POST workflows/duplicate': withBody({ file }, ({ file }) => duplicateWorkflow(root, file, launchFile)),
    'POST workflows/delete': withBody({ file }, async ({ file }) => {
      await launches.discard(file);
      return deleteWorkflow(root, file);
    }),
    'GET workflows/trash': () => listTrash(root),
    'POST workflows/restore': withBody({ file, trashId: Type.String() }, async (deleted) => ({
      file: await restoreWorkflow(root, deleted),
    })),
    /** `file` is the workflow's. */
    'GET scenarios': withQuery(['file'], ({ file }) => readScenarioFile(root, file)),
    'POST scenarios/save': withBody({ file, text: Type.String(), baseRevision: Type.String() }, (request) =>
      saveScenarios(root, request),
    ),
    'GET templates': () => templateSummaries(root),
    'POST templates/use': withBody({ id: Type.String() }, ({ id }) =>
      createFromTemplate(root, id, { onServerAdded: (name) => publish('servers', name) }),
    ),
    /** The editor runs the injector on these rules itself, as the user types. */
    'GET policy': () => loadRules(root),
    'GET library': () => readLibrary(root),
  };
}

import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { Type } from '@sinclair/typebox';
import { readWorkflow } from '../../import/index.ts';
import { addProjectServer } from '../../mcp/add-server.ts';
import { discoverServers } from '../../mcp/discover.ts';
import { courseOf } from '../../policy/phases.ts';
import { shortDigest } from '../../project/digest.ts';
import { readLibrary } from '../../project/library.ts';
import { loadRules } from '../../project/policy-rules.ts';
import {
  findTemplate,
  listTemplates,
  type ServerCommand,
  type Template,
  workflowFrom,
} from '../../project/templates.ts';
import { watchWorkflows } from '../../project/watch.ts';
import { listWorkflows, outlineOf } from '../../project/workflows/list.ts';
import { duplicateWorkflow, locateWorkflow, openWorkflow, renameWorkflow } from '../../project/workflows/open.ts';
import { createWorkflow, moveWorkflow, saveWorkflow } from '../../project/workflows/save.ts';
import { deleteWorkflow, restoreWorkflow } from '../../project/workflows/trash.ts';
import { MAX_FILE_BYTES } from '../../workflow/limits.ts';
import { type ServerContext, withBody, withQuery, workflow } from '../route.ts';

/** Relative to the project, with forward slashes. */
const file = Type.String();

/** A server that the user already has under that name stays as it is. */
function missingServers(root: string, { servers = {} }: Template): [string, ServerCommand][] {
  return Object.entries(servers).filter(([name]) => !discoverServers(root).servers.some((had) => had.name === name));
}

function summarize(root: string, template: Template) {
  const { id, title, summary, servers, workflow } = template;
  return {
    id,
    title,
    summary,
    outline: outlineOf(workflow),
    phases: [...courseOf(workflow).phases.keys()],
    bringsServer: servers !== undefined,
    missingServers: missingServers(root, template).map(([name, { command, args }]) => ({
      name,
      command: [command, ...args].join(' '),
    })),
  };
}

export function workflowRoutes({ root, launchFile, publish, onClose }: ServerContext) {
  onClose(watchWorkflows(root, (file) => publish('workflows', file), launchFile));
  return {
    'GET workflows': () => listWorkflows(root),
    'GET workflows/project': () => ({ root, name: basename(root) }),
    'GET workflows/open': withQuery(['file'], ({ file }) => openWorkflow(root, file, launchFile)),
    /** An unreadable file has no revision. */
    'GET workflows/revision': withQuery(['file'], async ({ file }) => {
      const path = locateWorkflow(root, file, launchFile);
      const bytes = await stat(path)
        .then(({ size }) => (size > MAX_FILE_BYTES ? undefined : readFile(path)))
        .catch(() => undefined);
      return { root, revision: bytes && shortDigest(bytes) };
    }),
    /** A conflict if the file has changed. `rename` gives the file the workflow's name too. */
    'POST workflows/save': withBody(
      { file, workflow, baseRevision: Type.String(), rename: Type.Optional(Type.Boolean()) },
      async ({ file, workflow, baseRevision, rename }) => {
        const saved = await saveWorkflow(root, file, workflow, baseRevision);
        return rename ? { ...saved, file: moveWorkflow(root, file, workflow.name) } : saved;
      },
    ),
    'POST workflows/create': withBody({ workflow }, ({ workflow }) => createWorkflow(root, workflow)),
    /** It takes bytes, so that the reader sees their encoding. */
    'POST workflows/import': withBody(
      { base64: Type.String(), fileName: Type.Optional(Type.String()) },
      async ({ base64, fileName }) => {
        const read = readWorkflow(Buffer.from(base64, 'base64'), { fileName });
        return { ...read, ...(await createWorkflow(root, read.workflow)) };
      },
    ),
    'POST workflows/rename': withBody({ file, name: Type.String() }, ({ file, name }) =>
      renameWorkflow(root, file, name.trim()),
    ),
    'POST workflows/duplicate': withBody({ file }, ({ file }) => duplicateWorkflow(root, file, launchFile)),
    'POST workflows/delete': withBody({ file }, ({ file }) => deleteWorkflow(root, file)),
    'POST workflows/restore': withBody({ file, trashId: Type.String() }, async (deleted) => ({
      file: await restoreWorkflow(root, deleted),
    })),
    'GET templates': () => listTemplates().map((template) => summarize(root, template)),
    'POST templates/use': withBody({ id: Type.String() }, ({ id }) => {
      const template = findTemplate(id);
      for (const [name, entry] of missingServers(root, template)) {
        addProjectServer(root, name, entry);
        publish('servers', name);
      }
      return createWorkflow(root, workflowFrom(template));
    }),
    /** The editor runs the injector on these rules itself, as the user types. */
    'GET policy': () => loadRules(root),
    'GET library': () => readLibrary(root),
  };
}

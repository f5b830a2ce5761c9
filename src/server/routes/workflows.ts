import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { Type } from '@sinclair/typebox';
import { Hono } from 'hono';
import { readWorkflow } from '../../import/index.ts';
import { shortDigest } from '../../project/digest.ts';
import { watchWorkflows } from '../../project/watch.ts';
import { listWorkflows } from '../../project/workflows/list.ts';
import { duplicateWorkflow, locateWorkflow, openWorkflow, renameWorkflow } from '../../project/workflows/open.ts';
import { createWorkflow, moveWorkflow, saveWorkflow } from '../../project/workflows/save.ts';
import { deleteWorkflow, restoreWorkflow } from '../../project/workflows/trash.ts';
import { MAX_FILE_BYTES } from '../../workflow/limits.ts';
import { assertWorkflow } from '../../workflow/shape.ts';
import { readBody } from '../body.ts';
import type { Routes } from '../context.ts';
import type { ImportedWorkflow, ProjectInfo } from '../workflow-types.ts';

const file = Type.String();
const workflow = Type.Unknown();
const FileBody = Type.Object({ file });
const SaveBody = Type.Object({ file, workflow, baseRevision: Type.String(), rename: Type.Optional(Type.Boolean()) });
const ImportBody = Type.Object({ base64: Type.String(), fileName: Type.Optional(Type.String()) });

export const routes: Routes = ({ root, launchFile, events, onClose }) => {
  onClose(watchWorkflows(root, (subject) => events.publish({ topic: 'workflows', subject }), launchFile));
  return new Hono()
    .get('/', (c) => c.json(listWorkflows(root)))
    .get('/project', (c) => c.json<ProjectInfo>({ root, name: basename(root) }))
    .get('/open', (c) => c.json(openWorkflow(root, c.req.query('file') ?? '', launchFile)))
    .get('/revision', async (c) => {
      const path = locateWorkflow(root, c.req.query('file') ?? '', launchFile);
      const bytes = await stat(path)
        .then(({ size }) => (size > MAX_FILE_BYTES ? undefined : readFile(path)))
        .catch(() => undefined);
      return c.json({ root, revision: bytes && shortDigest(bytes) });
    })
    .post('/save', async (c) => {
      const body = await readBody(c, SaveBody);
      assertWorkflow(body.workflow);
      const saved = await saveWorkflow(root, body.file, body.workflow, body.baseRevision);
      return c.json(body.rename ? { ...saved, file: moveWorkflow(root, body.file, body.workflow.name) } : saved);
    })
    .post('/create', async (c) => {
      const body = await readBody(c, Type.Object({ workflow }));
      assertWorkflow(body.workflow);
      return c.json(await createWorkflow(root, body.workflow));
    })
    .post('/import', async (c) => {
      const { base64, fileName } = await readBody(c, ImportBody);
      const read = readWorkflow(Buffer.from(base64, 'base64'), { fileName });
      const imported: ImportedWorkflow = { ...read, ...(await createWorkflow(root, read.workflow)) };
      return c.json(imported);
    })
    .post('/rename', async (c) => {
      const body = await readBody(c, Type.Object({ file, name: Type.String() }));
      return c.json(await renameWorkflow(root, body.file, body.name.trim()));
    })
    .post('/duplicate', async (c) => {
      const body = await readBody(c, FileBody);
      return c.json(await duplicateWorkflow(root, body.file, launchFile));
    })
    .post('/delete', async (c) => c.json(await deleteWorkflow(root, (await readBody(c, FileBody)).file)))
    .post('/restore', async (c) => {
      const body = await readBody(c, Type.Object({ file, trashId: Type.String() }));
      return c.json({ file: await restoreWorkflow(root, body) });
    });
};

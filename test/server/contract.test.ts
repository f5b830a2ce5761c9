import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { httpBackend, localRoutes, projectRoutes } from '../../src/editor/backend/http.ts';
import { createApp } from '../../src/server/app.ts';
import { useProject } from '../mcp/support/project.ts';

const project = useProject();

/** The editor's backend, wired to the real routes with no socket between. */
function connect() {
  const server = createApp(project.root);
  onTestFinished(server.close);
  const asked = [];
  vi.stubGlobal('location', { href: 'http://localhost/' });
  vi.stubGlobal('document', new EventTarget());
  vi.stubGlobal('localStorage', { getItem: () => server.token });
  vi.stubGlobal('fetch', async (path, init) => {
    asked.push(`${init.method} ${path}`);
    return server.app.request(path, { ...init, headers: { ...init.headers, host: 'localhost' } });
  });
  return { server, asked, backend: httpBackend() };
}

afterEach(() => vi.unstubAllGlobals());

test('a wrong path, body or reply is a type error', () => {
  const tsc = join(import.meta.dirname, '../../node_modules/typescript/bin/tsc');
  const { stdout, status } = spawnSync(process.execPath, [tsc, '-p', join(import.meta.dirname, 'fixtures')]);
  expect({ errors: String(stdout), status }).toEqual({ errors: '', status: 0 });
});

test('each route has exactly one method', async () => {
  const { server, asked } = connect();
  const methodsOf = (group) => (typeof group === 'function' ? [group] : Object.values(group).flatMap(methodsOf));
  for (const method of methodsOf([projectRoutes, localRoutes])) {
    const reply = method();
    await (reply.next?.() ?? reply).catch(() => undefined);
  }
  const served = server.app.routes.filter(({ method, path }) => method !== 'ALL' && path !== '/api/events');
  expect(asked.sort()).toEqual(served.map(({ method, path }) => `${method} ${path}`).sort());
});

test('queries, bodies and failures cross the wire whole', async () => {
  const { backend } = connect();
  const [{ id }] = await backend.templates.list();
  const { file, workflow } = await backend.templates.use({ id });
  expect((await backend.workflows.open({ file })).workflow).toEqual(workflow);
  await expect(backend.workflows.open({ file: '.runsheet/workflows/a&b #é.json' })).rejects.toMatchObject({
    kind: 'notFound',
    message: expect.stringContaining('a&b #é.json'),
  });
  await expect(backend.workflows.save({ file, workflow, baseRevision: 'old' })).rejects.toMatchObject({
    kind: 'conflict',
  });
  await expect(backend.workflows.create({ workflow: {} })).rejects.toMatchObject({ kind: 'invalid' });
});

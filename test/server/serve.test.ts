import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { startEditor } from '../../src/server/listen.ts';
import { CLI, createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';

const FILE = '.runsheet/workflows/sample.json';
const workflow = workflowOf('start>end');

let project: ReturnType<typeof createSandbox>;
const cleanUps = [];
beforeEach(() => {
  project = createSandbox();
});
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  project.remove();
});

/** Calls the server at `url` as its own page would, unless `headers` say otherwise. */
function clientOf(url) {
  const { origin, searchParams } = new URL(url);
  return async (path, { body, headers } = {}) => {
    const sent = request(origin + path, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${searchParams.get('token')}`, ...headers },
    }).end(body && JSON.stringify(body));
    const [reply] = await once(sent, 'response');
    return { status: reply.statusCode, body: JSON.parse(Buffer.concat(await reply.toArray()).toString()) };
  };
}

async function serveHere(file) {
  const { url, close } = await startEditor({ root: project.root, file, port: 0 });
  cleanUps.push(close);
  return { url, call: clientOf(url) };
}

async function urlOf(child) {
  cleanUps.push(() => child.kill());
  const [url] = await once(createInterface({ input: child.stdout }), 'line');
  return url;
}

describe('guards', () => {
  it('listens on loopback only', async () => {
    const listen = vi.spyOn(Object.getPrototypeOf(createServer()), 'listen');
    await serveHere();
    expect(listen.mock.contexts.map((server) => server.address().address)).toEqual(['127.0.0.1']);
    listen.mockRestore();
  });

  it.each([
    [401, { authorization: '' }],
    [401, { authorization: 'Bearer wrong' }],
    [403, { host: 'other.invalid' }],
    [403, { host: '127.0.0.1.other.invalid' }],
    [403, { origin: 'https://other.invalid' }],
    [403, { origin: 'http://127.0.0.1' }],
    [403, { origin: 'null' }],
  ])('answers %i to %o and writes nothing', async (status, headers) => {
    const { call } = await serveHere();
    expect(await call('/api/workflows/create', { body: { workflow }, headers })).toMatchObject({ status });
    expect(await call('/api/events', { headers })).toMatchObject({ status, body: { kind: 'refused' } });
    expect(readdirSync(project.root)).toEqual([]);
  });

  it("accepts its own page, and not another run's token", async () => {
    const [first, second] = [await serveHere(), await serveHere()];
    const { origin, searchParams } = new URL(first.url);
    expect((await first.call('/api/workflows', { headers: { origin } })).status).toBe(200);
    const headers = { authorization: `Bearer ${searchParams.get('token')}` };
    expect((await second.call('/api/workflows', { headers })).status).toBe(401);
  });

  it.each(['../home/a.json', 'package.json', '.runsheet/workflows/../../package.json'])(
    'neither reads nor changes %s',
    async (file) => {
      project.write(file, workflow);
      const { call } = await serveHere();
      expect((await call(`/api/workflows/open?file=${file}`)).status).toBe(400);
      for (const action of ['save', 'rename', 'duplicate', 'delete', 'restore']) {
        const body = { file, workflow, baseRevision: '', name: 'x', trashId: 'x' };
        expect((await call(`/api/workflows/${action}`, { body })).status).toBe(400);
      }
      expect(project.readJson(file)).toEqual(workflow);
    },
  );

  it('does not write through a workflows folder that links out of the project', async () => {
    mkdirSync(join(project.home, 'elsewhere'));
    symlinkSync(join(project.home, 'elsewhere'), join(project.root, '.runsheet'));
    const { call } = await serveHere();
    expect((await call('/api/workflows/create', { body: { workflow } })).body.message).toMatch(/leads outside/);
    expect(readdirSync(join(project.home, 'elsewhere'))).toEqual([]);
  });

  it('reads the file named on the command line from anywhere, but only as a copy', async () => {
    const file = '../home/a.json';
    project.write(file, workflow);
    const { call } = await serveHere(file);
    const { body } = await call(`/api/workflows/open?file=${file}`);
    expect(body).toMatchObject({ workflow, savable: false });
    const save = await call('/api/workflows/save', { body: { file, workflow, baseRevision: body.revision } });
    expect(save.status).toBe(400);
  });

  it('says that a route does not exist', async () => {
    const { call } = await serveHere();
    expect(await call('/api/nothing')).toMatchObject({ status: 404, body: { kind: 'notFound' } });
  });
});

describe('the command', () => {
  it('names a busy port', async () => {
    const { port } = new URL((await serveHere()).url);
    const { code, stderr } = await project.run(['--port', port, '--no-open']);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`Port ${port} is in use`)]);
  });

  it('stops on Ctrl+C while a page is listening for events', async () => {
    const child = project.start(['--port', '0', '--no-open']);
    const { origin, searchParams } = new URL(await urlOf(child));
    await fetch(`${origin}/api/events`, { headers: { authorization: `Bearer ${searchParams.get('token')}` } });
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([0, null]);
  });

  it('keeps the old file whole when the disk takes only part of the new one', async () => {
    project.write(FILE, workflow);
    const limited = ['-c', 'ulimit -f 8 && exec "$@"', 'sh', process.execPath, CLI, '--port', '0', '--no-open'];
    const call = clientOf(await urlOf(spawn('sh', limited, { cwd: project.root, env: project.env })));
    const { revision } = (await call(`/api/workflows/open?file=${FILE}`)).body;
    const body = { file: FILE, workflow: { ...workflow, description: 'x'.repeat(50_000) }, baseRevision: revision };
    expect((await call('/api/workflows/save', { body })).body.message).toMatch(/could not be written/);
    expect(project.readJson(FILE)).toEqual(workflow);
    expect(readdirSync(join(project.root, '.runsheet/workflows'))).toEqual(['sample.json']);
  });
});

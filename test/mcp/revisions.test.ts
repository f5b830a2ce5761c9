import { join } from 'node:path';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { describe, expect, it, onTestFinished } from 'vitest';
import { resultText } from '../../src/mcp/result.ts';
import { realServer } from '../support/sandbox.ts';
import { listen, remoteEverything } from './support/listeners.ts';
import { newServer } from './support/new-server.mjs';
import { eventually, faultyServer, PATIENCE, useProject } from './support/project.ts';

const project = useProject();
const call = async (tool, args = {}, options = {}) => resultText(await project.hub.call('one', tool, args, options));
const toolNames = async () => (await project.hub.tools('one', PATIENCE)).tools.map(({ name }) => name);
const countOf = (requests, method) => requests.filter(({ body }) => body?.method === method).length;

function overStdio(legacy) {
  const file = join(import.meta.dirname, 'support/new-server.mjs');
  project.define({ one: { command: process.execPath, args: [file, legacy] } });
}

async function overHttp(legacy) {
  const remote = await listen(onTestFinished);
  const extraTools = [];
  const handler = createMcpHandler((context) => newServer(context, extraTools), { legacy });
  const serve = toNodeHandler(handler);
  remote.app.all('/mcp', (request, response) => serve(request, response, request.body));
  project.define({ one: { type: 'http', url: `${remote.origin}/mcp` } });
  return { ...remote, handler, extraTools };
}

/** The new packages have no SSE transport, so their server runs on the old one. */
async function overSse() {
  const { app, origin } = await listen(onTestFinished);
  let transport = null;
  app.get('/sse', async (_request, response) => {
    transport = new SSEServerTransport('/messages', response);
    await newServer().connect(transport);
  });
  app.post('/messages', (request, response) => transport.handlePostMessage(request, response, request.body));
  project.define({ one: { type: 'sse', url: `${origin}/sse` } });
}

describe('an old server', () => {
  it('on stdio starts once', async () => {
    const { command, args } = realServer('everything');
    const logged = 'echo started >> starts; exec "$@"';
    project.define({ one: { command: 'sh', args: ['-c', logged, 'sh', command, ...args] } });
    expect(await call('echo', { message: 'hi' })).toBe('Echo: hi');
    expect(project.read('starts')).toBe('started\n');
  });

  it('on stdio gets no request before the old handshake, on which it might exit', async () => {
    project.define({ one: faultyServer('strict') });
    expect(await toolNames()).toContain('pid');
  });

  it.each([
    ['http', '/mcp'],
    ['sse', '/sse'],
  ])('on %s gets one session', async (type, path) => {
    const { origin, requests, sessions } = await remoteEverything(onTestFinished);
    project.define({ one: { type, url: origin + path } });
    expect(await call('echo', { message: 'hi' })).toBe('Echo: hi');
    expect(sessions.size).toBe(1);
    expect(countOf(requests, 'initialize')).toBe(1);
  });

  it.each([
    ['401', (response) => response.status(401).end()],
    ['403', (response) => response.status(403).end()],
    ['500', (response) => response.status(500).end()],
    ['an empty 202', (response) => response.status(202).end()],
    ['a page', (response) => response.send('<html></html>')],
    ['a cut connection', (response) => response.destroy()],
  ])('on HTTP works although it meets the new handshake with %s', async (_, refuse) => {
    const gate = ({ body }, response, next) => (body?.method === 'server/discover' ? refuse(response) : next());
    const { origin } = await remoteEverything(onTestFinished, { gate });
    project.define({ one: { type: 'http', url: `${origin}/mcp` } });
    expect(await call('echo', { message: 'hi' })).toBe('Echo: hi');
  });
});

describe.each([
  ['stdio', 'legacy', () => overStdio('serve')],
  ['stdio, refusing old clients', 'modern', () => overStdio('reject')],
  ['HTTP', 'modern', () => overHttp('stateless')],
  ['HTTP, refusing old clients', 'modern', () => overHttp('reject')],
  ['SSE', 'legacy', overSse],
])('a new server on %s', (_, era, start) => {
  it('lists and calls its tools, and gets the input that it asks for', async () => {
    await start();
    expect(await toolNames()).toEqual(['locate', 'greet', 'grow', 'hang']);
    expect(await call('locate', { region: 'Zürich' })).toBe(`${era} in Zürich`);

    const onElicitation = async ({ message }) => ({ action: 'accept', content: { name: `asked "${message}"` } });
    expect(await call('greet', {}, { onElicitation })).toBe('Hello, asked "Your name?"');
    await expect(call('greet')).rejects.toThrow('asked for input ("Your name?"), and nobody can answer');
  });

  it('can be cancelled while it works or waits for input, and stays usable', async () => {
    await start();
    for (const tool of ['hang', 'greet']) {
      const stop = new AbortController();
      const abort = () => new Promise(() => stop.abort());
      const trigger = tool === 'hang' ? { onProgress: abort } : { onElicitation: abort };
      await expect(call(tool, {}, { signal: stop.signal, ...trigger })).rejects.toThrow('The call was cancelled.');
    }
    expect(await call('locate', { region: 'eu' })).toBe(`${era} in eu`);
  });
});

it.each(['serve', 'reject'])(
  'a new stdio server (old clients: %s) starts once, and reports new tools',
  async (mode) => {
    overStdio(mode);
    await call('grow');
    await eventually(async () => expect(await toolNames()).toContain('grown'));
    expect(project.read('starts')).toBe('started\n');
  },
);

describe('a new HTTP server', () => {
  it('gets a header parameter as a header, and no old handshake', async () => {
    const { requests } = await overHttp('stateless');
    await call('locate', { region: 'eu-west' });
    expect(requests.find(({ body }) => body?.method === 'tools/call').headers['mcp-param-region']).toBe('eu-west');
    expect(countOf(requests, 'initialize')).toBe(0);
  });

  it('reports new tools', async () => {
    const { handler, extraTools } = await overHttp('reject');
    await toolNames();
    extraTools.push('late');
    await eventually(async () => {
      handler.notify.toolsChanged();
      expect(await toolNames()).toContain('late');
    });
  });

  it('is unavailable once it has gone away during a call', async () => {
    const { stop } = await overHttp('reject');
    await expect(call('hang', {}, { onProgress: stop })).rejects.toThrow(/cannot be reached|closed the connection/);
    expect(project.info('one').status).toBe('unavailable');
  });
});

import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { expect, it, onTestFinished } from 'vitest';
import { startEditor } from '../../../src/server/listen.ts';
import { eventually, faultyServer, useProject } from '../../mcp/support/project.ts';
import { realServer } from '../../support/sandbox.ts';

const project = useProject();

async function startApi() {
  const editor = await startEditor({ root: project.root, port: 0 });
  onTestFinished(editor.close);
  const { origin, searchParams } = new URL(editor.url);
  const headers = { authorization: `Bearer ${searchParams.get('token')}` };
  const send = (path, body, signal) =>
    fetch(`${origin}/api/${path}`, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body), signal });
  const json = async (path, body) => (await send(path, body)).json();
  const available = (name) =>
    eventually(async () => expect((await json(`servers/tools?name=${name}`)).server.status).toBe('available'));
  async function* call(request) {
    const input = Readable.fromWeb((await send('servers/call', request)).body);
    for await (const line of createInterface({ input })) yield JSON.parse(line);
  }
  return { send, json, available, call };
}

it('trusts only the definition that was shown, then announces the server', async () => {
  project.write('.mcp.json', { mcpServers: { one: faultyServer('pages') } });
  const api = await startApi();
  const [stale] = (await api.json('servers/connect', {})).servers;
  expect(stale).toMatchObject({ status: 'untrusted', command: expect.stringContaining('faulty-server.mjs') });
  project.write('.mcp.json', { mcpServers: { one: faultyServer() } });
  expect((await api.send('trust/server', stale)).status).toBe(409);

  const events = (await api.send('events')).body.pipeThrough(new TextDecoderStream()).getReader();
  const [current] = (await api.json('servers')).servers;
  expect((await api.json('trust/server', current)).servers[0].status).toBe('connecting');
  await eventually(async () => expect((await events.read()).value).toContain('{"topic":"servers","subject":"one"}'));
  await events.cancel();
  await api.available('one');
  expect(project.exists('pages.pid')).toBe(false);
  expect((await api.send('servers/tools?name=other')).status).toBe(404);
});

it('adds a server, and streams a call’s progress and its request for input', async () => {
  const api = await startApi();
  await api.json('servers/add', { name: 'everything', entry: realServer('everything'), trust: true });
  await api.available('everything');
  const events = [];
  for await (const event of api.call({
    name: 'everything',
    tool: 'trigger-long-running-operation',
    arguments: { duration: 0.6, steps: 3 },
  }))
    events.push(event);
  expect(events[0]).toEqual({ type: 'progress', progress: 1, total: 3 });
  expect(events.at(-1)).toMatchObject({ type: 'result', durationMs: expect.any(Number) });

  const call = api.call({ name: 'everything', tool: 'trigger-elicitation-request', arguments: {}, timeoutSeconds: 3 });
  const { value: question } = await call.next();
  expect(question).toMatchObject({ type: 'elicitation', mode: 'form', requestedSchema: { type: 'object' } });
  // Longer than the timeout, which must not run while the user thinks.
  await new Promise((resolve) => setTimeout(resolve, 3200));
  const answer = { id: question.id, action: 'accept', content: { name: 'Sample' } };
  await api.json('servers/answer', answer);
  expect(JSON.stringify((await call.next()).value.result)).toContain('Sample');
  expect((await api.send('servers/answer', answer)).status).toBe(404);
});

it('cancels the call when the browser aborts, and ends a failed one with an error', async () => {
  project.define({ one: faultyServer() });
  const api = await startApi();
  const abort = new AbortController();
  await api.send('servers/call', { name: 'one', tool: 'hang', arguments: {} }, abort.signal);
  await eventually(() => expect(project.exists('called')).toBe(true));
  abort.abort();
  await eventually(() => expect(project.exists('cancelled')).toBe(true));
  const { value } = await api.call({ name: 'one', tool: 'crash', arguments: {} }).next();
  expect(value).toMatchObject({ type: 'error', message: expect.stringContaining('exited with code 7') });
});

it('judges a hook’s rule on the exact result, and shows only the masked one', async () => {
  project.define({ one: { ...realServer('everything'), env: { DB_PASSWORD: 'swordfish' } } });
  const api = await startApi();
  async function fire(is) {
    const rule = { value: '{{result}}', is, to: 'Echo: {{inputs.word}}' };
    const request = { name: 'one', tool: 'echo', arguments: { message: 'swordfish' } };
    const { value } = await api.call({ ...request, expect: { rule, samples: { 'inputs.word': 'swordfish' } } }).next();
    return [value.text, value.unmet];
  }
  expect(await fire('equals')).toEqual(['Echo: ••••', undefined]);
  expect(await fire('differs')).toEqual(['Echo: ••••', expect.stringMatching(/but {{result}} is "Echo: ••••"\.$/)]);
});

it('checks and grants hooks', async () => {
  const api = await startApi();
  const mcpHooks = [{ id: 'a', name: 'A', when: { event: 'workflowEnd' }, action: { serverId: 's' } }];
  const hooks = { mcpHooks, slashCommandOptions: { hooks: { Stop: [] } } };
  expect(await api.json('trust/hooks/check', hooks)).toEqual({ shell: true, mcpHookIds: ['a'] });
  expect(await api.json('trust/hooks/grant', { ...hooks, only: { shell: true } })).toEqual({
    shell: false,
    mcpHookIds: ['a'],
  });
  expect((await api.send('trust/hooks/check', { mcpHooks: [{}] })).status).toBe(400);
});

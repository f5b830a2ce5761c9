import { describe, expect, it, onTestFinished } from 'vitest';
import { resultText } from '../../src/mcp/result.ts';
import { listen } from './support/listeners.ts';
import { faultyServer, isRunning, PATIENCE, useProject } from './support/project.ts';

const project = useProject();
const status = async () => (await project.hub.tools('one', PATIENCE)).server;
// Longer than a test may take, so that waiting it out fails the test.
const call = async () => resultText(await project.hub.call('one', 'pid', {}, { timeoutSeconds: 600 }));
const MODERN = { code: -32022, message: 'Unsupported protocol version', data: { supported: ['2099-01-01'] } };

describe('a local server', () => {
  it.each([
    ['nameless', /Parse error \(-32700\)\. Fix/],
    ['nan', /not valid MCP/],
    ['null', /not valid MCP/],
    ['mute', /closed its input or output.*Run its command/],
    ['quits', /exited with code 0.*Run its command/],
    ['dies', /exited with code 3\. Fix what its stderr reports/],
    ['modern', /only MCP revision 2099-01-01/],
  ])('that is %s gets its cause and a next step at once', async (fault, cause) => {
    project.define({ one: faultyServer(fault) });
    await expect(call()).rejects.toThrow(cause);
  });

  it('runs as a new process after a restart', async () => {
    project.define({ one: faultyServer() });
    const before = await call();
    project.hub.restart('one');
    expect(await call()).not.toBe(before);
    await expect.poll(() => isRunning(before), { timeout: PATIENCE * 1000 }).toBe(false);
  });
});

async function serve(handle, entry) {
  const { app, origin } = await listen(onTestFinished);
  app.all('/mcp', handle);
  project.define({ one: { type: 'http', url: `${origin}/mcp`, ...entry } });
  return { app, origin };
}

describe('an HTTP server that refuses', () => {
  it.each([
    [401, { error: 'Invalid key wrong-key1' }, /credentials in its X-API-Key header: "Invalid key ••••"\. Correct/],
    [400, { jsonrpc: '2.0', id: 0, error: MODERN }, /only MCP revision 2099-01-01/],
    [403, 'Your plan has no MCP', /HTTP 403: "Your plan has no MCP"\. Check that your key/],
    [429, { message: 'Slow down' }, /HTTP 429: "Slow down"\. Wait/],
    [503, '<html>Down</html>', /HTTP 503\. Try again later/],
    [200, '<html>Welcome</html>', /not as an MCP server does/],
    [200, { hello: 1 }, /not valid MCP/],
  ])('with %i and %j is quoted, with a remedy that fits', async (code, body, reason) => {
    await serve((_, response) => response.status(code).send(body), { headers: { 'X-API-Key': 'wrong-key1' } });
    expect(await status()).toMatchObject({ status: 'unavailable', reason: expect.stringMatching(reason) });
  });

  it.each([
    [
      (reply) => reply.status(401).set('WWW-Authenticate', 'Bearer error_description="Expired"').end(),
      /header: "Expired"/,
    ],
    [(reply) => reply.destroy(), /It closed the connection/],
    [
      (reply) =>
        reply.json({ jsonrpc: '2.0', id: 0, error: { code: -32603, message: 'Error', data: 'No wrong-key1' } }),
      /Error: No •••• \(-32603\)/,
    ],
  ])('outside the body’s message is quoted too: %#', async (refuse, reason) => {
    await serve((_, response) => refuse(response), { headers: { 'X-API-Key': 'wrong-key1' } });
    expect((await status()).reason).toMatch(reason);
  });

  it('to speak TLS is told from one that is down', async () => {
    const { origin } = await listen(onTestFinished);
    project.define({ one: { type: 'http', url: origin.replace('http', 'https') } });
    expect((await status()).reason).toContain('should begin with http://');
  });

  it('needs a sign-in only if it has OAuth metadata', async () => {
    const { app, origin } = await serve((_, response) => response.status(401).end());
    expect((await status()).reason).toContain('offers no sign-in');
    app.get('/.well-known/oauth-protected-resource', (_, response) => response.json({ resource: origin }));
    project.hub.refresh();
    expect((await status()).status).toBe('needsSignIn');
  });
});

describe('the reply to a call', () => {
  const stream = (response) => response.type('text/event-stream');
  const RESULTS = {
    initialize: { protocolVersion: '2025-11-25', capabilities: {}, serverInfo: { name: 'a', version: '1' } },
    'tools/list': { tools: [{ name: 'pid' }] },
    ping: {},
  };
  const replyWith = (onCall, onResume = (response) => response.status(405).end()) => {
    let callId = 0;
    return serve(({ body, method, headers }, response) => {
      if (method === 'GET') return headers['last-event-id'] ? onResume(response, callId) : response.status(405).end();
      if (body.id === undefined) return response.status(202).end();
      if (body.method !== 'tools/call')
        return response.json({ jsonrpc: '2.0', id: body.id, result: RESULTS[body.method] });
      callId = body.id;
      return onCall(response);
    });
  };
  const interrupt = (response) => stream(response).end('id: 7\nretry: 10\ndata:\n\n');

  it.each([
    ['is closed', (response) => stream(response).end(': bye\n\n')],
    ['is cut', (response) => stream(response).write(': hello\n\n', () => response.destroy())],
    ['answers another request', (response) => response.json({ jsonrpc: '2.0', id: 999, result: {} })],
    ['cannot be resumed', interrupt],
  ])('fails it at once if it %s', async (_, onCall) => {
    await replyWith(onCall);
    await expect(call()).rejects.toThrow('closed its reply without an answer');
    expect(project.info('one').status).toBe('available');
  });

  it('may be closed and resumed', async () => {
    const result = { content: [{ type: 'text', text: 'Late' }] };
    await replyWith(interrupt, (response, id) =>
      stream(response).end(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`),
    );
    expect(await call()).toBe('Late');
  });
});

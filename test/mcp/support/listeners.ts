import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import { InvalidGrantError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer } from '@modelcontextprotocol/server-everything/dist/server/index.js';

/** A listener on loopback that records its requests and ends with the test. */
export async function listen(onTestFinished) {
  const app = createMcpExpressApp();
  const requests = [];
  app.use((request, _response, next) => {
    requests.push({ path: request.path, headers: request.headers, body: request.body });
    next();
  });
  const listener = app.listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const stop = () => listener.close().closeAllConnections();
  onTestFinished(stop);
  return { app, requests, stop, origin: `http://127.0.0.1:${listener.address().port}` };
}

/** The SDK's demonstration sign-in service, which approves everyone, with refresh tokens added. */
export async function signInService(onTestFinished) {
  const service = await listen(onTestFinished);
  const provider = new DemoInMemoryAuthProvider();
  const refreshTokens = new Set();
  const issue = () => {
    const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: 'bearer' };
    provider.tokens.set(tokens.access_token, {});
    refreshTokens.add(tokens.refresh_token);
    return tokens;
  };
  provider.exchangeAuthorizationCode = async () => issue();
  provider.exchangeRefreshToken = async (_client, token) => {
    if (!refreshTokens.delete(token)) throw new InvalidGrantError('Revoked');
    return issue();
  };
  service.app.use(mcpAuthRouter({ provider, issuerUrl: new URL(service.origin) }));
  return { ...service, accessTokens: provider.tokens, refreshTokens };
}

/** The real everything server at `/mcp` and `/sse`. Its own HTTP modes would listen on every interface. */
export async function remoteEverything(onTestFinished, { signIn, authorization, gate, forgotten = 404 } = {}) {
  const remote = await listen(onTestFinished);
  const { app, origin } = remote;
  const sessions = new Map();
  async function serve(transport) {
    const { server, cleanup } = createServer();
    onTestFinished(() => cleanup(transport.sessionId));
    await server.connect(transport);
    return transport;
  }

  if (gate) app.use(gate);
  app.get('/resource', (_request, response) =>
    response.json({ resource: origin, authorization_servers: [signIn.origin] }),
  );
  app.use((request, response, next) => {
    const given = request.headers.authorization;
    if (signIn ? signIn.accessTokens.has(given?.slice('Bearer '.length)) : !authorization || given === authorization)
      return next();
    if (signIn) response.set('www-authenticate', `Bearer resource_metadata="${origin}/resource"`);
    response.status(401).end();
  });
  app.all('/mcp', async (request, response) => {
    const id = request.headers['mcp-session-id'];
    if (id && !sessions.has(id)) return response.status(forgotten).end();
    const transport =
      sessions.get(id) ??
      (await serve(
        new StreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          onsessioninitialized: (created) => sessions.set(created, transport),
        }),
      ));
    await transport.handleRequest(request, response, request.body);
  });
  app.get('/sse', async (_request, response) => {
    const transport = new SSEServerTransport('/messages', response);
    sessions.set(transport.sessionId, transport);
    await serve(transport);
  });
  app.post('/messages', (request, response) =>
    sessions.get(request.query.sessionId).handlePostMessage(request, response, request.body),
  );
  return { ...remote, sessions };
}

import { describe, expect, it, onTestFinished } from 'vitest';
import { callOnce } from '../../src/mcp/call-once.ts';
import { resultText } from '../../src/mcp/result.ts';
import { listen, remoteEverything, signInService } from './support/listeners.ts';
import { eventually, PATIENCE, useProject } from './support/project.ts';

const project = useProject();
const status = async () => (await project.hub.tools('web', PATIENCE)).server;
const echo = async (message) => resultText(await project.hub.call('web', 'echo', { message }));

describe.each([
  ['http', '/mcp'],
  ['sse', '/sse'],
  [undefined, '/sse'],
])('type %s at %s', (type, path) => {
  it('sends its headers, and masks them', async () => {
    const { origin } = await remoteEverything(onTestFinished, { authorization: 'Bearer hunter2' });
    project.define({ web: { type, url: origin + path, headers: { Authorization: 'Bearer hunter2' } } });
    expect(await echo('hi hunter2')).toBe('Echo: hi ••••');
  });

  it('says so when the server goes away during a call', async () => {
    const { origin, stop } = await remoteEverything(onTestFinished);
    project.define({ web: { type, url: origin + path } });
    const call = project.hub.call(
      'web',
      'trigger-long-running-operation',
      { duration: 60, steps: 600 },
      { onProgress: stop },
    );
    await expect(call).rejects.toThrow(/cannot be reached|closed the connection/);
    expect(project.info('web').status).toBe('unavailable');
  });

  it('signs in, renews the token for a later one-shot call, and asks again once it is revoked', async () => {
    const signIn = await signInService(onTestFinished);
    const { origin } = await remoteEverything(onTestFinished, { signIn });
    project.define({ web: { type, url: origin + path, headers: { 'X-Team-Key': 'for-the-server' } } });
    expect((await status()).status).toBe('needsSignIn');
    expect(signIn.requests).toEqual([]);

    const { url, done } = await project.hub.signIn('web');
    const callback = new URL(url).searchParams.get('redirect_uri');
    expect((await fetch(`${callback}?code=x&state=wrong`)).status).toBe(400);
    expect(await (await fetch(url)).text()).toContain('You are signed in');
    await done;
    expect(await echo([...signIn.accessTokens.keys()][0])).toBe('Echo: ••••');

    await project.hub.close();
    const once = () => callOnce(project.root, { server: 'web', tool: 'echo', arguments: { message: 'again' } });
    signIn.accessTokens.clear();
    expect(resultText(await once())).toBe('Echo: again');
    signIn.accessTokens.clear();
    signIn.refreshTokens.clear();
    await expect(once()).rejects.toThrow('runsheet servers --sign-in web');
    expect(signIn.requests.filter(({ headers }) => 'x-team-key' in headers)).toEqual([]);
  });
});

it('does not contact an untrusted URL', async () => {
  const { origin, requests } = await remoteEverything(onTestFinished);
  project.write('.mcp.json', { mcpServers: { web: { type: 'http', url: `${origin}/mcp` } } });
  expect((await status()).status).toBe('untrusted');
  expect(requests).toEqual([]);
});

it('tells a wrong key from a wrong path', async () => {
  const { origin } = await remoteEverything(onTestFinished, { authorization: 'Bearer right' });
  project.define({ web: { type: 'http', url: `${origin}/mcp`, headers: { Authorization: 'Bearer wrong' } } });
  expect(await status()).toMatchObject({
    status: 'unavailable',
    reason: expect.stringContaining('refused the credentials'),
  });
  project.define({ web: { type: 'http', url: `${origin}/typo`, headers: { Authorization: 'Bearer right' } } });
  expect((await status()).reason).toBe('The server answered HTTP 404. Check its URL and headers.');
});

it.each([
  ['me:p%40ssword', 'me', 'p@ssword'],
  ['me:sure100%', 'me', 'sure100%'],
  ['me%40example.test:sure100%', 'me@example.test', 'sure100%'],
  ['me:p%40ss100%', 'me', 'p@ss100%'],
  ['me:100%^süre', 'me', '100%^süre'],
])('sends the login %s of a URL, and masks its password', async (login, user, password) => {
  const authorization = `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
  const { origin } = await remoteEverything(onTestFinished, { authorization });
  project.define({ web: { type: 'http', url: `${origin.replace('//', `//${login}@`)}/mcp` } });
  expect(await echo(`hi ${password}`)).toBe('Echo: hi ••••');
});

it('takes headers from a helper', async () => {
  const { origin } = await remoteEverything(onTestFinished, { authorization: 'Bearer helped' });
  project.write('headers.json', { Authorization: 'Bearer helped' });
  project.define({ web: { type: 'http', url: `${origin}/mcp`, headersHelper: 'cat headers.json' } });
  expect(await echo('helped')).toBe('Echo: ••••');
  project.define({ web: { type: 'http', url: `${origin}/mcp`, headersHelper: 'cat missing.json' } });
  expect((await status()).reason).toContain('"headersHelper" must print');
});

it.each([404, 400, 401])('starts a new session after the server answers the old one with %i', async (forgotten) => {
  const { origin, sessions } = await remoteEverything(onTestFinished, { forgotten });
  project.define({ web: { type: 'http', url: `${origin}/mcp` } });
  await echo('one');
  sessions.clear();
  expect(await echo('two')).toBe('Echo: two');
  sessions.clear();
  project.hub.refresh();
  expect((await status()).status).toBe('available');
});

it('registers as a native application, and takes a code only from the issuer that it asked', async () => {
  const signIn = await signInService(onTestFinished);
  const { origin } = await remoteEverything(onTestFinished, { signIn });
  project.define({ web: { type: 'http', url: `${origin}/mcp` } });
  async function answerFrom(iss) {
    const { url, done } = await project.hub.signIn('web');
    const { headers } = await fetch(url, { redirect: 'manual' });
    await fetch(`${headers.get('location')}&${new URLSearchParams({ iss })}`);
    await done;
  }
  await expect(answerFrom('https://other.test')).rejects.toThrow('as its issuer');
  expect(signIn.requests.find(({ path }) => path === '/register').body.application_type).toBe('native');
  expect(signIn.accessTokens.size).toBe(0);
  await answerFrom(`${signIn.origin}/`);
  expect(await echo('in')).toBe('Echo: in');
});

it('gives stored tokens to no service that only claims their issuer', async () => {
  const real = await signInService(onTestFinished);
  const signIn = { ...real };
  const { origin } = await remoteEverything(onTestFinished, { signIn });
  project.define({ web: { type: 'http', url: `${origin}/mcp` } });
  const { url, done } = await project.hub.signIn('web');
  await Promise.all([fetch(url), done]);
  expect(await echo('in')).toBe('Echo: in');

  const other = await listen(onTestFinished);
  const path = '/.well-known/oauth-authorization-server';
  const metadata = await (await fetch(real.origin + path)).json();
  other.app.get(path, (_, response) => response.json({ ...metadata, token_endpoint: `${other.origin}/token` }));
  signIn.origin = other.origin;
  real.accessTokens.clear();
  project.hub.restart('web');
  await expect(project.hub.signIn('web')).rejects.toThrow(`claims to be ${real.origin}`);
  expect(new Set(other.requests.map((request) => request.path))).toEqual(new Set([path]));
});

it('reports a sign-in that the user denied', async () => {
  const { origin } = await remoteEverything(onTestFinished, { signIn: await signInService(onTestFinished) });
  project.define({ web: { type: 'http', url: `${origin}/mcp` } });
  const query = new URL((await project.hub.signIn('web')).url).searchParams;
  await fetch(`${query.get('redirect_uri')}?error=access_denied&state=${query.get('state')}`);
  await eventually(() =>
    expect(project.info('web')).toMatchObject({
      status: 'needsSignIn',
      reason: expect.stringContaining('access_denied'),
    }),
  );
});

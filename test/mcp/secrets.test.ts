// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write their variables this way
import { expect, it, vi } from 'vitest';
import { describeServer, shareableEntry } from '../../src/mcp/describe.ts';
import { resultText } from '../../src/mcp/result.ts';
import { secretMasker } from '../../src/mcp/vault.ts';
import { redactorFor } from '../../src/runs/redact.ts';
import { faultyServer, PATIENCE, useProject } from './support/project.ts';

const project = useProject();
const SECRET = 'hunter2-hunter2';
const run = (...args) => ({ command: 'npx', args });
const at = (url, rest) => ({ type: 'http', url, ...rest });

it.each([
  ['an env value', { ...run(), env: { ANYTHING: SECRET } }],
  ['a header', at('https://example.test', { headers: { Authorization: `Bearer ${SECRET}` } })],
  ['a flag’s value', run('--api-key', SECRET)],
  ['a joined flag', run(`--accessToken=${SECRET}`)],
  ['a docker variable', run('-e', `DB_PASSWORD=${SECRET}`)],
  ['a header argument', run('--header', `Authorization: Bearer ${SECRET}`)],
  ['a connection string', run(`postgres://me:${SECRET}@db/app`)],
  ['a SQL Server connection string', run(`Server=db;User Id=sa;Pwd=${SECRET};`)],
  ['a shell line', run('-c', `serve --token '${SECRET}' --quiet`)],
  ['JSON in an argument', run('--config', `{"apiKey":"${SECRET}"}`)],
  ['a query', at(`https://example.test/mcp?team=a&key=${SECRET}`)],
  ['a default', { ...run('${MY_TOKEN:-hunter2-hunter2}'), env: { A: '${B:-hunter2-hunter2}' } }],
  ['a helper', at('https://example.test', { headersHelper: `get-headers --password ${SECRET}` })],
])('keeps a secret in %s out of the list, a shared entry and text', (_place, entry) => {
  project.write('.mcp.json', { mcpServers: { one: entry } });
  expect(JSON.stringify([project.hub.list(), shareableEntry(project.server('one'))])).not.toContain('hunter2');
  expect(secretMasker(project.root)(`it said ${SECRET}.`)).toBe('it said ••••.');
});

it('finds tokens by their shape', () => {
  const [inPath, prefixed] = ['a1B2c3D4e5F6g7H8i9J0k1L2', 'ghp_notARealTokenAtAll'];
  project.write('.mcp.json', { mcpServers: { web: at(`https://example.test/s/${inPath}/mcp`), cli: run(prefixed) } });
  expect(project.hub.list().servers.map(({ command }) => command)).toEqual([
    'https://example.test/s/••••/mcp',
    'npx ••••',
  ]);
});

it('masks secrets from the environment, also once JSON or a URL has escaped them', () => {
  vi.stubEnv('SOME_PASSWORD', 'a"b c/d');
  expect(secretMasker(project.root)('a\\"b c/d and a%22b%20c%2Fd')).toBe('•••• and ••••');
});

it('leaves paths, settings and package names readable', () => {
  const env = {
    MEMORY_FILE_PATH: '/data/memory.json',
    APP_STAGE: 'production',
    REGION: 'us-east-1',
    API: 'https://example.test:8443/v2',
    PWD: '/srv/app',
    MAX_TOKENS: '4096',
  };
  project.write('.mcp.json', {
    mcpServers: { one: { ...run('-y', '@scope/server-auth@1.2.3', '--key-file', 'my key.pem'), env } },
  });
  expect(project.info('one').command).toBe('npx -y @scope/server-auth@1.2.3 --key-file "my key.pem"');
  const text = Object.values(env).join(' ');
  expect(secretMasker(project.root)(text)).toBe(text);
});

it('shows what trust would allow: variables that are sent, and settings that load code', () => {
  const env = { NODE_OPTIONS: '--require ./x.js', A: '${GITHUB_TOKEN}', TOKEN: 'setup && serve' };
  project.write('.mcp.json', { mcpServers: { one: { command: 'sh', args: ['-c', 'setup && serve'], env } } });
  expect(describeServer(project.server('one'))).toEqual({
    command: 'sh -c "setup && serve"',
    details: [
      'Environment: NODE_OPTIONS="--require ./x.js"',
      'Environment: A=${GITHUB_TOKEN}',
      'Environment: TOKEN=••••',
    ],
  });
});

it('turns another client’s entry into one for .mcp.json', () => {
  const local = { ...run('${workspaceFolder}', '--token', SECRET), env: { A: SECRET, B: '${input:api-key}' } };
  project.write('.vscode/mcp.json', {
    servers: { db: local, web: { url: 'https://example.test', headers: { Authorization: `Bearer ${SECRET}` } } },
  });
  expect(shareableEntry(project.server('db'))).toEqual({
    ...run('.', '--token', '${DB_SECRET}'),
    env: { A: '${A}', B: '${API_KEY}' },
  });
  expect(shareableEntry(project.server('web'))).toEqual(
    at('https://example.test', { headers: { Authorization: 'Bearer ${WEB_AUTHORIZATION}' } }),
  );
});

const ofUser = (entry) => project.writeHome('.claude.json', { mcpServers: { one: entry } });

it.each([
  ['a connection string', run('mssql-mcp', 'Server=db;User Id=sa;Pwd=hunter2 x;')],
  ['a key that no list knows', run('db-mcp', 'Server=db;Kennwort=hunter2')],
  ['a bare argument', run('db-mcp', 'db', 'sa', 'hunter2')],
  ['a joined short flag', run('db-mcp', '-phunter2')],
  ['a flag that no list knows', run('db-mcp', '--login=sa/hunter2@db')],
  ['a login with no scheme', run('db-mcp', 'sa:hunter2@tcp(db)/app')],
  ['a command line in one string', { command: 'serve -x hunter2' }],
  ['a URL’s path', at('https://example.test/hunter2/mcp')],
  ['a URL’s query', at('https://example.test/mcp?k=hunter2')],
  ['a password with a slash', run('db-mcp', 'mysql://sa:a/hunter2@db/app')],
  ['a default', run('db-mcp', '${LOGIN:-hunter2}')],
])('shows and shares nothing of %s in the user’s own config', (_place, entry) => {
  ofUser(entry);
  expect(JSON.stringify([project.hub.list(), shareableEntry(project.server('one'))])).not.toContain('hunter2');
});

it.each([
  run('db-mcp', 'db', 'sa', 'swordfish'),
  run('db-mcp', '--login', 'swordfish'),
  run('db-mcp', '--mode=read', 'swordfish'),
  run('db-mcp', 'KENNWORT=swordfish'),
  at('https://swordfish@example.test/mcp?k=swordfish'),
])('shows no plain word that nothing names as a setting, in %j', (entry) => {
  ofUser(entry);
  expect(JSON.stringify(project.hub.list())).not.toContain('swordfish');
});

it('shares only what is known to be harmless, though it shows named settings', () => {
  const harmless = [
    'run',
    '-i',
    '--rm',
    '-e',
    'GITHUB_TOKEN',
    'ghcr.io/github/github-mcp-server',
    '--port',
    '8080',
    './data',
  ];
  ofUser({ command: 'docker', args: [...harmless, '--stage', 'production', 'postgresql://app:app@db/app'] });
  expect(project.info('one').command).toBe(`docker ${harmless.join(' ')} --stage production postgresql://••••@db/app`);
  expect(shareableEntry(project.server('one')).args).toEqual([
    ...harmless,
    '--stage',
    '${ONE_SECRET_2}',
    'postgresql://${ONE_SECRET}@db/${ONE_SECRET_3}',
  ]);
});

it.each([
  [['-y', 'db-tools', 'swordfish']],
  [['--quiet', 'db-tools', 'swordfish']],
  [['run', 'server', 'swordfish']],
  [['--login', 'swordfish']],
])('takes no plain word in %j for the package', (args) => {
  ofUser(run(...args));
  expect(shareableEntry(project.server('one')).args.at(-1)).toMatch(/^\$\{ONE_SECRET/);
});

it.each([
  ['Server=db;User Id=sa;Pwd=open sesame;', 'open sesame'],
  ['Server=db; Password = swordfish ;', 'swordfish'],
  ['Driver={SQL Server};PWD={a;b}}c&d}', 'a;b}c&d'],
  ['Server=db;Kennwort=hunter2!', 'hunter2!'],
  ["host=db password='open sesame' dbname=app", 'open sesame'],
  ['host=db password=a&b|cd dbname=app', 'a&b|cd'],
  ['cache:6379,password=swordfish,ssl=true', 'swordfish'],
  ['postgres://sa:p%40ss%2Fword@db/app', 'p@ss/word'],
  ['mysql://sa:a/hunter2@10.0.0.5/app', 'a/hunter2'],
  ['redis://:p%40ssword@cache', 'p@ssword'],
  ['--dsn=sa:swordfish@tcp(db)/app', 'swordfish'],
  ['jdbc:oracle:thin:scott/swordfish@db:1521', 'swordfish'],
])('masks the password of %s where it is quoted alone', (connection, password) => {
  for (const entry of [run('db-mcp', connection), { ...run(), env: { DB: connection } }]) {
    project.write('.mcp.json', { mcpServers: { one: entry } });
    expect(secretMasker(project.root)(`sa may not use "${password}" on db`)).toBe('sa may not use "••••" on db');
  }
});

it('takes no part of a package, an image or an address for a password', () => {
  const args = ['npm:tools@1.2.3', 'acme/tools@latest', 'acme/tools@sha256:ab', 'git+https://example.test/tools@main'];
  project.write('.mcp.json', { mcpServers: { one: run(...args) } });
  expect(secretMasker(project.root)(args.join(' '))).toBe(args.join(' '));
});

it('keeps harmless parameters whole in history', () => {
  const commit = '3f786850e387550fdab836ed7e6dc881de23001b';
  const harmless = { commit, message: `Revert ${commit}`, issueKey: 'PROJ-12', key: 'Enter' };
  const secret = { apiKey: 'swordfish', nested: { key: SECRET }, note: 'Use ghp_notARealTokenAtAll here' };
  expect(redactorFor(project.root).value({ ...harmless, ...secret })).toEqual({
    ...harmless,
    ...{ apiKey: '••••', nested: { key: '••••' }, note: 'Use •••• here' },
  });
});

it('masks a default password only where it is one', () => {
  const env = { DATABASE_URL: 'postgresql://postgres:postgres@localhost/app', POSTGRES_PASSWORD: 'postgres' };
  ofUser({ ...run(), env });
  expect(secretMasker(project.root)('postgres at postgresql://postgres:postgres@db')).toBe(
    'postgres at postgresql://••••@db',
  );
});

it('never masks a schema, a value that is sent, or a result that a program reads', async () => {
  project.define({
    one: { ...faultyServer('engines'), env: { URL: 'postgresql://postgres:postgres@db', DB_PASSWORD: 'sqlite' } },
  });
  const [{ inputSchema }] = (await project.hub.tools('one', PATIENCE)).tools;
  expect(inputSchema.properties.engine.enum).toEqual(['postgres', 'sqlite']);
  const call = async (engine, options) => resultText(await project.hub.call('one', 'use', { engine }, options));
  expect([await call('postgres'), await call('sqlite'), await call('sqlite', { exact: true })]).toEqual([
    'postgres',
    '••••',
    'sqlite',
  ]);
});

it('spells out what the trust prompt would hide', () => {
  const entry = { ...run('safe\u202Esj.live', 'a\u{E0041}'), env: { 'A\nB\u200B': '' }, cwd: 'x\u2060' };
  project.write('.mcp.json', { mcpServers: { one: entry } });
  expect(project.info('one')).toMatchObject({
    command: 'npx safe[U+202E]sj.live a[U+E0041]',
    details: ['Environment: A\\u000aB[U+200B]=', 'Folder: x[U+2060]'],
  });
});

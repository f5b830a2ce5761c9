// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write their variables this way
import { expect, it, vi } from 'vitest';
import { describeServer, shareableEntry } from '../../src/mcp/describe.ts';
import { secretMasker } from '../../src/mcp/vault.ts';
import { useProject } from './support/project.ts';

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
  const env = { MEMORY_FILE_PATH: '/data/memory.json', NODE_ENV: 'production', MAX_TOKENS: '4096' };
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

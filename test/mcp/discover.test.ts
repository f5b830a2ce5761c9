// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write their variables this way
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { configFiles } from '../../src/mcp/config/locations.ts';
import { replaceVariables } from '../../src/mcp/config/variables.ts';
import { discoverServers } from '../../src/mcp/discover.ts';
import { launchOf } from '../../src/mcp/launch.ts';
import { useProject } from './support/project.ts';

const project = useProject();
const entry = { command: 'node' };
const under = (key, name) => ({ [key]: { [name]: entry } });
const toml = (name) => `[mcp_servers.${name}]\ncommand = "node"\n`;
const launch = (name, inputs = {}) => launchOf(project.server(name), project.server(name).spec, inputs);
const found = () =>
  discoverServers(project.root).servers.map(({ name, source }) => `${name} ${source.scope} ${source.path}`);

describe('finding', () => {
  it('ignores spaces around a command or URL', () => {
    project.write('.mcp.json', { mcpServers: { a: { command: ' node ' }, b: { url: ' https://example.com ' } } });
    expect([launch('a').command, launch('b').url]).toEqual(['node', 'https://example.com']);
  });

  it.runIf(process.platform === 'linux')('reads the project and user files of every client', () => {
    project.write('.mcp.json', under('mcpServers', 'a'));
    project.write('.vscode/mcp.json', '// mine\n{"servers": {"b": {"command": "node",},},}');
    project.write('.vscode/settings.json', { mcp: under('servers', 'c') });
    project.write('.github/mcp.json', { d: { type: 'local', ...entry } });
    project.write('.cursor/mcp.json', under('mcpServers', 'e'));
    project.write('.codex/config.toml', toml('f'));
    project.write('.gemini/settings.json', under('mcpServers', 'g'));
    const projects = { [project.root]: under('mcpServers', 'h'), '/elsewhere': under('mcpServers', 'other') };
    project.writeHome('.claude.json', { ...under('mcpServers', 'i'), projects });
    project.writeHome('.config/Code/User/mcp.json', under('servers', 'j'));
    project.writeHome('.config/Code/User/profiles/x1/mcp.json', under('servers', 'k'));
    project.writeHome('.copilot/mcp-config.json', under('mcpServers', 'l'));
    project.writeHome('.config/Claude/claude_desktop_config.json', under('mcpServers', 'm n'));
    project.writeHome('.cursor/mcp.json', under('mcpServers', 'o'));
    project.writeHome('.codex/config.toml', toml('p'));
    project.writeHome('.gemini/settings.json', under('mcpServers', 'q'));
    expect(found()).toEqual([
      'h local ~/.claude.json',
      'a project .mcp.json',
      'i user ~/.claude.json',
      'b project .vscode/mcp.json',
      'c project .vscode/settings.json',
      'd project .github/mcp.json',
      'e project .cursor/mcp.json',
      'f project .codex/config.toml',
      'g project .gemini/settings.json',
      'j user ~/.config/Code/User/mcp.json',
      'k user ~/.config/Code/User/profiles/x1/mcp.json',
      'l user ~/.copilot/mcp-config.json',
      'm n user ~/.config/Claude/claude_desktop_config.json',
      'o user ~/.cursor/mcp.json',
      'p user ~/.codex/config.toml',
      'q user ~/.gemini/settings.json',
    ]);
  });

  it('knows the macOS and Windows folders, and the variables that move them', () => {
    const paths = (root, machine) => configFiles(root, machine).map(({ file }) => file);
    expect(paths('/Users/u/p', { platform: 'darwin', home: '/Users/u', env: { CODEX_HOME: '/Users/u/cx' } })).toEqual(
      expect.arrayContaining([
        '/Users/u/Library/Application Support/Claude/claude_desktop_config.json',
        '/Users/u/cx/config.toml',
      ]),
    );
    const env = { APPDATA: 'D:\\Roaming', CLAUDE_CONFIG_DIR: 'D:\\cc' };
    expect(paths('C:\\p', { platform: 'win32', home: 'C:\\Users\\u', env })).toEqual(
      expect.arrayContaining([
        'D:\\Roaming\\Code\\User\\mcp.json',
        'D:\\cc\\.claude.json',
        'C:\\p\\.vscode\\mcp.json',
        'C:\\Users\\u\\.cursor\\mcp.json',
      ]),
    );
  });

  it('looks for .mcp.json in every parent folder, and for Copilot’s file as far as the git root', () => {
    project.write('.git/HEAD', '');
    project.write('.mcp.json', under('mcpServers', 'top'));
    project.write('../.github/mcp.json', under('mcpServers', 'beyond'));
    project.write('../.mcp.json', under('mcpServers', 'outside'));
    const { servers } = discoverServers(join(project.root, 'packages/app'));
    expect(servers.map(({ name, source }) => [name, source.path, source.scope])).toEqual([
      ['top', '../../.mcp.json', 'project'],
      ['outside', '../../../.mcp.json', 'project'],
    ]);
  });

  it('says which definition wins, and passes over one that is switched off', () => {
    project.write('.mcp.json', under('mcpServers', 'git'));
    project.write('.codex/config.toml', `${toml('db')}enabled = false\n${toml('off')}enabled = false`);
    project.writeHome('.cursor/mcp.json', { mcpServers: { git: entry, db: entry } });
    expect(project.info('git')).toMatchObject({ source: { path: '.mcp.json' }, shadowed: [{ client: 'Cursor' }] });
    expect(project.info('db')).toMatchObject({ source: { client: 'Cursor' }, status: 'idle' });
    expect(project.info('off')).toMatchObject({
      status: 'unavailable',
      reason: expect.stringContaining('switched off'),
    });
  });

  it('lets no bad file or entry hide another, and quotes no file', () => {
    project.write('.vscode/mcp.json', '{\n"servers": {"a": {"env": {"T": "hunter2-secret" "x"}}}}');
    project.write('.codex/config.toml', 'token = "hunter2-secret" oops');
    project.write('.cursor/mcp.json', { mcpServers: [] });
    project.write('.mcp.json', {
      mcpServers: { no: null, args: { ...entry, args: 'a b' }, ws: { type: 'ws', url: 'ws://x' }, good: entry },
    });
    const { servers, problems } = project.hub.list();
    expect(servers.map(({ status }) => status)).toEqual(['unavailable', 'unavailable', 'unavailable', 'untrusted']);
    expect(servers[1].reason).toContain('"args" must be a list');
    expect(problems.map(({ message }) => message)).toEqual([
      expect.stringContaining('comma expected at line 2'),
      expect.stringContaining('"mcpServers" must be an object'),
      expect.stringContaining('not valid TOML at line 1'),
    ]);
    expect(JSON.stringify(problems)).not.toContain('hunter2');
  });

  it.each(['utf8', 'utf16le'])('reads %s with a byte order mark', (encoding) => {
    project.write('.mcp.json', Buffer.from(`\uFEFF${JSON.stringify(under('mcpServers', 'é'))}\r\n`, encoding));
    expect(found()).toEqual(['é project .mcp.json']);
  });

  it('refuses Windows-1252 instead of garbling a name', () => {
    project.write('.mcp.json', Buffer.from(JSON.stringify(under('mcpServers', 'é')), 'latin1'));
    expect(found()).toEqual([]);
    expect(project.hub.list().problems[0].message).toContain('line 1, column 17 is not UTF-8');
  });
});

describe('variables', () => {
  it('follows each client’s own syntax', () => {
    vi.stubEnv('V', 'value');
    const args = ['${V}', '$V', '${env:V}', '${NONE:-fallback}', '${workspaceFolderBasename}'];
    project.write('.mcp.json', { mcpServers: { shared: { ...entry, args } } });
    project.write('.vscode/mcp.json', { servers: { code: { ...entry, args } } });
    project.write('.gemini/settings.json', { mcpServers: { gemini: { ...entry, args, env: { E: '$NONE' } } } });
    project.write('.codex/config.toml', `${toml('codex')}args = ${JSON.stringify(args)}`);
    expect(launch('shared').args).toEqual(['value', '$V', 'value', 'fallback', 'project']);
    expect(launch('code').args).toEqual(['${V}', '$V', 'value', '${NONE:-fallback}', 'project']);
    expect(launch('gemini')).toMatchObject({
      args: ['value', 'value', '${env:V}', 'fallback', args[4]],
      env: { E: '' },
      problems: [],
    });
    expect(launch('codex').args).toEqual(args);
    expect(['win32', 'linux'].map((platform) => replaceVariables('%V%', 'gemini', () => 'x', platform))).toEqual([
      'x',
      '%V%',
    ]);
  });

  it('reads env files, numbers, nulls and Codex’s named variables', () => {
    vi.stubEnv('TOKEN', 'abc');
    project.write('.env', '# note\r\nA="one two"\r\nB=file\r\n');
    project.write('.vscode/mcp.json', {
      servers: { code: { ...entry, envFile: '${workspaceFolder}/.env', env: { B: 2, C: null } } },
    });
    project.write(
      '.codex/config.toml',
      '[mcp_servers.web]\nurl = "http://127.0.0.1/"\nbearer_token_env_var = "TOKEN"\nenv_http_headers = { X = "TOKEN", Y = "NONE" }',
    );
    expect(launch('code').env).toEqual({ A: 'one two', B: '2', C: null });
    expect(launch('web').headers).toEqual({ Authorization: 'Bearer abc', X: 'abc' });
  });
});

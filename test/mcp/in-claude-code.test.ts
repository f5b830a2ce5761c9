// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write their variables this way
// Each case is what Claude Code 2.1.358 was seen to do.
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { launchOf } from '../../src/mcp/launch.ts';
import { readinessOf } from '../../src/operations/readiness.ts';
import { installPlugin } from '../support/plugins.ts';
import { useProject } from './support/project.ts';

const project = useProject();
const entry = { command: 'node' };
const one = (fields) => ({ mcpServers: { one: { ...entry, ...fields } } });
const plain = JSON.stringify(one());
const launch = (name = 'one') => launchOf(project.server(name), project.server(name).spec, {});
const warnings = (target = 'claude-skill', name = 'one') =>
  readinessOf(project.root, { serverIds: [name, ''], tracked: false }, target, 'FILE').problems.map(
    ({ code, message }) => `${code} ${message}`,
  );

it.each([
  ['a comment', `// Ours\n${plain}`, /UNKNOWN.*plain JSON/],
  ['a trailing comma', plain.replace(/}$/, ',}'), /UNKNOWN.*plain JSON/],
  ['UTF-16', Buffer.from(`\uFEFF${plain}`, 'utf16le'), /UNKNOWN.*UTF-8/],
  ['a bare map', one().mcpServers, /UNKNOWN.*only "mcpServers"/],
  ['a URL with no type', one({ command: undefined, url: 'https://example.test' }), /UNKNOWN.*Add "type"/],
  ['Copilot’s type', one({ type: 'local' }), /UNKNOWN.*Write "stdio"/],
  ['a number in env', one({ env: { PORT: 80 } }), /UNKNOWN.*Put quotes/],
  ['an editor’s variable', one({ args: ['${input:x}'] }), /UNKNOWN.*does not fill in \$\{input:x\}/],
  ['cwd', one({ cwd: 'tools' }), /DIFFERS.*ignores "cwd"/],
  ['disabled', one({ disabled: true }), /DIFFERS.*ignores "disabled", and starts it/],
  ['an unset variable', one({ env: { T: '${UNSET}' } }), /DIFFERS.*starts it with the text \$\{UNSET\}/],
])('warns of %s in .mcp.json, in the export and in the list', (_, content, warning) => {
  project.write('.mcp.json', content);
  expect(warnings()).toEqual([expect.stringMatching(warning)]);
  expect(warnings()[0]).toContain(project.info('one').inClaudeCode[0]);
});

it.each([
  ['.mcp.json', `\uFEFF${plain}`],
  ['../.mcp.json', plain],
])('finds no fault with %s, above the git root too', (path, content) => {
  project.write('.git/HEAD', '');
  project.write(path, content);
  expect(warnings()).toEqual([]);
  expect(project.info('one').status).toBe('untrusted');
});

it('lets any client’s server do only for the other targets', () => {
  project.write('.cursor/mcp.json', one());
  expect(warnings()).toEqual([expect.stringContaining('Claude Code does not know')]);
  expect([warnings('agent-skill'), warnings('agent-skill', 'nowhere').length]).toEqual([[], 1]);
});

it('says so when Claude Code falls back to another definition', () => {
  project.write('.mcp.json', `// Ours\n${plain}`);
  project.writeHome('.claude.json', one());
  expect(warnings()).toEqual([expect.stringMatching(/runs the one in ~\/.claude.json.*plain JSON/)]);
});

it.each([
  ['.claude/settings.local.json', () => ({ disabledMcpjsonServers: ['one'] }), 'disabledMcpjsonServers'],
  ['.claude/settings.json', () => ({ deniedMcpServers: [{ serverName: 'one' }] }), 'deniedMcpServers'],
  ['../home/.claude/settings.json', () => ({ disabledMcpjsonServers: ['one'] }), '~/.claude/settings.json'],
  ['../home/.claude.json', (root) => ({ projects: { [root]: { disabledMcpjsonServers: ['one'] } } }), '~/.claude.json'],
  ['../home/.claude.json', (root) => ({ projects: { [root]: { disabledMcpServers: ['one'] } } }), '/mcp'],
])('leaves a server off that %s switches off', (path, content, cause) => {
  project.define(one().mcpServers);
  project.write(path, content('/another'));
  expect(warnings()).toHaveLength(path.endsWith('.claude.json') ? 0 : 1);
  project.write(path, content(project.root));
  expect(warnings()).toEqual([expect.stringContaining(cause)]);
  expect(project.info('one')).toMatchObject({ status: 'unavailable', reason: expect.stringContaining(cause) });
});

it('takes variables from the user’s settings first, none from the project’s, and keeps an empty one', () => {
  vi.stubEnv('BOTH', 'process');
  vi.stubEnv('EMPTY', '');
  project.writeHome('.claude/settings.json', { env: { BOTH: 'settings' } });
  project.write('.claude/settings.json', { env: { THEIRS: 'project' } });
  project.write('.mcp.json', one({ args: ['${BOTH}', '${THEIRS:-unset}', '${EMPTY:-x}'] }));
  expect(launch()).toMatchObject({ args: ['settings', 'unset', ''], env: { BOTH: 'settings' }, problems: [] });
  expect(warnings()).toEqual([]);
});

describe('a plugin’s servers', () => {
  const names = () => project.hub.list().servers.map(({ name, status }) => `${name} ${status}`);

  it('have its names and variables, from its file and its manifest', () => {
    const folder = installPlugin(project, 'listed@shop', {
      '.claude-plugin/plugin.json': { name: 'kit', mcpServers: { inline: { ...entry, args: ['${user_config.key}'] } } },
      '.mcp.json': { bare: { ...entry, args: ['${CLAUDE_PLUGIN_ROOT}/a.js', '${CLAUDE_PLUGIN_DATA}'] } },
    });
    expect(names()).toEqual(['plugin:kit:inline unavailable', 'plugin:kit:bare idle']);
    expect(project.info('plugin:kit:inline').inputs).toMatchObject([{ id: 'user_config.key' }]);
    expect(launch('plugin:kit:bare').args).toEqual([
      `${folder}/a.js`,
      join(project.home, '.claude/plugins/data/listed-shop'),
    ]);
    expect(warnings('claude-skill', 'plugin:kit:bare')).toEqual([]);
    project.write('.claude/settings.local.json', { enabledPlugins: { 'listed@shop': false } });
    expect(names()).toEqual([]);
  });

  it('are absent if it was installed for another project', () => {
    installPlugin(project, 'kit@shop', { '.mcp.json': one() }, { projectPath: project.home });
    expect(names()).toEqual([]);
  });

  it('need trust if it comes with the project', () => {
    project.write('.claude/skills/a/.claude-plugin/plugin.json', { name: 'kit' });
    project.write('.claude/skills/a/.mcp.json', one());
    expect(names()).toEqual(['plugin:kit:one untrusted']);
  });
});

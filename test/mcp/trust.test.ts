import { expect, it } from 'vitest';
import { callOnce } from '../../src/mcp/call-once.ts';
import { discoverServers } from '../../src/mcp/discover.ts';
import { isServerTrusted, trustHooks, untrustedHooks } from '../../src/project/trust.ts';
import { eventually, faultyServer, isRunning, PATIENCE, useProject } from './support/project.ts';

const project = useProject();

it('starts no untrusted server, whatever is asked of it', async () => {
  project.write('.mcp.json', { mcpServers: { one: faultyServer() } });
  project.hub.connect();
  project.hub.refresh();
  expect((await project.hub.tools('one', PATIENCE)).server.status).toBe('untrusted');
  await expect(project.hub.signIn('one')).rejects.toThrow('not trusted');
  await expect(callOnce(project.root, { server: 'one', tool: 'pid', arguments: {} })).rejects.toThrow(
    'runsheet trust one',
  );
  expect(project.exists('plain.pid')).toBe(false);
});

it.each([
  { command: 'other' },
  { args: ['x'] },
  { env: { A: '1' } },
  { cwd: '..' },
  { url: 'http://127.0.0.1/' },
  { headers: { A: '1' } },
  { headersHelper: 'x' },
])('asks again after the change %j', (change) => {
  project.define({ one: { command: 'node' } });
  expect(project.info('one').status).toBe('idle');
  project.write('.mcp.json', { mcpServers: { one: { command: 'node', ...change } } });
  expect(project.info('one').status).toBe('untrusted');
});

it('asks again for a changed env file or another folder, but not for a reformatted file', () => {
  project.write('.env', 'A=1');
  project.define({ one: { command: 'node', envFile: '.env' } });
  project.write(
    '.mcp.json',
    '{"mcpServers": {"two": {"command": "x"}, "one": {"envFile": ".env", "command": "node"}}}',
  );
  expect(project.info('one').status).toBe('idle');
  for (const file of ['.mcp.json', '.env']) project.write(`copy/${file}`, project.read(file));
  expect(discoverServers(`${project.root}/copy`).servers.some(isServerTrusted)).toBe(false);
  project.write('.env', 'A=2');
  expect(project.info('one').status).toBe('untrusted');
});

it('ends a running server whose definition has changed', async () => {
  project.define({ one: faultyServer() });
  await project.hub.tools('one', PATIENCE);
  project.write('.mcp.json', { mcpServers: { one: faultyServer('pages') } });
  expect(project.info('one').status).toBe('untrusted');
  await eventually(() => expect(isRunning(project.read('plain.pid'))).toBe(false));
});

it('trusts each hook by its trigger and action, in this project only', () => {
  const hook = (id) => ({ id, name: id, when: { event: 'workflowStart' }, action: { serverId: 's', toolName: id } });
  const workflow = { mcpHooks: [hook('a'), hook('b')], slashCommandOptions: { hooks: { Stop: [{ command: 'x' }] } } };
  const untrusted = (change) => untrustedHooks(project.root, { ...workflow, ...change });
  trustHooks(project.root, workflow, { mcpHookIds: ['a'] });
  expect(untrusted()).toEqual({ shell: true, mcpHookIds: ['b'] });
  trustHooks(project.root, workflow);
  expect(untrusted({ nodes: [], mcpHooks: [{ ...hook('a'), name: 'Renamed' }] })).toEqual({
    shell: false,
    mcpHookIds: [],
  });
  const changed = [
    { ...hook('a'), when: { event: 'workflowEnd' } },
    { ...hook('b'), action: { serverId: 'other', toolName: 'b' } },
  ];
  expect(untrusted({ mcpHooks: changed }).mcpHookIds).toEqual(['a', 'b']);
  expect(untrusted({ slashCommandOptions: { hooks: { Stop: [{ command: 'y' }] } } }).shell).toBe(true);
  expect(untrustedHooks(project.home, workflow)).toEqual({ shell: true, mcpHookIds: ['a', 'b'] });
  expect(untrustedHooks(project.root, {})).toEqual({ shell: false, mcpHookIds: [] });
});

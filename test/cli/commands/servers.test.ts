import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { remoteEverything, signInService } from '../../mcp/support/listeners.ts';
import { eventually, faultyServer, isRunning, PATIENCE, useProject } from '../../mcp/support/project.ts';
import { realServer } from '../../support/sandbox.ts';
import { workflowOf } from '../../support/workflows.ts';

const project = useProject();
const patiently = (...args) => project.run([...args, '--timeout', String(PATIENCE)]);

it('says how to add a server when there is none', async () => {
  expect(await project.run(['servers', '--json'])).toMatchObject({
    code: 0,
    stdout: '[]\n',
    stderr: expect.stringContaining('.mcp.json'),
  });
});

it('goes from untrusted to listing and calling', async () => {
  project.write('.mcp.json', { mcpServers: { everything: { ...realServer('everything'), env: { KEY: 'hunter2' } } } });
  project.writeHome('.cursor/mcp.json', { mcpServers: { dies: faultyServer('dies') } });
  expect(await patiently('tools', 'everything')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('runsheet trust everything'),
  });
  expect((await project.run(['trust', 'everything'])).stdout).toMatch(/server-everything.*KEY=••••/s);
  expect(JSON.parse((await patiently('servers', '--json')).stdout)).toMatchObject([
    { name: 'everything', source: '.mcp.json', status: 'available', toolCount: expect.any(Number) },
    {
      name: 'dies',
      source: '~/.cursor/mcp.json',
      status: 'unavailable',
      error: expect.stringContaining('Cannot log in'),
    },
  ]);
  expect((await patiently('tools', 'everything')).stdout).toContain('get-sum(a: number, b: number)');
  const echoed = await patiently('call', 'everything', 'echo', '--args', '{"message": "\\u001b[2J"}');
  expect(echoed).toEqual({ code: 0, stdout: 'Echo: \\u{1b}[2J\n', stderr: '' });
});

it('exits 1 for a tool’s error and 2 for bad usage', async () => {
  project.define({ files: realServer('filesystem', '.') });
  const failed = await patiently('call', 'files', 'read_text_file', '--args', '{"path": "missing"}', '--json');
  expect([failed.code, JSON.parse(failed.stdout).isError]).toEqual([1, true]);
  expect(await project.run(['call', 'files', 'x', '--args', '{"id": 9007199254740993}'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('9007199254740993 has more digits'),
  });
  expect(await project.run(['call', 'files', 'x', '--args', '[]'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('JSON object'),
  });
  expect(await project.run(['tools', 'file'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "files"?'),
  });
});

it('prints the hooks that it trusts, and trusts nothing if one name is wrong', async () => {
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'make tidy' }] }] };
  const action = { serverId: 'log', mode: 'detailed', toolName: 'add', parameterValues: { line: 'done' } };
  const mcpHooks = [{ id: 'h', name: 'Log', enabled: true, required: false, when: { event: 'workflowEnd' }, action }];
  project.write('flow.json', workflowOf('start>end', [], { slashCommandOptions: { hooks }, mcpHooks }));
  expect((await project.run(['trust', 'flow.json', 'nobody'])).code).toBe(2);
  expect(project.exists('../home/runsheet/trust')).toBe(false);
  expect((await project.run(['trust', 'flow.json'])).stdout).toBe(
    'Trusted the hooks of flow.json:\n  command, on Stop: make tidy\n  "Log", on workflowEnd: log add {"line":"done"}\n',
  );
  expect(project.exists('../home/runsheet/trust')).toBe(true);
});

it('signs in from the terminal', async () => {
  const { origin } = await remoteEverything(onTestFinished, { signIn: await signInService(onTestFinished) });
  project.define({ web: { type: 'http', url: `${origin}/mcp` } });
  const child = project.start(['servers', '--sign-in', 'web', '--timeout', String(PATIENCE)]);
  const output = child.stdout.toArray();
  const [prompt] = await once(child.stderr, 'data');
  await fetch(/http\S+/.exec(prompt)[0]);
  expect((await output).join('')).toContain('web: available');
  expect((await patiently('servers', '--forget', 'web')).stdout).toContain('web: needs sign-in');
});

it.each(['SIGINT', 'SIGKILL'])('leaves no server behind a shell running after %s', async (signal) => {
  const { command, args } = faultyServer('stubborn');
  project.define({ one: { command: 'sh', args: ['-c', '"$@"; true', 'sh', command, ...args] } });
  const child = project.start(['call', 'one', 'hang']);
  await eventually(() => expect(project.exists('called')).toBe(true));
  const pid = project.read('stubborn.pid');
  expect(isRunning(pid)).toBe(true);
  child.kill(signal);
  await eventually(() => expect(isRunning(pid)).toBe(false));
});

import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { createSandbox } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { FILE, install, latestRun, sessionOf } from './support.ts';
import { directStep, HUMIDITY, ruleStep, weatherCall } from './tool-steps.ts';

async function projectWith(workflow) {
  const project = createSandbox();
  onTestFinished(project.remove);
  await install(project, workflow);
  return project;
}

const pathOf = ({ steps }) => steps.map(({ nodeId }) => nodeId).join(' ');

it('a rule decides on a direct result, and history shows the call', async () => {
  const nodes = [step('weather', 'mcp', { ...weatherCall('Chicago'), direct: true }, HUMIDITY), ruleStep('humid')];
  const project = await projectWith(
    workflowOf('start>weather weather>humid humid.yes>warn humid.no>end warn>end', nodes),
  );
  const { stdout } = await sessionOf(project).step('start');
  expect(stdout).toMatch(/Next: .*warn/);
  const { steps, id } = await latestRun(project);
  expect(steps[1]).toMatchObject({
    by: 'runsheet',
    output: '{"humidity":82}',
    call: { server: 'everything', tool: 'get-structured-content', parameters: { location: 'Chicago' } },
  });
  expect((await project.run(['history', id])).stdout).toContain(
    'everything get-structured-content {"location":"Chicago"}',
  );
});

it('the calls of a for-each share one connection, and the agent gets every result', async () => {
  const nodes = [
    step('each', 'forEach', { items: '{{inputs.list}}' }),
    directStep('toggle', 'everything toggle-simulated-logging'),
    step('sum', 'prompt', { prompt: 'Summarize {{steps.each}}' }),
  ];
  const inputs = [{ name: 'list' }];
  const project = await projectWith(
    workflowOf('start>each each.each>toggle toggle>each each.done>sum sum>end', nodes, { inputs }),
  );
  const { stdout } = await sessionOf(project).step('start', '--input', 'list=[1,2]');
  // The tool stops its logging only in the session in which it was started.
  expect(stdout).toMatch(/2 calls.*\n.*steps\.each.*Started simulated.*Stopped simulated/);
});

it('an error takes the failure path', async () => {
  const read = directStep('read', 'files read_text_file', { path: 'missing.txt' }, { onFailure: true });
  const project = await projectWith(workflowOf('start>read read>end read.failure>create create>end', [read]));
  expect((await sessionOf(project).step('start')).stdout).toMatch(/it failed.*ENOENT.*Next: .*create/s);
});

it('a run that a call has failed makes that call again on a retry', async () => {
  const project = await projectWith(
    workflowOf('start>read read>end', [directStep('read', 'files read_text_file', { path: 'a.txt' })]),
  );
  const session = sessionOf(project);
  expect((await session.step('start')).code).toBe(1);
  project.write('a.txt', 'Here');
  await session.walk('read --retry');
  const run = await latestRun(project);
  expect([run.status, pathOf(run), run.steps[2].output]).toEqual(['completed', 'start read read', 'Here']);
});

it('a slow call fails at its timeout', async () => {
  const slow = directStep('slow', 'everything trigger-long-running-operation', { duration: 60, steps: 1 });
  slow.data.timeoutSeconds = 1;
  const project = await projectWith(workflowOf('start>slow slow>end', [slow]));
  await sessionOf(project).step('start');
  expect(await latestRun(project)).toMatchObject({ status: 'failed', reason: expect.stringMatching(/1 s/) });
});

it('a changed call starts no run until it is trusted again', async () => {
  const writing = (path) =>
    workflowOf('start>write write>end', [directStep('write', 'files write_file', { path, content: 'Text' })]);
  const project = await projectWith(writing('a.txt'));
  project.write(FILE, writing('b.txt'));
  expect((await project.run(['export', FILE])).stderr).toContain('EXPORT_DIRECT_UNTRUSTED');
  const session = sessionOf(project);
  expect((await session.step('start')).stderr).toContain('has not trusted its call');
  expect(project.exists('b.txt')).toBe(false);
  expect((await project.run(['trust', FILE])).stdout).toContain(
    '"write", a direct step: files write_file {"path":"b.txt"',
  );
  await session.walk('start');
  expect(project.read('b.txt')).toBe('Text');
});

const COPY = [
  directStep('read', 'files read_text_file', { path: '{{inputs.from}}' }),
  step('shout', 'shell', { command: 'echo "$TEXT!"', env: { TEXT: '{{steps.read}}' } }),
  directStep('write', 'files write_file', { path: 'copy.txt', content: '{{steps.shout}}' }),
];
const copying = () =>
  workflowOf('start>read read>shout shout>write write>end', COPY, { inputs: [{ name: 'from', required: true }] });

it('a reply lists calls and commands in the order in which they were made', async () => {
  const project = await projectWith(copying());
  project.write('a.txt', 'Hello');
  const { stdout } = await sessionOf(project).step('start', '--input', 'from=a.txt');
  expect(stdout).toMatch(/call of `read`.*ran `shout`.*call of `write`/s);
});

it('run prints a call before the next one has ended, and a killed run shows as interrupted', async () => {
  const nodes = [
    directStep('quick', 'everything echo', { message: 'Hello' }),
    directStep('slow', 'everything trigger-long-running-operation', { duration: 20, steps: 1 }),
  ];
  const project = await projectWith(workflowOf('start>quick quick>slow slow>end', nodes));
  const child = project.start(['run', FILE]);
  const [printed] = await once(child.stdout, 'data');
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(String(printed)).toBe('done: quick\n  | Echo: Hello\n');
  expect(await latestRun(project)).toMatchObject({
    status: 'interrupted',
    reason: expect.stringContaining('Runsheet'),
  });
});

it('a signal breaks off a direct call, which does not count as failed', async () => {
  const nodes = [
    directStep('quick', 'everything echo', { message: 'Hello' }),
    directStep('slow', 'everything trigger-long-running-operation', { duration: 20, steps: 1 }),
  ];
  const project = await projectWith(workflowOf('start>quick quick>slow slow>end', nodes));
  const child = project.start(['run', '--headless', FILE]);
  await once(child.stdout, 'data');
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([143, null]);
  expect(await latestRun(project)).toMatchObject({ status: 'interrupted', done: ['start', 'quick'] });
});

it('run starts no agent for a workflow that needs no model, and can resume it', async () => {
  const project = await projectWith(copying());
  expect((await project.run(['run', FILE])).stderr).toContain('--input from=VALUE');
  expect(await project.run(['run', FILE, 'a.txt'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('ENOENT'),
  });
  project.write('a.txt', 'Hello');
  expect(await project.run(['run', FILE, '--resume'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('done: write'),
  });
  expect(project.read('copy.txt')).toBe('Hello!');
  expect(await latestRun(project)).toMatchObject({ status: 'completed', workflow: { file: FILE } });
});

it('run needs trust for the commands of an untracked workflow', async () => {
  const project = createSandbox();
  onTestFinished(project.remove);
  project.write(FILE, workflowOf('start>make make>end', [step('make', 'shell', { command: 'echo > made' })]));
  expect(await project.run(['run', FILE])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('runsheet trust'),
  });
  expect(project.exists('made')).toBe(false);
  await project.run(['trust', FILE]);
  expect((await project.run(['run', FILE])).code).toBe(0);
  expect(project.exists('made')).toBe(true);
});

it('a run with no agent that is stopped by a signal can be resumed', async () => {
  const stop = step('stop', 'shell', {
    command: 'test -e once || { echo > once; kill -INT $PPID; while :; do :; done; }',
  });
  const project = await projectWith(workflowOf('start>stop stop>end', [stop]));
  expect((await project.run(['run', FILE])).code).toBe(130);
  expect(await latestRun(project)).toMatchObject({ status: 'interrupted', reason: expect.stringContaining('SIGINT') });
  expect((await project.run(['run', FILE, '--resume'])).code).toBe(0);
});

import { afterEach, beforeEach, expect, test } from 'vitest';
import { command, forEach, workflowWithLimits } from '../engine/support.ts';
import { createSandbox } from '../support/sandbox.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';
import { historyOf, install, latestRun, sessionOf } from './support.ts';

let project: ReturnType<typeof createSandbox>;
beforeEach(() => {
  project = createSandbox();
});
afterEach(() => project.remove());

const CURRENT = { schemaVersion: '1.5.0' };
const gate = (name, text, data = {}) => command(name, { command: text, required: true, ...data });

test('a fix that breaks an earlier check is caught in the reply to that fix', async () => {
  const wires = 'start>lint lint>tests tests>end lint.failure>tidy tidy>lint*2 tests.failure>fix fix>tests*2';
  const nodes = [gate('lint', 'test ! -f untidy'), gate('tests', 'test -f fixed')];
  await install(project, workflowWithLimits(wires, nodes, CURRENT), {});
  const session = sessionOf(project);
  await session.walk('start');
  project.write('fixed', '');
  project.write('untidy', '');
  const { stdout } = await session.step('fix');
  expect(stdout).toMatch(/`lint` again, because files have changed: it failed.*\nNext: `tidy`/);
});

test('the reply to a recheck that fails the run says once that files have changed', async () => {
  const nodes = [gate('lint', 'test ! -f untidy')];
  await install(project, workflowOf('start>lint lint>notes notes>end', nodes, CURRENT), {});
  const session = sessionOf(project);
  await session.walk('start');
  project.write('untidy', '');
  const { stdout } = await session.step('notes');
  expect(stdout).toContain('Runsheet ran `lint` again, because files have changed: it failed. It exited with code 1.');
  expect(stdout).toContain('The run has failed. "lint" failed its recheck. It exited with code 1.');
  expect(stdout.match(/changed/g)).toHaveLength(1);
});

test.each([
  [true, 'x\nx\n'],
  [false, 'x\n'],
])('a stale command from format 1.4.0 fails the run until its author sets recheck to %s', async (recheck, log) => {
  const shipping = (data, schemaVersion) =>
    workflowOf('start>ship ship>notes notes>end', [gate('ship', 'echo x >> ../shipped', data)], { schemaVersion });
  await install(project, shipping({}, '1.4.0'), {});
  const { stdout, stderr } = await project.run(['validate', '.runsheet/workflows/sample.json']);
  expect(stdout + stderr).toContain('Is this command a check');
  const session = sessionOf(project);
  await session.walk('start');
  project.write('notes.md', '');
  const failed = await session.step('notes');
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('Files have changed since "ship" passed') });
  expect(project.read('../shipped')).toBe('x\n');

  await install(project, shipping({ recheck }, '1.5.0'), {});
  await session.walk('notes --retry');
  expect([(await latestRun(project)).status, project.read('../shipped')]).toEqual(['completed', log]);
});

test('results follow two steps that swap their names during a run', async () => {
  const named = (first, second) => {
    const env = { FIRST: `{{steps.${first}}}`, SECOND: `{{steps.${second}}}` };
    const nodes = [
      { ...step('a'), name: first },
      { ...step('b'), name: second },
      gate('show', 'echo "$FIRST $SECOND" > ../shown', { env }),
    ];
    return workflowOf('start>a a>b b>c c>show show>end', nodes);
  };
  await install(project, named('x', 'y'), {});
  const session = sessionOf(project);
  await session.walk('start', 'x --output one', 'y --output two');
  await install(project, named('y', 'x'), {});
  await session.walk('c');
  expect(project.read('../shown')).toBe('one two\n');
});

test('a failed recheck returns to an item whose for-each has been renamed since', async () => {
  const named = (name) => {
    const env = { ITEM: `{{steps.${name}.item}}` };
    const nodes = [{ ...forEach('all', 'The files'), name }, gate('lint', 'test ! -f "$ITEM"', { env })];
    return workflowWithLimits(
      'start>all all.each>lint lint>all lint.failure>fix fix>lint*1 all.done>notes notes>end',
      nodes,
    );
  };
  await install(project, named('files'), {});
  const session = sessionOf(project);
  await session.walk('start', 'files --output ["first","second"]');
  await install(project, named('sources'), {});
  project.write('first', '');
  expect((await session.step('notes')).stdout).toContain('Next: `fix`');
  expect((await session.step('fix')).stdout).toContain('`lint`, for item 1 of 2: it failed. It exited with code 1.');
});

test('an export from before rechecks repeats a well-known test runner', async () => {
  await install(project, workflowOf('start>tests tests>notes notes>end', [gate('tests', 'npm test')], CURRENT), {});
  const planFile = '.claude/skills/sample/runsheet-plan.json';
  const plan = JSON.parse(project.read(planFile));
  plan.steps[1].command.recheck = undefined;
  project.write(planFile, { ...plan, protocol: 2 });
  project.write('package.json', { scripts: { test: 'test ! -e broken' } });
  const session = sessionOf(project);
  await session.walk('start');
  project.write('broken', '');
  expect((await session.step('notes')).stdout).toContain('again, because files have changed: it failed');
});

test('a failing end fails the run, and the retry that it dictates asks the decision again', async () => {
  const nodes = [decision('ready'), step('blocked', 'end', { outcome: 'failure', message: 'No approval yet.' })];
  await install(
    project,
    workflowOf('start>ready ready.yes>end ready.no>blocked', nodes, { ...CURRENT, tracking: true }),
    {},
  );
  const session = sessionOf(project);
  const failed = await session.step('start', '--branch', 'no');
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('The run has failed. No approval yet.') });
  await session.walk(/sample\.one (.* --retry.*)/.exec(failed.stdout)[1], 'ready --branch yes');
  expect((await latestRun(project)).status).toBe('completed');
});

test('a Skill step is done only when the workflow that it runs has completed', async () => {
  const inner = workflowOf('start>work work>gate gate>end', [gate('gate', 'test -f ok')], {
    ...CURRENT,
    id: 'inner',
    name: 'inner',
  });
  project.write('.runsheet/workflows/inner.json', inner);
  for (const verb of ['trust', 'export']) await project.run([verb, '.runsheet/workflows/inner.json']);
  await install(
    project,
    workflowOf('start>call call>end', [step('call', 'skill', { name: 'inner' })], { ...CURRENT, tracking: true }),
    {},
  );
  const session = sessionOf(project);
  const inInner = (...args) => project.run(['step', 'inner.one', ...args]);
  await session.walk('start');
  expect((await session.step('call')).stderr).toContain('/inner has not run');
  await inInner('start');
  expect((await session.step('call')).stderr).toContain('/inner is still running');
  await inInner('work');
  expect(await session.step('call')).toMatchObject({ code: 1, stdout: expect.stringContaining('"gate" failed') });

  project.write('ok', '');
  await inInner('gate', '--retry');
  await session.walk('call --retry');
  project.write('edited-since', '');
  expect((await session.step('call')).stdout).toContain(
    'a check of `call` again, because files have changed: it passed',
  );
  expect((await historyOf(project)).map(({ status }) => status)).toEqual(['completed', 'completed']);
});

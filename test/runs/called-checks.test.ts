import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { command, workflowWithLimits } from '../engine/support.ts';
import { createSandbox } from '../support/sandbox.ts';
import { step } from '../support/workflows.ts';
import { historyOf, sessionOf } from './support.ts';

let project: ReturnType<typeof createSandbox>;
beforeEach(() => {
  project = createSandbox();
});
afterEach(() => project.remove());

async function exportAs(name, wires, nodes, rest = {}) {
  const file = `.runsheet/workflows/${name}.json`;
  project.write(file, workflowWithLimits(wires, nodes, { schemaVersion: '1.5.0', id: name, name, ...rest }));
  for (const verb of ['trust', 'export']) expect(await project.run([verb, file])).toMatchObject({ code: 0 });
}

/** It fails while the file that the workflow's input names exists. */
const gate = (data = {}) =>
  command('gate', { command: 'test ! -e "$FILE"', env: { FILE: '{{inputs.file}}' }, required: true, ...data });

/** It checks, and then deploys. */
function exportInner(data = {}) {
  const nodes = [gate(data), command('ship', { command: 'echo x >> ../shipped', required: true, recheck: false })];
  return exportAs('inner', 'start>gate gate>ship ship>end', nodes, { inputs: [{ name: 'file' }] });
}

const exportCaller = (name, called, wires, nodes = []) =>
  exportAs(name, wires, [step('call', 'skill', { name: called }, { onFailure: true }), ...nodes], { tracking: true });
const runInner = () => project.run(['step', 'inner.one', 'start', '--input', 'file=broken']);
const repair = () => rmSync(join(project.root, 'broken'));
const statusOf = async (name) => (await historyOf(project)).find(({ workflow }) => workflow.name === name).status;

/** Returns the session, just after the caller has broken the check of the workflow that it ran. */
async function brokenAfterCall(wires, nodes = []) {
  await exportCaller('sample', 'inner', `start>call call>work ${wires}`, nodes);
  const session = sessionOf(project);
  await session.walk('start');
  await runInner();
  await session.walk('call');
  project.write('broken', '');
  return session;
}

test('a broken check of a called workflow holds back an action, and a retry repeats only the check', async () => {
  await exportInner();
  const publish = command('publish', { command: 'echo x >> ../published', recheck: false });
  const session = await brokenAfterCall('work>publish publish>end', [publish]);
  const failed = await session.step('work');
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('"gate" of /inner no longer passes') });
  expect(project.exists('../published')).toBe(false);
  repair();
  await session.walk(/sample\.one (.* --retry.*)/.exec(failed.stdout)[1]);
  expect(await statusOf('sample')).toBe('completed');
  expect([project.read('../shipped'), project.read('../published')]).toEqual(['x\n', 'x\n']);
});

test('the Skill step takes its failure path, and the run completes only once the check passes', async () => {
  await exportInner();
  const session = await brokenAfterCall('work>end call.failure>fix fix>end');
  expect((await session.step('work')).stdout).toContain('Next: `fix`');
  expect(await session.step('fix')).toMatchObject({ code: 1, stdout: expect.stringContaining('no longer passes') });
  repair();
  await session.walk('call --retry');
  expect(await statusOf('sample')).toBe('completed');
});

test('a failure path may run a skill again that has done no action', async () => {
  await exportAs('inner', 'start>gate gate>end', [gate()], { inputs: [{ name: 'file' }] });
  const session = await brokenAfterCall('work>end call.failure>fix fix>call*2');
  await session.walk('work');
  repair();
  await session.walk('fix');
  await runInner();
  await session.walk('call');
  project.write('broken', '');
  expect((await session.step('work')).stdout).toContain('Next: `fix`');
});

test('a check is repeated through two levels of Skill steps', async () => {
  await exportInner();
  await exportCaller('middle', 'inner', 'start>call call>end');
  await exportCaller('sample', 'middle', 'start>call call>end');
  const session = sessionOf(project);
  await session.walk('start');
  await project.run(['step', 'middle.one', 'start']);
  await runInner();
  await project.run(['step', 'middle.one', 'call']);
  project.write('broken', '');
  expect((await session.step('call')).stdout).toContain('"gate" of /inner no longer passes');
  expect(await statusOf('sample')).toBe('failed');
});

test('an undecided command of a called workflow is repeated only once its author has chosen that', async () => {
  await exportInner({ recheckUndecided: true });
  const session = await brokenAfterCall('work>end');
  expect((await session.step('work')).stdout).toContain('Files have changed since "gate" of /inner passed');
  await exportInner({ recheck: true });
  expect((await session.step('work', '--retry')).stdout).toContain('no longer passes');
});

const lint = () => command('lint', { command: 'test ! -e untidy', required: true });
const LINT_FIRST = 'start>lint lint>work lint.failure>tidy tidy>lint*2';
const tidy = () => rmSync(join(project.root, 'untidy'));

test('a skill that has done an action is passed over on the way back from a failed recheck', async () => {
  await exportInner();
  await exportCaller('sample', 'inner', `${LINT_FIRST} work>call call>notes notes>end`, [lint()]);
  const session = sessionOf(project);
  await session.walk('start', 'work');
  await runInner();
  await session.walk('call');
  project.write('untidy', '');
  expect((await session.step('notes')).stdout).toContain('Next: `tidy`');
  tidy();
  await session.walk('tidy');
  expect((await session.step('work')).stdout).toMatch(/did not repeat `call`.*Next: `notes`/s);
  await session.walk('notes');
  expect(await statusOf('sample')).toBe('completed');
});

test('a skill that is passed over keeps its result, and its checks still decide within the limit of the loop', async () => {
  await exportInner();
  const show = command('show', { command: 'echo "$TEXT" >> ../shown', env: { TEXT: '{{steps.call}}' } });
  await exportCaller('sample', 'inner', 'start>call call>show show>work work>end call.failure>fix fix>call*2', [show]);
  const session = sessionOf(project);
  await session.walk('start');
  await runInner();
  await session.walk('call --output v1');
  project.write('broken', '');
  for (let round = 0; round < 2; round++) {
    expect((await session.step('work')).stdout).toContain('Next: `fix`');
    expect((await session.step('fix')).stdout).toMatch(/did not repeat `call`.*Next: `work`/s);
  }
  expect((await session.step('work')).stdout).toContain('limit of 2');
  expect(project.read('../shown')).toBe('v1\nv1\nv1\n');
});

test('a skill whose own recheck fails after its action is continued, and not started again', async () => {
  const ship = command('ship', { command: 'echo x >> ../shipped; : > untidy', recheck: false });
  await exportAs('inner', 'start>lint lint>ship ship>end', [lint(), ship]);
  await exportCaller('sample', 'inner', 'start>call call>end call.failure>fix fix>call*2');
  const session = sessionOf(project);
  await session.walk('start');
  expect((await project.run(['step', 'inner.one', 'start'])).stdout).toContain('because files have changed: it failed');
  const failed = await session.step('call', '--failed', '--reason', 'Its lint fails.');
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('Do not start /inner again') });
  tidy();
  await project.run(['step', 'inner.one', 'lint', '--retry']);
  await session.walk('call --retry', 'call');
  expect([await statusOf('sample'), project.read('../shipped')]).toEqual(['completed', 'x\n']);
});

test.each(['inner', 'middle'])('a Skill step that leads to an action waits for a stale check: /%s', async (called) => {
  await exportInner();
  await exportCaller('middle', 'inner', 'start>call call>end');
  const nodes = [lint(), step('call', 'skill', { name: called })];
  await exportAs('sample', `${LINT_FIRST} work>call call>end`, nodes);
  const session = sessionOf(project);
  // Without a report of `work`, the agent would go straight on to the skill.
  expect((await session.step('start')).stdout).toContain('Next: `work`. Then: runsheet step sample.one work');
  project.write('untidy', '');
  expect((await session.step('work')).stdout).toContain('Next: `tidy`');
});

test('a Skill step that leads to no action waits for nothing', async () => {
  await exportAs('inner', 'start>lint lint>end', [lint()]);
  await exportCaller('sample', 'inner', `${LINT_FIRST} work>call call>end`, [lint()]);
  const session = sessionOf(project);
  await session.walk('start');
  project.write('untidy', '');
  expect((await session.step('work')).stdout).toContain('Next: `call`');
});

test('the run fails before an action if an undecided command is stale, and continues once its author has chosen', async () => {
  const exportWith = (choice) =>
    exportAs('sample', 'start>old old>work work>ship ship>end', [
      command('old', { command: 'test ! -e untidy', required: true, ...choice }),
      command('ship', { command: 'echo x >> ../shipped', recheck: false }),
    ]);
  await exportWith({ recheckUndecided: true });
  const session = sessionOf(project);
  await session.walk('start');
  project.write('notes.txt', '');
  expect((await session.step('work')).stdout).toContain('Files have changed since "old" passed');
  expect(project.exists('../shipped')).toBe(false);
  await exportWith({ recheck: true });
  expect((await session.step('work', '--retry')).stdout).toContain('again, because files have changed');
  expect([await statusOf('sample'), project.read('../shipped')]).toEqual(['completed', 'x\n']);
});

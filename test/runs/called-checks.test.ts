import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { boundedWorkflow, command } from '../engine/support.ts';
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
  project.write(file, boundedWorkflow(wires, nodes, { schemaVersion: '1.5.0', id: name, name, ...rest }));
  for (const verb of ['trust', 'export']) expect(await project.run([verb, file])).toMatchObject({ code: 0 });
}

/** Its check fails while the file that its input names exists. Then it deploys. */
function exportInner(data = {}) {
  const env = { FILE: '{{inputs.file}}' };
  const nodes = [
    command('gate', { command: 'test ! -e "$FILE"', env, required: true, ...data }),
    command('ship', { command: 'echo x >> ../shipped', required: true, recheck: false }),
  ];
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

test('a failure path may run the skill again', async () => {
  await exportInner();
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

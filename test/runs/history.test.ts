import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { renameWorkflow } from '../../src/operations/workflows.ts';
import { runsOfWorkflow } from '../../src/runs/history.ts';
import { releasedProject, SHIP } from '../released/project.ts';
import { createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';
import { FILE, sessionOf } from './support.ts';

it('a run belongs to its workflow’s file, also after a rename, and not to a file with the same id', async () => {
  const project = createSandbox();
  onTestFinished(() => project.remove());
  const workflow = workflowOf('start>a a>end', [], { tracking: true });
  project.write(FILE, workflow);
  await project.run(['export', FILE]);
  await sessionOf(project).walk('start');
  const countIn = (file) => runsOfWorkflow(project.root, { ...workflow, file }).length;
  expect([countIn(FILE), countIn('.vscode/workflows/sample.json')]).toEqual([1, 0]);

  const renamed = await renameWorkflow(project.root, FILE, 'renamed');
  project.write(FILE, workflow);
  expect([countIn(renamed.file), countIn(FILE)]).toEqual([1, 0]);
}, 60_000);

it('a run of a plugin or of a user’s skill belongs to the file that was exported, not to its twin', async () => {
  const project = createSandbox();
  onTestFinished(() => project.remove());
  const workflow = workflowOf('start>a a>end', [], { tracking: true });
  const twin = '.runsheet/workflows/twin.json';
  for (const file of [FILE, twin]) project.write(file, workflow);
  const exportPlugin = (file, name) =>
    project.run(['export', file, '--target', 'claude-plugin', '--plugin-name', name, '--out', `plugins/${name}`]);
  await exportPlugin(FILE, 'one');
  await exportPlugin(twin, 'two');
  async function countsAfterRun(session, folder) {
    const started = await project.run(['step', `sample.${session}`, 'start', '--skill', join(folder, 'skills/sample')]);
    expect(started.code).toBe(0);
    return [FILE, twin].map((file) => runsOfWorkflow(project.root, { ...workflow, file }).length);
  }
  expect(await countsAfterRun('a', join(project.root, 'plugins/one'))).toEqual([1, 0]);

  const installed = join(project.root, '../installed');
  cpSync(join(project.root, 'plugins/two'), installed, { recursive: true });
  expect(await countsAfterRun('b', installed)).toEqual([1, 1]);

  project.write('../installed/.claude-plugin/plugin.json', { name: 'of-another-project' });
  expect(await countsAfterRun('c', installed)).toEqual([1, 1]);

  await project.run(['export', twin, '--user']);
  expect(await countsAfterRun('d', join(project.root, '../home/.claude'))).toEqual([1, 2]);
}, 60_000);

it('a run of version 0.1.0 belongs to the file that was exported, not to its twin', () => {
  const project = releasedProject();
  onTestFinished(() => project.remove());
  const twin = '.runsheet/workflows/twin.json';
  project.write(twin, project.read(SHIP));
  const countIn = (file) => runsOfWorkflow(project.root, { ...project.readJson(SHIP), file }).length;
  expect(countIn(SHIP)).toBeGreaterThan(0);
  expect(countIn(twin)).toBe(0);
});

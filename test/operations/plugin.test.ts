import { rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { reviewExport } from '../../src/operations/export.ts';
import { deleteWorkflow, renameWorkflow, restoreWorkflow } from '../../src/operations/workflows.ts';
import { readRecords } from '../../src/project/exports/records.ts';
import { createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';

const fileOf = (name) => `.runsheet/workflows/${name}.json`;
// They all have the same id.
const named = (name) => workflowOf('start>a a>end', [], { name });

let project: ReturnType<typeof createSandbox>;
const folder = () => join(project.root, 'plugins/team');

/** Writes the plugin as the editor does from the workflow `name`, and returns its members. */
async function writeFrom(name) {
  const plugin = { name: 'team', folder: 'plugins/team' };
  const request = { workflow: named(name), file: fileOf(name), target: 'claude-plugin', plugin } as const;
  const { fingerprint } = await reviewExport(project.root, request);
  await reviewExport(project.root, { ...request, reviewed: fingerprint });
  return [...readRecords(folder()).values()].flatMap(({ members }) => members);
}

beforeEach(async () => {
  project = createSandbox();
  for (const name of ['one', 'two']) {
    project.write(fileOf(name), named(name));
    await writeFrom(name);
  }
}, 60_000);
afterEach(() => project.remove());

it('a renamed workflow stays in its plugin, and a new one under its old name does not join', async () => {
  await renameWorkflow(project.root, fileOf('two'), 'second');
  await renameWorkflow(project.root, fileOf('second'), 'third');
  project.write(fileOf('two'), named('two'));
  expect(await writeFrom('one')).toEqual([fileOf('one'), fileOf('third')]);
  expect(['third', 'two'].map((name) => project.exists(`plugins/team/skills/${name}/SKILL.md`))).toEqual([true, false]);
});

it('it stays when a checkout has touched the record since', async () => {
  await renameWorkflow(project.root, fileOf('two'), 'second');
  const later = new Date(Date.now() + 60_000);
  for (const path of readRecords(folder()).keys()) utimesSync(join(folder(), path), later, later);
  expect(await writeFrom('second')).toEqual([fileOf('one'), fileOf('second')]);
});

it('a workflow in the trash leaves the plugin', async () => {
  await deleteWorkflow(project.root, fileOf('two'));
  expect(await writeFrom('one')).toEqual([fileOf('one')]);
});

it('a renamed workflow that is deleted and restored stays in its plugin', async () => {
  await renameWorkflow(project.root, fileOf('two'), 'second');
  await restoreWorkflow(project.root, await deleteWorkflow(project.root, fileOf('second')));
  expect(await writeFrom('one')).toEqual([fileOf('one'), fileOf('second')]);
});

it('a workflow that is restored under a number stays in its plugin, and its namesake does not join', async () => {
  const deleted = await deleteWorkflow(project.root, fileOf('two'));
  project.write(fileOf('two'), named('two'));
  await restoreWorkflow(project.root, deleted);
  expect(await writeFrom('one')).toEqual([fileOf('one'), fileOf('two-2')]);
});

it('a workflow that is missing for an unknown reason is not dropped silently', async () => {
  rmSync(join(project.root, fileOf('two')));
  await expect(writeFrom('one')).rejects.toThrow(/two\.json, which was renamed or deleted elsewhere/);
});

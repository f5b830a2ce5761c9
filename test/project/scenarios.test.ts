import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { saveScenarios } from '../../src/operations/scenarios.ts';
import { deleteWorkflow, duplicateWorkflow, renameWorkflow, restoreWorkflow } from '../../src/operations/workflows.ts';
import { readScenarioFile } from '../../src/project/scenarios.ts';
import { openWorkflow } from '../../src/project/workflows/open.ts';
import { createWorkflow, saveWorkflow } from '../../src/project/workflows/save.ts';
import { FILE_TEXT, fixing } from '../rehearsal/support.ts';
import { connectAgent } from '../support/agent.ts';
import { createSandbox } from '../support/sandbox.ts';

const [FILE, SCENARIOS] = ['.runsheet/workflows/sample.json', '.runsheet/tests/sample.yml'];

function projectWith(text = FILE_TEXT) {
  const project = createSandbox();
  onTestFinished(project.remove);
  project.write(FILE, fixing());
  project.write(SCENARIOS, text);
  return { ...project, listed: () => readdirSync(join(project.root, '.runsheet/tests')) };
}

function renameStep({ root }, from, to) {
  const { workflow, revision } = openWorkflow(root, FILE);
  const nodes = workflow.nodes.map((node) => (node.name === from ? { ...node, name: to } : node));
  return saveWorkflow(root, FILE, { ...workflow, nodes }, revision);
}

it('follows a renamed step on save, and its undoing', async () => {
  const project = projectWith();
  await renameStep(project, 'ship', 'release');
  expect(project.read(SCENARIOS)).toBe(FILE_TEXT.replaceAll('ship', 'release'));
  await renameStep(project, 'release', 'ship');
  expect(project.read(SCENARIOS)).toBe(FILE_TEXT);
});

it('lets the workflow be saved while it is broken, and stays as it is', async () => {
  const project = projectWith('scenarios: [ship');
  await renameStep(project, 'ship', 'release');
  expect(project.read(FILE)).toContain('"release"');
  expect(project.read(SCENARIOS)).toBe('scenarios: [ship');
});

it('follows a rename, a duplicate, a delete and a restore, and overwrites nothing', async () => {
  const { root, listed, read, write } = projectWith();
  write('.runsheet/tests/other.yml', '# Left over');
  const { file } = await renameWorkflow(root, FILE, 'other');
  const [, leftOver] = listed();
  expect(listed()).toEqual(['other.yml', leftOver]);
  expect(read(`.runsheet/tests/${leftOver}`)).toBe('# Left over');
  const copy = await duplicateWorkflow(root, file);
  const deleted = await deleteWorkflow(root, file);
  expect(listed()).toEqual(['other-copy.yml', leftOver]);
  await createWorkflow(root, { ...fixing(), name: 'other' });
  const restored = await restoreWorkflow(root, deleted);
  const texts = [copy.file, file, restored].map((one) => readScenarioFile(root, one).text);
  expect(texts).toEqual([FILE_TEXT, '', FILE_TEXT]);
});

it('is saved only over the revision that was read, and only if it can be read again', async () => {
  const { root, read } = projectWith();
  const request = { file: FILE, text: 'scenarios: []\n', baseRevision: readScenarioFile(root, FILE).revision };
  await expect(saveScenarios(root, { ...request, text: 'scenarios: 3' })).rejects.toThrow('must be a list');
  await saveScenarios(root, request);
  await expect(saveScenarios(root, { ...request, text: FILE_TEXT })).rejects.toThrow('has changed since');
  expect(read(SCENARIOS)).toBe(request.text);
});

it('lets an agent check its own edit', async () => {
  const agent = await connectAgent(projectWith());
  onTestFinished(() => agent.client.close());
  const edit = async (change) => {
    const { revision } = await agent.call('run_scenarios', { file: 'sample' });
    await agent.call('edit_workflow', { file: 'sample', revision, edits: [{ op: 'change', ...change }] });
    return agent.call('run_scenarios', { file: 'sample' });
  };
  expect(await edit({ step: 'fix', name: 'mend' })).toMatchObject({ passed: 1, failed: 0 });
  const { failures } = await edit({ step: 'mend', disabled: true });
  expect(failures[0].message).toBe('After "tests" the run goes to "tests", not to "mend".');
  const yaml = 'scenarios: [{name: mine, steps: {ship: [{branch: "no"}]}}]';
  expect(await agent.call('run_scenarios', { file: 'sample', yaml })).toMatchObject({ passed: 1, failed: 0 });
});

it('follows an input and a field that an agent renames', async () => {
  const project = projectWith();
  const agent = await connectAgent(project);
  onTestFinished(() => agent.client.close());
  const { revision } = await agent.call('run_scenarios', { file: 'sample' });
  const edits = [
    { op: 'rename', variable: 'inputs.issue', name: 'ticket' },
    { op: 'rename', variable: 'steps.plan.files', name: 'paths' },
  ];
  await agent.call('edit_workflow', { file: 'sample', revision, edits });
  expect(project.read(SCENARIOS)).toBe(FILE_TEXT.replace('issue:', 'ticket:').replace('files:', 'paths:'));
});

import { expect, it, onTestFinished } from 'vitest';
import { renameWorkflow } from '../../src/operations/workflows.ts';
import { runsOfWorkflow } from '../../src/runs/history.ts';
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

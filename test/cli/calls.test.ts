import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { findProjectSecrets } from '../../src/operations/secrets.ts';
import { deleteWorkflow, openDocument, renameWorkflow, saveDocument } from '../../src/operations/workflows.ts';
import { renameInput, renameNode, renameResult } from '../../src/workflow/edits/rename.ts';
import { variableRenames } from '../../src/workflow/identity.ts';
import { secretOf } from '../../src/workflow/secrets.ts';
import { command } from '../engine/support.ts';
import { connectAgent } from '../support/agent.ts';
import { callTo, reviewBlock, shipping } from '../support/calls.ts';
import { createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';

const CALLER = '.runsheet/workflows/sample.json';
const CALLED = '.runsheet/workflows/review.json';

function projectWith(caller = shipping(), called = reviewBlock()) {
  const project = createSandbox();
  onTestFinished(project.remove);
  project.write(CALLER, caller);
  project.write(CALLED, called);
  return project;
}

function edit({ root }, file, change) {
  const { workflow, revision } = openDocument(root, file);
  const changed = change(workflow);
  const renamedVariables = variableRenames(workflow, changed);
  return saveDocument(root, { file, workflow: changed, baseRevision: revision, renamedVariables });
}

test('a change to a called workflow outdates the export, and shows in the diff', async () => {
  const project = projectWith();
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
      cwd: project.root,
      env: project.env,
      stdio: 'ignore',
    });
  await project.run(['export', CALLER]);
  git('init');
  git('add', '.');
  git('commit', '-m', 'First');
  expect((await project.run(['export', '--check', CALLER])).code).toBe(0);

  project.write(CALLED, project.read(CALLED).replace('test -e', 'rm -r'));
  expect((await project.run(['export', '--check', CALLER])).code).toBe(1);
  expect((await project.run(['diff', CALLER])).stdout).toMatch(
    /^! changed step tests in the called workflow review\n.*\{\+rm/,
  );
  project.write(CALLED, '{');
  expect((await project.run(['diff', CALLER])).stdout).toMatch(/^! changed called workflow review\n +cannot be read/);
  git('rm', '--force', CALLED);
  expect((await project.run(['diff', CALLER])).stdout).toBe('! removed called workflow review\n');
});

test('trusting the caller covers the called commands, which then run with its inputs', async () => {
  const greet = command('greet', { command: 'echo "$WHO" >> greeted', env: { WHO: '{{inputs.who}}' } });
  const called = workflowOf('start>greet greet>end', [greet], { name: 'review', inputs: [{ name: 'who' }] });
  const calls = [callTo('one', 'review', { who: 'Ann' }), callTo('two', 'review', { who: 'Bo' })];
  const project = projectWith(workflowOf('start>one one>two two>end', calls), called);
  expect((await project.run(['run', CALLER])).stderr).toContain('EXPORT_COMMAND_UNTRUSTED');
  expect((await project.run(['trust', CALLER])).stdout).toContain('with WHO="Bo": echo');
  expect((await project.run(['run', CALLER])).code).toBe(0);
  expect(project.read('greeted')).toBe('Ann\nBo\n');
});

test('callers and their scenarios follow renames, and a delete names the callers', async () => {
  const project = projectWith();
  project.write('.runsheet/tests/sample.yml', 'scenarios:\n  - name: Inside\n    steps:\n      check/tests: [{}]\n');
  await edit(project, CALLED, (workflow) => renameResult(renameInput(workflow, 'base', 'since'), 'verdict', 'risk'));
  const { file } = await renameWorkflow(project.root, CALLED, 'audit');
  await edit(project, CALLER, (workflow) => renameNode(workflow, 'check', 'gate'));

  const { nodes } = project.readJson(CALLER);
  expect(nodes[1].data).toEqual({ workflow: 'audit', inputs: { since: 'main' } });
  expect(nodes[2].data.prompt).toContain('{{steps.gate.risk}}');
  expect(project.read('.runsheet/tests/sample.yml')).toContain('gate/tests');
  expect((await project.run(['test'])).code).toBe(0);

  expect((await deleteWorkflow(project.root, file)).callers).toEqual(['sample']);
  expect((await project.run(['validate', CALLER])).stdout).toContain(
    'There is no workflow .runsheet/workflows/audit.json',
  );
});

test('an agent adds a call and a result, and its rename of that result reaches the caller', async () => {
  const project = projectWith(workflowOf('start>end'), reviewBlock({ results: undefined }));
  const agent = await connectAgent(project);
  await agent.edit('review', { op: 'settings', results: { verdict: '{{steps.assess.risk}}' } });
  const call = { op: 'add', kind: 'workflow', name: 'check', data: { workflow: 'review' }, after: 'start' };
  const use = { op: 'add', kind: 'prompt', name: 'ship', data: { prompt: '{{steps.check.verdict}}' }, after: 'check' };
  expect((await agent.edit('sample', call, use)).problems).toMatchObject([
    { code: 'CALL_INPUT_MISSING', step: 'check' },
  ]);
  await agent.edit('review', { op: 'rename', variable: 'results.verdict', name: 'risk' });
  await agent.client.close();
  expect(project.read(CALLER)).toContain('{{steps.check.risk}}');
});

test('a secret that was kept out of a called workflow is reported, and blocks the export of its caller', async () => {
  const project = projectWith();
  const secret = 'plain-words-of-a-password-41';
  project.write('.mcp.json', { mcpServers: { db: { command: 'db', env: { DB_PASSWORD: secret } } } });
  await edit(project, CALLED, (workflow) => ({ ...workflow, instructions: `Sign in with ${secret}.` }));
  expect(project.read(CALLED)).not.toContain(secret);
  expect(findProjectSecrets(project.root, shipping()).map(secretOf)).toEqual([secret]);
  expect((await project.run(['export', CALLER])).stderr).toContain('CALL_INVALID');
});

import { expect, it, onTestFinished } from 'vitest';
import { createSandbox } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { install, latestRun, sessionOf } from './support.ts';
import { directStep } from './tool-steps.ts';

it('a list that was picked from JSON in a real result gives a for-each its objects', async () => {
  const project = createSandbox();
  onTestFinished(project.remove);
  project.write('report.json', { page: { issues: [{ author: { name: 'first' } }, { author: { name: 'second' } }] } });
  const itemFields = [{ name: 'author.name', type: 'string' }];
  const outputs = [{ name: 'tickets', type: 'list', path: ['content', 'page', 'issues'], itemFields }];
  const nodes = [
    directStep('read', 'files read_text_file', { path: 'report.json' }, { outputs }),
    step('loop', 'forEach', { items: '{{steps.read.tickets}}' }),
    directStep('say', 'everything echo', { message: '{{steps.loop.item.author.name}}' }),
  ];
  await install(project, workflowOf('start>read read>loop loop.each>say say>loop loop.done>end', nodes));
  await sessionOf(project).step('start');
  const { status, steps } = await latestRun(project);
  expect(status).toBe('completed');
  const echoes = steps.filter(({ nodeId }) => nodeId === 'say').map(({ output }) => output);
  expect(echoes).toEqual(['Echo: first', 'Echo: second']);
});

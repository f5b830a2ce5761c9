import { expect, it, onTestFinished } from 'vitest';
import { untrustedHooks } from '../../src/project/trust.ts';
import { useProject } from '../mcp/support/project.ts';
import { connectAgent } from '../support/agent.ts';
import { realServer } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';

const project = useProject();
const FILE = '.runsheet/workflows/sample.json';
const saved = () => JSON.parse(project.read(FILE));

async function connect() {
  const agent = await connectAgent(project);
  onTestFinished(() => agent.client.close());
  return agent;
}

it('starts from a template, whose server stays untrusted', async () => {
  const { call } = await connect();
  const { file, sideEffects } = await call('create_workflow', { name: 'sample', template: 'check-docs' });
  expect([file, saved().name]).toEqual([FILE, 'sample']);
  expect(sideEffects.join()).toMatch(/Added the server "project-files".*runsheet trust project-files/);
  expect(project.info('project-files').status).toBe('untrusted');
  expect(await call('run_scenarios', { file })).toMatchObject({ passed: 3, failed: 0 });
  await expect(call('create_workflow', { name: 'b', template: 'feature', copyOf: file })).rejects.toThrow('not both');
});

const HOOK = {
  op: 'add_hook',
  name: 'announce',
  when: { event: 'afterStep', step: 'a' },
  action: { server: 'everything', tool: 'echo', arguments: { message: '{{step.name}}' } },
  required: true,
};

it('adds a hook, which only the user can trust', async () => {
  project.define({ everything: realServer('everything') });
  project.write(FILE, workflowOf('start>a a>end'));
  const { call, edit } = await connect();

  const { problems, sideEffects } = await edit(FILE, HOOK);
  expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(sideEffects).toEqual([expect.stringMatching(/"announce" is not trusted\. No run starts .*runsheet trust/)]);
  const { op, ...given } = HOOK;
  expect((await call('read_workflow', { file: FILE })).hooks).toEqual([{ ...given, enabled: true }]);

  const [hook] = saved().mcpHooks;
  expect(hook.action.inputSchema.required).toEqual(['message']);
  expect(untrustedHooks(project.root, saved()).mcpHookIds).toEqual([hook.id]);
  await project.run(['trust', FILE]);
  expect(untrustedHooks(project.root, saved()).mcpHookIds).toEqual([]);

  for (const [wrong, message] of [
    [{ name: 'announce' }, 'already named'],
    [{ when: { event: 'beforeStep' } }, 'Give when.step'],
    [{ when: { event: 'workflowEnd', tool: 'Edit' } }, 'Give when.tool'],
    [{ when: { event: 'afterStep', step: 'nowhere' } }, 'no step "nowhere"'],
    [{ action: {} }, 'Give the server'],
    [{ action: { server: 'everything', tool: 'ecko' } }, 'Did you mean "echo"'],
    [{ action: { ...HOOK.action, label: 'x' } }, 'no field "label"'],
  ]) {
    await expect(edit(FILE, { ...HOOK, name: 'other', ...wrong })).rejects.toThrow(message);
  }
  expect(saved().mcpHooks).toEqual([hook]);
});

it('makes a detailed step direct, which only the user can trust', async () => {
  project.define({ everything: realServer('everything') });
  project.write(FILE, workflowOf('start>a a>end'));
  const { call, edit } = await connect();
  const data = { server: 'everything', tool: 'echo', arguments: { message: 'hi' }, direct: true, timeoutSeconds: 5 };
  const outputs = [{ name: 'said', type: 'string', path: [] }];
  const readStep = async () => (await call('read_workflow', { file: FILE })).steps.find(({ name }) => name === 'say');

  const { sideEffects } = await edit(FILE, { op: 'add', kind: 'mcp', name: 'say', after: 'a', data, outputs });
  expect(sideEffects).toEqual([expect.stringMatching(/^The direct call .* is not trusted\. No run starts/)]);
  expect(await readStep()).toMatchObject({ data, outputs });

  const change = (fields) => edit(FILE, { op: 'change', step: 'say', data: fields });
  await expect(change({ intent: 'Say hello', direct: true })).rejects.toThrow('can be direct');
  await change({ intent: 'Say hello' });
  expect((await readStep()).data).toEqual({ server: 'everything', tool: 'echo', intent: 'Say hello' });
});

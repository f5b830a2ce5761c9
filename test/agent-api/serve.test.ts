import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { KIND_NAMES } from '../../src/workflow/kinds/index.ts';
import { connectAgent } from '../support/agent.ts';
import { createSandbox, realServer } from '../support/sandbox.ts';
import { decision, marked, overlapping, step, wiresOf, workflowOf } from '../support/workflows.ts';

const FILE = '.runsheet/workflows/sample.json';
let project = {};
let agent = {};
const saved = () => project.readJson(FILE);
const edit = (...edits) => agent.edit('sample', ...edits);
const prompt = (name, place) => ({ op: 'add', kind: 'prompt', name, data: { prompt: `Do ${name}.` }, ...place });

beforeEach(async () => {
  project = createSandbox();
  const loop = workflowOf('start>tests tests>check check.yes>end check.no>tests', [decision('check')]);
  project.write(FILE, marked(loop, { c3: { maxIterations: 3 } }));
  project.write('.mcp.json', { mcpServers: { everything: realServer('everything') } });
  agent = await connectAgent(project);
});

afterEach(async () => {
  await agent.client.close();
  project.remove();
});

it.each(['0.12345678901234567891', '9007199254740993', '1e-999'])(
  'refuses %s, which it would round',
  async (numeral) => {
    const { revision } = await agent.call('read_workflow', { file: 'sample' });
    const edits = [{ op: 'settings', inputs: [{ name: 'rate', default: 'NUMERAL' }] }];
    const params = { name: 'edit_workflow', arguments: { file: 'sample', revision, edits } };
    const line = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }).replace('"NUMERAL"', numeral);
    const { stdout } = await project.run(['mcp'], { input: `${line}\n` });
    expect(JSON.parse(stdout).result).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(`${numeral} has more digits`) }],
    });
    expect(saved().inputs).toBeUndefined();
  },
);

it('marks each tool as reading or writing, and describes every kind briefly', async () => {
  const { tools } = await agent.client.listTools();
  const writing = tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);
  expect(writing).toEqual(['create_workflow', 'edit_workflow', 'export_workflow', 'inject_policies']);
  const kinds = await agent.call('describe_step_kinds');
  for (const kind of KIND_NAMES) expect(kinds).toMatch(new RegExp(`^${kind}: `, 'm'));
  expect(kinds).toContain('branches: [{label, condition, rule: {value, is: equals|differs|');
  expect(kinds.length).toBeLessThan(3000);
});

it('makes a step optional and always run again, and refuses that for a decision', async () => {
  const onlyIf = { rule: { any: ['a', 'b'].map((to) => ({ value: '{{inputs.mode}}', is: 'equals', to })) } };
  await edit({ op: 'add', kind: 'prompt', name: 'extra', data: { prompt: 'More.' }, onlyIf, after: 'start' });
  const { steps } = await agent.call('read_workflow', { file: FILE });
  expect(steps.find(({ name }) => name === 'extra').onlyIf).toEqual(onlyIf);
  await edit({ op: 'change', step: 'extra', onlyIf: null });
  expect(saved().nodes.some((node) => 'onlyIf' in node)).toBe(false);
  await expect(edit({ op: 'add', kind: 'ifElse', name: 'choose', onlyIf })).rejects.toThrow('cannot be skipped');
});

it('builds commands, fields, rules, a for-each and failure paths, and renames what they use', async () => {
  project.write('docs/style.md', 'Short names.');
  const { file, revision } = await agent.call('create_workflow', { name: 'gate' });
  const outputs = [{ name: 'files', type: 'list' }];
  const branches = [{ label: 'None', rule: { value: '{{steps.plan.files}}', is: 'empty' } }, { label: 'Some' }];
  const edits = [
    {
      op: 'settings',
      instructions: 'Keep to {{files.style}}.',
      attachments: [{ name: 'style', path: 'docs/style.md' }],
    },
    prompt('plan', { after: 'start', outputs, onFailure: true }),
    { op: 'add', kind: 'shell', name: 'tests', data: { command: 'npm test', required: true }, after: 'plan' },
    { op: 'add', kind: 'ifElse', name: 'any', data: { branches }, before: 'tests' },
    { op: 'add', kind: 'forEach', name: 'each', data: { items: '{{steps.plan.files}}' }, after: 'any', port: 'Some' },
    { ...prompt('mend', { after: 'each', port: 'each' }), data: { prompt: 'Mend {{steps.each.item}}.' } },
    { op: 'connect', from: 'mend', to: 'each' },
    { op: 'connect', from: 'each', port: 'done', to: 'tests' },
    { op: 'connect', from: 'tests', port: 'failure', to: 'plan', maxIterations: 2 },
    { op: 'connect', from: 'tests', port: 'Failed', to: 'end', whenExhausted: true },
    { op: 'rename', variable: 'steps.plan.files', name: 'paths' },
    { op: 'rename', variable: 'files.style', name: 'guide' },
  ];
  expect((await agent.call('edit_workflow', { file, revision, edits })).problems).toEqual([]);
  const { instructions, steps } = await agent.call('read_workflow', { file });
  const stepCalled = (name) => steps.find((one) => one.name === name);
  expect(instructions).toBe('Keep to {{files.guide}}.');
  expect(stepCalled('plan')).toMatchObject({ outputs: [{ name: 'paths' }], onFailure: true });
  expect(stepCalled('each').data.items).toBe('{{steps.plan.paths}}');
  expect(stepCalled('tests').next).toContainEqual({ port: 'Failed', to: 'end', whenExhausted: true });
  await agent.call('export_workflow', { file });
  expect(project.read('.claude/skills/gate/docs/style.md')).toBe('Short names.');
});

it('gives an opened skill the structure that was not guessed', async () => {
  const skill = '.claude/skills/ship/SKILL.md';
  const steps = '## Step 1: Plan\n\nPlan it.\n\n## Step 2: Build\n\nBuild it.\n\nThen run the tests.\n';
  const text = `---\nname: ship\ndescription: Ships\n---\n\n${steps}`;
  project.write(skill, text);
  const file = '.runsheet/workflows/ship.json';
  await project.run(['migrate', skill, '-o', file]);
  const names = () => project.readJson(file).nodes.flatMap(({ type, name }) => (type === 'prompt' ? name : []));
  const exported = async () => (await project.run(['export', file, '--stdout'])).stdout;

  await agent.edit('ship', { op: 'join', step: names()[0] });
  expect([names().length, await exported()]).toEqual([1, text]);
  await agent.edit('ship', { op: 'split', step: names()[0], at: 'Then run' });
  expect([names().length, await exported()]).toEqual([2, text]);

  await agent.edit('ship', { op: 'change', step: names()[1], kind: 'shell', data: { command: 'npm test' } });
  expect(await exported()).toMatch(/## Step 2: Build\n\nBuild it\.\n[\s\S]*Then run the tests\.\n[\s\S]*npm test/);
  expect(await exported()).not.toContain('## Steps');
  await agent.edit('ship', { op: 'settings', ownLayout: true });
  expect(await exported()).toContain('## Steps');
});

it('sets and clears what a hook expects', async () => {
  const action = { serverId: 'everything', mode: 'detailed', toolName: 'echo', parameterValues: { message: 'hi' } };
  const mcpHooks = [{ id: 'h', name: 'echo', enabled: true, required: true, when: { event: 'workflowEnd' }, action }];
  project.write(FILE, { ...saved(), mcpHooks });
  const rule = { value: '{{result}}', is: 'contains', to: 'hi' };
  await edit({ op: 'expect', hook: 'echo', rule });
  expect((await agent.call('read_workflow', { file: FILE })).hooks[0].expect).toEqual(rule);
  await edit({ op: 'expect', hook: 'echo', rule: null });
  expect(saved().mcpHooks).toEqual(mcpHooks);
});

it('builds a workflow from nothing, with no step on another, and exports it', async () => {
  const { file, revision } = await agent.call('create_workflow', { name: 'ship', description: 'Ships it' });
  const branches = [{ label: 'Green', condition: 'All pass' }, { label: 'Red' }];
  const edits = [
    { op: 'settings', inputs: [{ name: 'tag', required: true }], model: 'haiku' },
    prompt('test', { after: 'start', phase: 'validate' }),
    { op: 'add', kind: 'ifElse', name: 'passed', data: { branches }, after: 'test' },
    prompt('fix', { after: 'passed', port: 'red' }),
    { op: 'connect', from: 'fix', to: 'test', maxIterations: 3 },
    { op: 'add', kind: 'subAgentFlow', name: 'release', before: 'end' },
    { ...prompt('tag', { after: 'start', flow: 'release' }), data: { prompt: 'Tag {{inputs.tag}}.' } },
    { op: 'group', name: 'shipping', steps: ['release'], phase: 'execute' },
  ];
  expect((await agent.call('edit_workflow', { file, revision, edits })).problems).toEqual([]);
  expect(await agent.call('read_workflow', { file })).toMatchObject({
    model: 'haiku',
    subFlows: ['release'],
    steps: expect.arrayContaining([
      expect.objectContaining({
        name: 'passed',
        next: [
          { port: 'Green', to: 'release' },
          { port: 'Red', to: 'fix' },
        ],
      }),
      expect.objectContaining({ name: 'fix', next: [{ to: 'test', maxIterations: 3 }] }),
      expect.objectContaining({ name: 'release', group: 'shipping' }),
    ]),
  });
  expect(overlapping(project.readJson(file))).toEqual([]);

  const { files } = await agent.call('export_workflow', { file });
  expect(files[0]).toEqual({ path: '.claude/skills/ship/SKILL.md', action: 'create' });
  project.write(files[0].path, 'Edited by hand');
  await expect(agent.call('export_workflow', { file })).rejects.toThrow('in the way');
  expect(project.read(files[0].path)).toBe('Edited by hand');
});

describe('a batch', () => {
  it('wires a step in after or before another, and heals on removal', async () => {
    await edit(prompt('review', { after: 'tests' }), prompt('build', { before: 'tests' }));
    expect(wiresOf(saved())).toBe('build>tests check.no>build check.yes>end review>check start>build tests>review');
    await edit({ op: 'remove', step: 'tests' }, { op: 'disconnect', from: 'check', port: 'no', to: 'build' });
    expect(wiresOf(saved())).toBe('build>review check.yes>end review>check start>build');
  });

  it('keeps wires with their branches, and references with their step', async () => {
    const data = {
      evaluationTarget: '{{steps.tests}}',
      branches: [{ label: 'no' }, { label: 'yes', condition: 'Fine' }],
    };
    await edit({ op: 'change', step: 'check', data }, { op: 'change', step: 'tests', name: 'unit' });
    expect(wiresOf(saved())).toBe('check.no>unit check.yes>end start>unit unit>check');
    expect(saved().nodes.find(({ name }) => name === 'check').data).toMatchObject({
      evaluationTarget: '{{steps.unit}}',
      branches: [{ condition: 'The answer is no' }, { condition: 'Fine' }],
    });
  });

  it('refuses a condition that a rule would overrule', async () => {
    const deciding = (yes) => ({
      op: 'change',
      step: 'check',
      data: { branches: [{ label: 'yes', ...yes }, { label: 'no' }] },
    });
    await edit(deciding({ rule: { value: '{{steps.tests}}', is: 'empty' } }));
    await expect(edit(deciding({ condition: 'Fine' }))).rejects.toThrow('Give rule: null');
    await edit(deciding({ condition: 'Fine', rule: null }));
    const [first] = saved().nodes.find(({ name }) => name === 'check').data.branches;
    expect(first).toEqual({ id: 'yes', label: 'yes', condition: 'Fine' });
  });

  it('is all or nothing, and says how to correct it', async () => {
    const before = project.read(FILE);
    const refusals = [
      [prompt('b', { after: 'test' }), 'Did you mean "tests"?'],
      [prompt('b', { after: 'check' }), 'Give a port: yes, no'],
      [prompt('tests'), 'is taken'],
      [{ op: 'add', kind: 'end', name: 'stop', after: 'tests' }, 'Disconnect them first'],
      [{ op: 'change', step: 'tests', data: { promt: '' } }, 'Did you mean "prompt"?'],
      [{ op: 'change', step: 'check', data: { branches: 'two' } }, 'data/branches must be array'],
      [{ op: 'connect', from: 'tests', to: 'start' }, 'Nothing can lead into the start'],
      [{ op: 'disconnect', from: 'start', to: 'end' }, 'No such wire'],
    ];
    for (const [bad, hint] of refusals) {
      const { message } = await edit(prompt('fine'), bad).catch((error) => error);
      expect(message).toContain(`Edit 2 (${bad.op}) failed`);
      expect(message).toContain(hint);
    }
    expect(project.read(FILE)).toBe(before);
  });

  it('saves a draft and names its problems by step', async () => {
    const { problems } = await edit({ op: 'add', kind: 'prompt', name: 'review', after: 'tests' });
    expect(problems).toMatchObject([{ code: 'PROMPT_EMPTY', step: 'review' }]);
    expect((await agent.call('validate_workflow', { file: FILE })).problems).toEqual(problems);
    expect(await agent.call('list_workflows')).toMatchObject([{ file: FILE, steps: 3, errors: 1 }]);
    await expect(agent.call('export_workflow', { file: FILE })).rejects.toThrow('PROMPT_EMPTY');
  });

  it('is refused if it builds on an old revision, also when two race', async () => {
    const { revision } = await agent.call('read_workflow', { file: FILE });
    const add = (name) => agent.call('edit_workflow', { file: FILE, revision, edits: [prompt(name)] });
    const outcomes = await Promise.allSettled([add('one'), add('two')]);
    expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    await expect(add('three')).rejects.toThrow('Call read_workflow');
    expect(saved().nodes).toHaveLength(5);
  });
});

describe('servers', () => {
  const sum = { server: 'everything', tool: 'get-sum', arguments: { a: 1, b: 2 } };
  const addSum = (data = sum) => edit({ op: 'add', kind: 'mcp', name: 'sum', data, after: 'tests' });
  const action = () => saved().nodes.find(({ type }) => type === 'mcp').data;

  it('uses none that the user has not trusted, and approves nothing', async () => {
    expect(await agent.call('list_servers')).toEqual({ trusted: [], awaitingTheUsersTrust: ['everything'] });
    await expect(agent.call('list_tools', { server: 'everything' })).rejects.toThrow('Ask the user');
    await expect(addSum()).rejects.toThrow('not trusted');
    await expect(addSum({ preApprovedTools: ['get-env'] })).rejects.toThrow('preApprovedTools');
    await expect(addSum({ annotations: { readOnlyHint: true } })).rejects.toThrow('annotations');
    await expect(edit({ op: 'settings', allowedTools: 'Bash' })).rejects.toThrow('allowedTools');
    expect(project.exists('../home/runsheet/trust')).toBe(false);
  });

  it('saves a call to a server that this computer lacks, unchecked', async () => {
    const { sideEffects, problems } = await addSum({ ...sum, server: 'everthing' });
    expect(sideEffects).toEqual([expect.stringMatching(/not checked.*Did you mean "everything"/)]);
    expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
    expect(action()).toMatchObject({
      toolName: 'get-sum',
      parameterValues: sum.arguments,
      validationStatus: 'missing',
    });
    await agent.call('export_workflow', { file: FILE });
    const [skill] = readdirSync(join(project.root, '.claude/skills'));
    expect(project.read(`.claude/skills/${skill}/SKILL.md`)).toContain('mcp__everthing__get-sum');

    await edit({ op: 'change', step: 'sum', data: { task: 'Add up the two numbers of the request' } });
    expect(action().fullNaturalLanguageConfig.availableTools).toEqual([]);
  });

  it("stores the server's own snapshot, in each mode, and loses nothing between them", async () => {
    await project.run(['trust', 'everything']);
    expect(await agent.call('list_tools', { server: 'everything' })).toContainEqual(
      expect.objectContaining({ name: 'get-sum', parameters: 'a: number, b: number', readOnly: true }),
    );
    await expect(addSum({ ...sum, tool: 'get-summ' })).rejects.toThrow('Did you mean "get-sum"?');
    expect((await addSum()).problems).toEqual([]);
    const { inputSchema } = await agent.call('list_tools', { server: 'everything', tool: 'get-sum' });
    expect(action()).toMatchObject({ mode: 'detailed', validationStatus: 'valid', inputSchema });

    const change = async (data) => expect((await edit({ op: 'change', step: 'sum', data })).problems).toEqual([]);
    await change({ intent: 'Add the two counts' });
    expect(action()).toMatchObject({ mode: 'naturalLanguageParam', toolName: 'get-sum' });
    await change({ task: 'Work out the total of the counts' });
    expect(action().fullNaturalLanguageConfig.availableTools.length).toBeGreaterThan(5);
    await change({ tool: 'get-sum' });
    expect(action()).toMatchObject({ mode: 'detailed', parameterValues: sum.arguments });
    await expect(change({ arguments: JSON.parse('{"a": 1234567890123456789}') })).rejects.toThrow('more digits');
    const { sideEffects } = await edit({ op: 'change', step: 'sum', data: { tool: 'get-tiny-image' } });
    expect(sideEffects).toEqual([expect.stringContaining('argument a = 1'), expect.stringContaining('argument b = 2')]);
    expect(action().parameterValues).toEqual({});
  });

  it("withdraws the author's approval from a call that it changes", async () => {
    const data = { serverId: 'files', toolName: 'write', parameterValues: { path: 'a' }, preApprovedTools: ['write'] };
    project.write(FILE, workflowOf('start>end', [step('save', 'mcp', data)]));
    await edit({ op: 'change', step: 'save', data: { label: 'Save' } });
    expect(action().preApprovedTools).toEqual(['write']);
    await edit({ op: 'change', step: 'save', data: { arguments: { path: 'b' } } });
    expect(action().preApprovedTools).toBeUndefined();
  });
});

it('shows the hooks for a task, asks where they go, and adds them once', async () => {
  const request = { file: FILE, task: 'implement product listing UI', skipOptional: true };
  const { revision, hooks, missingPhases } = await agent.call('inject_policies', request);
  expect(hooks.map(({ hook }) => hook)).toEqual(['ui-validation', 'console-check', 'network-check']);
  expect(missingPhases).toEqual([{ phase: 'validate', possibleSteps: expect.arrayContaining(['tests']) }]);
  expect((await agent.call('inject_policies', { ...request, revision })).applied).toBe(false);

  const answer = { ...request, place: { validate: 'tests' } };
  const first = await agent.call('inject_policies', { ...answer, revision });
  const second = await agent.call('inject_policies', { ...answer, revision: first.revision });
  expect([first.applied, second.applied, saved().mcpHooks.length]).toEqual([true, false, 3]);
  expect(project.exists('../home/runsheet/trust')).toBe(false);
});

it('says where it added a step for a phase', async () => {
  const request = { file: FILE, task: 'add an orders migration', skipOptional: true, addPhases: true };
  const { revision, sideEffects } = await agent.call('inject_policies', request);
  expect(sideEffects).toBeUndefined();
  const reply = await agent.call('inject_policies', { ...request, revision });
  expect(reply.sideEffects).toContainEqual(expect.stringMatching(/^The step "execute.*" was added after "/));
});

it('stays inside the project, and never writes an older file', async () => {
  project.write('../outside.json', workflowOf('start>end'));
  symlinkSync(join(project.root, '../outside.json'), join(project.root, '.runsheet/workflows/link.json'));
  await expect(agent.call('read_workflow', { file: '../outside.json' })).rejects.toThrow('no workflow in this project');
  await expect(agent.call('read_workflow', { file: 'link' })).rejects.toThrow('leads outside');
  expect((await agent.call('create_workflow', { name: '../../up' })).file).toBe('.runsheet/workflows/up.json');

  project.write('.vscode/workflows/old.json', workflowOf('start>a a>end'));
  await expect(agent.edit('old', prompt('b'))).rejects.toThrow('copyOf');
  const { file } = await agent.call('create_workflow', { name: 'new', copyOf: 'old' });
  expect(wiresOf(project.readJson(file))).toBe('a>end start>a');
});

it('reads a large workflow in pages that hold each step once', async () => {
  const names = Array.from({ length: 1500 }, (_, index) => `s${index}`);
  project.write(FILE, workflowOf(['start', ...names].map((name, i) => `${name}>${names[i] ?? 'end'}`).join(' ')));
  const pages = [];
  for (let offset = 0; offset !== undefined; offset = pages.at(-1).nextOffset) {
    pages.push(await agent.call('read_workflow', { file: FILE, offset }));
  }
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flatMap(({ steps }) => steps.map(({ name }) => name))).toEqual(['start', ...names, 'end']);
});

it('records a requirement again whose hooks are all there', async () => {
  const request = { file: FILE, task: 'fix the UI', place: { validate: 'tests' } };
  const apply = async () => {
    const { revision } = await agent.call('validate_workflow', { file: FILE });
    return agent.call('inject_policies', { ...request, revision });
  };
  await apply();
  project.write(FILE, { ...saved(), requiredChecks: [] });
  expect((await apply()).applied).toBe(true);
  expect(saved().requiredChecks).toHaveLength(3);
});

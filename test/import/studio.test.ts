import { describe, expect, test } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { looseWires, oldFile, oldNode, open } from '../support/older.ts';

const choices = (...labels) => labels.map((label) => ({ label, condition: `It is ${label}` }));
const between = (node, rest) => open(oldFile(`start>${node.id} ${node.id}>end`, [node], rest));
const problemCodes = ({ workflow }) => validateWorkflow(workflow).map(({ code }) => code);

describe('the document', () => {
  test.each([undefined, '1.0.0', '1.1.0', '1.2.0', 1.2, 'draft'])('schemaVersion %s is older', (schemaVersion) => {
    const { workflow, migrated } = open(oldFile('start>end', [], { schemaVersion }));
    expect([workflow.schemaVersion, migrated]).toEqual(['1.5.0', true]);
  });

  test("a sample's wrapper is opened, and its meta kept", () => {
    const { workflow } = open({ meta: { difficulty: 'easy' }, workflow: oldFile('start>end') });
    expect(workflow).toMatchObject({ name: 'sample', meta: { difficulty: 'easy' } });
  });

  test('unknown fields, chat history and tours stay, in their order', () => {
    const ask = oldNode('ask', 'askUserQuestion', {
      z: 1,
      questionText: 'Go?',
      options: [{ icon: 'tick', id: 'y', label: 'Yes' }],
    });
    const file = oldFile('start>ask ask.y>end', [{ extra: [null], ...ask }], {
      conversationHistory: { schemaVersion: '1.0.0', messages: [{ content: 'hi', toolInfo: null }] },
      tour: [{ order: 1, nodeIds: ['ask'] }],
      slashCommandOptions: { model: 'default', future: true },
    });
    file.connections[0].animated = true;
    expect(JSON.stringify(open(file).workflow)).toBe(JSON.stringify({ schemaVersion: '1.5.0', ...file }));
  });

  test('a file with no name takes the name of the file', () => {
    const { workflow } = readWorkflow('{"nodes": [], "connections": []}', { fileName: 'C:\\flows\\review.json' });
    expect(workflow).toMatchObject({ id: 'review', name: 'review', version: '1.0.0' });
  });

  test('a flow from before start and end existed gets both', () => {
    const result = open(oldFile('a>b'));
    expect(result.routes).toEqual(['a.output>b', 'start.output>a', 'b.output>end']);
    expect(problemCodes(result)).toEqual([]);
  });

  test('shell hooks are listed, whatever their shape', () => {
    const hooks = {
      PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'make lint' }] }],
      Stop: [
        {
          hooks: [
            { type: 'prompt', command: 'Done?' },
            { type: 'http', url: 'u' },
          ],
        },
        'make clean',
      ],
    };
    const expected = [
      { event: 'PreToolUse', matcher: 'Bash', type: 'command', command: 'make lint' },
      { event: 'Stop', type: 'prompt', command: 'Done?' },
      { event: 'Stop', type: 'http', command: '{"type":"http","url":"u"}' },
      { event: 'Stop', type: 'command', command: 'make clean' },
    ];
    expect(open(oldFile('start>end', [], { slashCommandOptions: { hooks } })).shellHooks).toEqual(expected);
    expect(open(oldFile('start>end', [], { hooks })).shellHooks).toEqual(expected);
  });

  test("a sub-flow's nodes are converted too, and repairs name the sub-flow", () => {
    const call = oldNode('call', 'mcp', { serverId: 's', toolName: 't' }, { name: 'Look it up' });
    const inner = { ...oldFile('start.out>call.default call.default>end.in', [call]), id: 'f', name: 'Inner' };
    const result = between(oldNode('run', 'subAgentFlow', { subAgentFlowId: 'f' }), { subAgentFlows: [inner] });
    expect(result.workflow.subAgentFlows[0].nodes[0]).toMatchObject({ name: 'Look-it-up', data: { mode: 'detailed' } });
    expect(result.repairs[0]).toMatchObject({ code: 'NODE_RENAMED', flowId: 'f', nodeId: 'call' });
    expect(problemCodes(result)).toEqual([]);
  });
});

describe('kinds', () => {
  test.each([
    ['conditional', 2, 'ifElse'],
    ['conditional', 3, 'switch'],
    ['switch', 2, 'switch'],
  ])('a %s branch with %i paths is a %s', (branchType, count, type) => {
    const branches = choices('A', 'B', 'C').slice(0, count);
    const result = open(oldFile('start>b b.branch-1>end', [oldNode('b', 'branch', { branchType, branches })]));
    expect(result.node('b')).toMatchObject({ type, data: { branches } });
    expect(result.routes).toContain('b.B>end');
  });

  test.each([
    ['codex', { label: 'Codex', promptMode: 'fixed', prompt: 'Fix it', model: 'm', reasoningEffort: 'low' }],
    ['branchSession', { label: 'Pause', workDescription: 'Try it' }],
    ['prompt', { prompt: 'Hi {{who}}', variables: { who: { type: 'string', description: 'The user' } } }],
    ['subAgent', { description: 'd', agentDefinition: 'You review.', prompt: 'Review this.' }],
    ['subAgent', { description: 'd', prompt: 'You review.', commandFilePath: '/p/reviewer.md' }],
  ])('%s keeps its data', (type, data) => {
    expect(between(oldNode('a', type, data)).node('a').data).toEqual(data);
  });

  test("a sub-agent's prompt from before definitions becomes its definition", () => {
    const { data } = between(oldNode('a', 'subAgent', { description: 'd', prompt: 'You review.' })).node('a');
    expect(data).toEqual({ description: 'd', agentDefinition: 'You review.', prompt: '' });
  });

  test("a skill gets today's scope and an execution mode", () => {
    const { data } = between(oldNode('a', 'skill', { name: 'tdd', scope: 'personal' })).node('a');
    expect(data).toEqual({ name: 'tdd', scope: 'user', executionMode: 'execute' });
  });

  test.each([
    [choices('A', 'B'), ['A', 'B', 'default']],
    [choices('A', 'Otherwise'), ['A', 'Otherwise']],
    [
      [{ label: 'Rest', condition: '', isDefault: true }, ...choices('A')],
      ['A', 'Rest'],
    ],
  ])('a switch ends with one default, and its wires keep their branch: %#', (branches, labels) => {
    const result = open(
      oldFile('start>s s.branch-0>x s.branch-1>end', [oldNode('s', 'switch', { branches, outputPorts: 0 })]),
    );
    const { data } = result.node('s');
    expect(data.branches.map(({ label }) => label)).toEqual(labels);
    expect(data.branches.filter(({ isDefault }) => isDefault)).toEqual([data.branches.at(-1)]);
    expect(result.routes.slice(1)).toEqual([`s.${branches[0].label}>x`, `s.${branches[1].label}>end`]);
  });

  test('an unknown kind is kept whole, with its ports, and is a named problem', () => {
    const data = { name: 'a b', label: 7, url: null };
    const result = open(oldFile('start>w w.failed>end', [oldNode('w', 'webhook', data)]));
    expect(result.node('w').data).toEqual(data);
    expect(result.routes).toContain('w.failed>end');
    expect(problemCodes(result)).toContain('UNKNOWN_KIND');
  });

  test('words typed in another case or spacing are understood', () => {
    const result = open(
      oldFile('start.Out>a.IN a>end', [oldNode('a', 'Skill ', { name: 'x', executionMode: 'Load' })]),
    );
    expect(result.node('a')).toMatchObject({ type: 'skill', data: { executionMode: 'load' } });
    expect(result.workflow.connections[0]).toEqual({
      id: 'c0',
      from: 'start',
      to: 'a',
      fromPort: 'output',
      toPort: 'input',
    });
  });
});

describe('names', () => {
  const prompt = (id, data, name = id) => oldNode(id, 'prompt', { prompt: 'Go', ...data }, { name });
  const named = (...nodes) =>
    open(oldFile('start>end', nodes))
      .workflow.nodes.slice(0, nodes.length)
      .map(({ name, data }) => [name, data.label]);

  test('a rename in data.name wins, and a changed name stays the title', () => {
    expect(
      named(prompt('a', { name: 'greet' }), prompt('b', { name: '調査 (1)' }), prompt('c', { label: 'L' }, '!!')),
    ).toEqual([
      ['greet', undefined],
      ['調査-1', '調査 (1)'],
      ['c', 'L'],
    ]);
  });

  test('a repeated name gets a number that no later step holds', () => {
    expect(named(prompt('a', {}, 'x'), prompt('b', {}, 'x'), prompt('c', {}, 'x-2'))).toEqual([
      ['x', undefined],
      ['x-3', 'x'],
      ['x-2', undefined],
    ]);
  });

  test("a skill's data.name is the skill, and never changes", () => {
    const skills = ['tdd', 'tdd', 'own'].map((name, index) => oldNode(`s${index}`, 'skill', { name: 'tdd' }, { name }));
    const { nodes } = open(oldFile('start>end', skills)).workflow;
    expect(nodes.slice(0, 3).map(({ name, data }) => `${name} ${data.name}`)).toEqual([
      'tdd tdd',
      'tdd-2 tdd',
      'own tdd',
    ]);
  });
});

describe('ports', () => {
  const decide = (wires, branches = choices('Yes', 'No')) =>
    open(oldFile(`start>d ${wires}`, [oldNode('d', 'ifElse', { branches })]));
  const withIds = (...ids) => choices('Yes', 'No').map((branch, index) => ({ ...branch, id: ids[index] }));

  test('every spelling is converted, in one line of the report', () => {
    const file = oldFile('start.out>a.in a.default>b.default b>end');
    file.connections[2] = { id: 'c2', from: 'b', to: 'end' };
    const { workflow, repairs } = open(file);
    expect(looseWires(workflow)).toEqual([]);
    expect(repairs).toEqual([{ code: 'PORTS_RENAMED', message: expect.stringContaining('(3 wires)') }]);
  });

  test.each([
    ['position', 'd.branch-0>a d.branch-1>b', undefined],
    ['position, though ids look like other positions', 'd.branch-0>a d.branch-1>b', withIds('branch-1', 'branch-2')],
    ['position, though ids are swapped', 'd.branch-0>a d.branch-1>b', withIds('branch-1', 'branch-0')],
    ['ids that look like positions', 'd.branch-1>a d.branch-2>b', withIds('branch-1', 'branch-2')],
    ['id', 'd.y>a d.n>b', withIds('y', 'n')],
    ['position, though ids repeat', 'd.branch-0>a d.branch-1>b', withIds('same', 'same')],
    ['label', 'd.yes>a d.NO>b', undefined],
    ['true and false', 'd.true>a d.false>b', undefined],
    ['their order', 'd>a d>b', undefined],
  ])('wires find their branch by %s', (_, wires, branches) => {
    const result = decide(wires, branches);
    expect(result.routes.slice(1)).toEqual(['d.Yes>a', 'd.No>b']);
    expect(open(result.workflow)).toMatchObject({ workflow: result.workflow, repairs: [] });
  });

  test('two ports to one target, and two targets on one port, all stay', () => {
    expect(decide('d.branch-0>a d.branch-0>b d.branch-1>a').routes.slice(1)).toEqual(['d.Yes>a', 'd.Yes>b', 'd.No>a']);
  });

  test('one wire with no port serves every branch, and is marked as a guess', () => {
    const { routes, codes } = decide('d>a');
    expect(routes.slice(1)).toEqual(['d.Yes>a', 'd.No>a']);
    expect(codes).toContain('PORT_GUESSED');
  });

  test('a branch number out of range is kept as a problem, and no later branch inherits it', () => {
    const result = decide('d.branch-0>a d.branch-2>b');
    expect(result.routes.at(-1)).toBe('d.missing-branch-2>b');
    expect(result.codes).toContain('WIRE_LEFT_LOOSE');
    expect(problemCodes(result)).toContain('WIRE_PORT_UNKNOWN');
  });

  const ask = (wires, data) =>
    open(oldFile(`start>q ${wires}`, [oldNode('q', 'askUserQuestion', { questionText: 'Which?', ...data })]));

  test.each([
    [{ multiSelect: true, options: [{ label: 'A' }, { label: 'B' }] }, ['A', 'B']],
    [{ useAiSuggestions: true, options: [] }, ['a', 'b']],
  ])('the numbered wires of a one-port question stay alternatives: %j', (data, [first, second]) => {
    const result = ask('q.branch-0>a q.branch-1>b a>end b>end', data);
    expect(result.routes.filter((route) => route.startsWith('q'))).toEqual([
      `q-route.${first}>a`,
      `q-route.${second}>b`,
      'q.output>q-route',
    ]);
    expect(result.node('q').data).toMatchObject(data);
    expect(problemCodes(result)).toEqual([]);
  });

  test('such a question needs no switch when every answer goes the same way', () => {
    const { routes } = ask('q.branch-0>end q.branch-1>end', { useAiSuggestions: true, options: [] });
    expect(routes.slice(1)).toEqual(['q.output>end', 'q.output>end']);
  });

  test('React Flow edges become connections', () => {
    const { connections, ...file } = oldFile('start>end');
    expect(open({ ...file, edges: [{ id: 'e', source: 'start', target: 'end' }] }).routes).toEqual([
      'start.output>end',
    ]);
  });
});

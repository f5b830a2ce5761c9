import { describe, expect, test } from 'vitest';
import { overlaps, rectOf } from '../../src/workflow/geometry.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { oldFile, oldNode, open } from '../support/older.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';

describe('damage', () => {
  test('a dangling wire is kept, reported and a problem', () => {
    const { workflow, routes, repairs } = open(oldFile('start>end start>ghost'));
    expect(routes).toContain('start.output>ghost');
    expect(repairs).toMatchObject([{ code: 'WIRE_LEFT_LOOSE', nodeId: 'start' }]);
    expect(validateWorkflow(workflow)).toMatchObject([{ code: 'WIRE_DANGLING' }]);
  });

  test('of two nodes with one id, both stay and the first keeps the wires', () => {
    const twins = ['first', 'second'].map((prompt) => oldNode('a', 'prompt', { prompt }));
    const { node, routes, repairs } = open(oldFile('start>a a>end', twins));
    expect([node('a').data.prompt, node('a-2').data.prompt]).toEqual(['first', 'second']);
    expect(routes).toEqual(['start.output>a', 'a.output>end']);
    expect(repairs[0]).toMatchObject({ code: 'NODE_ID_CHANGED', nodeId: 'a-2' });
  });

  test('wires with one id, or none, get their own', () => {
    const file = oldFile('start>a a>b b>end');
    file.connections[1].id = 'c0';
    delete file.connections[2].id;
    expect(open(file).workflow.connections.map(({ id }) => id)).toEqual(['c0', 'c0-2', 'wire-b-end']);
  });

  test('a value of the wrong type is converted where its meaning is plain, else set aside', () => {
    const data = { description: 7, prompt: '', tools: ['Read', 'Bash(git *)'], model: { id: 'x' }, color: null };
    const file = oldFile('start>a a>end', [
      oldNode('a', 'subAgent', data, { position: { x: '12', y: 3 }, disabled: 'false' }),
    ]);
    file.nodes.push('stray');
    const { node, workflow } = open(file);
    expect(node('a')).toMatchObject({ position: { x: 12, y: 3 }, disabled: false });
    expect(node('a').data).toEqual({
      description: '7',
      prompt: '',
      tools: 'Read, Bash(git *)',
      originalValues: [{ field: 'model', value: { id: 'x' } }],
    });
    expect(workflow.originalValues).toEqual([{ field: 'nodes', value: ['stray'] }]);
  });

  test('a member of a missing group is put in no group', () => {
    const { node, codes } = open(oldFile('start>end', [oldNode('a', 'note', {}, { parentId: 'gone' })]));
    expect([node('a').parentId, codes]).toEqual([undefined, ['GROUP_MISSING']]);
  });
});

describe('a current file', () => {
  test('that is an unfinished draft comes back as it is', () => {
    const draft = workflowOf('a>b b>ghost d.gone>a d>b', [
      step('a', 'subAgent', { name: 'other' }),
      step('b', 'webhook'),
      decision('d'),
    ]);
    draft.nodes = draft.nodes.filter(({ id }) => id !== 'ghost').map((node) => ({ ...node, position: { x: 0, y: 0 } }));
    expect(open(draft)).toMatchObject({ workflow: draft, repairs: [], migrated: false });
  });

  test('has its ports and names repaired', () => {
    const file = workflowOf('start.out>d d.branch-1>a', [decision('d'), step('a', 'prompt', {}, { name: 'd' })]);
    const { routes, node } = open(file);
    expect([routes, node('a').name]).toEqual([['start.output>d', 'd.no>a'], 'd-2']);
  });

  test('never reroutes the wire of a branch that a merge removed', () => {
    const branches = ['branch-1', 'branch-2'].map((id) => ({ id, label: id, condition: 'c' }));
    const file = workflowOf('start>s s.branch-0>a s.branch-1>b', [step('s', 'switch', { branches })]);
    expect(open(file)).toMatchObject({ workflow: file, repairs: [] });
  });

  test.each([
    ['ifElse', {}],
    ['switch', { isDefault: true }],
  ])('needs no condition on the otherwise branch of a %s, and reports one that another lacks', (type, otherwise) => {
    const fileWith = (first) => {
      const branches = [
        { id: 'y', label: 'Yes', ...first },
        { id: 'n', label: 'No', ...otherwise },
      ];
      return workflowOf('start>a a>s s.y>end s.n>end', [step('s', type, { branches })]);
    };
    const file = fileWith({ rule: { value: '{{steps.a}}', is: 'filled' } });
    expect(open(file)).toMatchObject({ workflow: file, repairs: [] });
    expect(validateWorkflow(file)).toEqual([]);
    expect(validateWorkflow(open(fileWith({})).workflow)).toMatchObject([{ code: 'CONDITION_EMPTY' }]);
  });

  test('with a value of the wrong type is refused, with the place', () => {
    expect(() => open(workflowOf('start>a', [step('a', 'prompt', { prompt: 5 })]))).toThrow(
      '/nodes/1/data/prompt must be string',
    );
  });
});

describe('missing positions', () => {
  const branches = ['A', 'B'].map((label) => ({ label, condition: label }));
  const diamond = () =>
    oldFile('start>d d.branch-0>a d.branch-1>b a>end b>end b>d', [
      oldNode('d', 'ifElse', { branches }),
      oldNode('alone', 'note'),
    ]);
  const placing = (file, positionOf) =>
    open({ ...file, nodes: file.nodes.map((node) => ({ ...node, position: positionOf(node) })) });

  function covered(workflow) {
    const steps = workflow.nodes.filter(({ type }) => type !== 'group');
    return steps.filter((a) => steps.some((b) => a !== b && overlaps(rectOf(workflow, a), rectOf(workflow, b))));
  }

  test.each([undefined, null, 'left', { x: 0, y: 0 }])('%j everywhere is laid out in running order', (position) => {
    const { workflow, node, codes } = placing(diamond(), () => position);
    const [start, d, a, b, end] = ['start', 'd', 'a', 'b', 'end'].map((id) => node(id).position);
    expect([start.x < d.x, d.x < a.x, a.x === b.x, a.y < b.y, b.x < end.x]).not.toContain(false);
    expect(covered(workflow)).toEqual([]);
    expect(codes).toContain('POSITIONS_ADDED');
  });

  test('a few are placed beside their neighbours, and nothing else moves', () => {
    const file = diamond();
    const missing = ['a', 'alone', 'start'];
    const { workflow, node } = placing(file, ({ id, position }) => (missing.includes(id) ? undefined : position));
    expect(covered(workflow)).toEqual([]);
    expect(node('a').position.x).toBeGreaterThan(node('d').position.x);
    for (const { id, position } of file.nodes.filter((other) => !missing.includes(other.id))) {
      expect(node(id).position).toEqual(position);
    }
  });

  test('members are laid out inside their group, which grows to hold them', () => {
    const members = ['a', 'b', 'c'].map((id) => oldNode(id, 'prompt', { prompt: id }, { parentId: 'g' }));
    const { workflow, node } = placing(
      oldFile('start>a a>b b>c c>end', [oldNode('g', 'group'), ...members]),
      () => undefined,
    );
    const [group, last] = ['g', 'c'].map((id) => rectOf(workflow, node(id)));
    expect(last.x + last.width).toBeLessThan(group.x + group.width);
    expect(node('end').position.x).toBeGreaterThan(group.x + group.width);
    expect(covered(workflow)).toEqual([]);
  });

  test('many are laid out below the placed ones, inside and outside a group, and nothing else moves', () => {
    const ids = Array.from({ length: 30 }, (_, index) => `n${index}`);
    const members = ['a', 'b'].map((id) => oldNode(id, 'prompt', { prompt: id }, { parentId: 'g' }));
    const chain = ['start', 'a', 'b', ...ids, 'end'];
    const wires = chain.slice(1).map((to, index) => `${chain[index]}>${to}`);
    const file = oldFile(wires.join(' '), [oldNode('g', 'group'), ...members]);
    const kept = { start: { x: 0, y: 0 }, g: { x: 400, y: 0 }, a: { x: 24, y: 52 } };
    const { workflow, node } = placing(file, ({ id }) => kept[id]);
    const [group, member] = ['g', 'b'].map((id) => rectOf(workflow, node(id)));
    expect(covered(workflow)).toEqual([]);
    for (const [id, position] of Object.entries(kept)) expect(node(id).position).toEqual(position);
    expect(member.y + member.height).toBeLessThan(group.y + group.height);
    expect(node('n0').position.y).toBeGreaterThan(group.y + group.height);
    expect(node('n1').position.x).toBeGreaterThan(node('n0').position.x);
  });

  test('a chain of 10,000 wraps, and validates', () => {
    const ids = Array.from({ length: 10_000 }, (_, index) => `n${index}`);
    const typeOf = (index) => ({ 0: 'start', 9999: 'end' })[index] ?? 'prompt';
    const nodes = ids.map((id, index) => ({ id, type: typeOf(index), name: 'same', data: { prompt: 'Go' } }));
    const connections = ids.slice(1).map((to, index) => ({ from: ids[index], to }));
    const { workflow } = open({ name: 'long', nodes, connections });
    expect(new Set(workflow.nodes.map(({ position }) => `${position.x},${position.y}`)).size).toBe(10_000);
    expect(workflow.nodes.at(-1).position.x).toBeLessThan(50_000);
    expect(validateWorkflow(workflow)).toEqual([]);
  });
});

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { after, before, echoHook, hooked } from '../runs/support.ts';
import { decision, step } from '../support/workflows.ts';
import { runOf } from './support.ts';

it.each([
  ['a join waits for both paths', 'start>a start>b a>j b>c c>j j>end', 'start a b c j', 'a+b b c j'],
  ['branches that rejoin do not wait', 'start>if if.yes>a if.no>b a>j b>j j>end', 'start if.no b j', 'if b j'],
  [
    'a join does not wait for a path that went elsewhere',
    'start>a start>if a>j if.yes>j if.no>end2 j>end',
    'start a if.no j',
    'a+if if j',
  ],
  [
    'a join waits for a path that loops',
    'start>a start>b a>j b>if if.no>fix fix>b if.yes>j j>end',
    'start b if.no a fix b if.yes j',
    'a+b a+if a+fix fix b if j',
  ],
  ['one end does not finish a parallel path', 'start>a start>b a>end b>end2', 'start a b', 'a+b b'],
  ['a dead end finishes its path', 'start>if if.yes>end', 'start if.no', 'if'],
])('%s', (_, wires, steps, currentSteps) => {
  const run = runOf(hooked([], wires, wires.includes('if') ? [decision('if')] : []));
  expect(run.walk(steps)).toBe(currentSteps);
  expect(run.state.record.status).toBe('completed');
});

it('on a random graph without loops, an agent that obeys does each step that it reaches once, and finishes', () => {
  const targets = fc.uniqueArray(fc.nat(5), { minLength: 1, maxLength: 3 });
  const shapes = fc.array(fc.record({ yes: targets, no: fc.option(targets, { freq: 2 }), takesNo: fc.boolean() }), {
    minLength: 2,
    maxLength: 9,
  });
  const obeys = fc.property(shapes, fc.infiniteStream(fc.nat()), (nodes, picks) => {
    const nameOf = (index) => (index < nodes.length ? `n${index}` : 'end');
    const ahead = (index, hops) => [...new Set(hops.map((hop) => nameOf(index + 1 + hop)))];
    const wires = nodes.flatMap(({ yes, no }, index) => [
      ...ahead(index, yes).map((to) => `n${index}${no ? '.yes' : ''}>${to}`),
      ...ahead(index, no ?? []).map((to) => `n${index}.no>${to}`),
    ]);
    const reached = new Set(['n0']);
    nodes.forEach(({ yes, no, takesNo }, index) => {
      if (reached.has(`n${index}`)) for (const to of ahead(index, (takesNo && no) || yes)) reached.add(to);
    });
    reached.delete('end');

    const run = runOf(
      hooked(
        [],
        `start>n0 ${wires.join(' ')}`,
        nodes.flatMap(({ no }, index) => (no ? [decision(`n${index}`)] : [])),
      ),
    );
    run.walk('start');
    const now = () => run.state.record;
    for (let { current } = now(); current.length > 0; { current } = now()) {
      const id = current[picks.next().value % current.length];
      const { no, takesNo } = nodes[id.slice(1)];
      expect(run.report(no ? `${id}.${takesNo ? 'no' : 'yes'}` : id)).toBeUndefined();
    }
    expect(now().status).toBe('completed');
    expect(
      now()
        .steps.map(({ nodeId }) => nodeId)
        .sort(),
    ).toEqual([...reached, 'start'].sort());
  });
  fc.assert(obeys, { seed: 6, numRuns: 150 });
});

it('fails a run that goes round a limited loop too often', () => {
  const workflow = hooked([], 'start>a a>if if.yes>end if.no>a', [decision('if')]);
  workflow.connections[3].maxIterations = 1;
  const run = runOf(workflow);
  run.walk('start a if.no a if.no');
  expect(run.state.record).toMatchObject({ status: 'failed', reason: expect.stringContaining('limit of 1') });
});

it("fires a group's hooks on entering and leaving it, around those of its steps", () => {
  const members = ['a', 'b', 'c'].map((name) => step(name, 'prompt', {}, { parentId: 'g' }));
  const hooks = [
    ['after-g', after('g')],
    ['before-d', before('d')],
    ['after-c', after('c')],
    ['before-a', before('a')],
    ['before-g', before('g')],
  ];
  const run = runOf(
    hooked(
      hooks.map(([id, when]) => echoHook(id, when)),
      'start>a a>b a>c b>d c>d d>end',
      [step('g', 'group'), ...members],
    ),
  );
  run.walk('start a b c d');
  expect(run.state.record.hooks.map(({ name }) => name)).toEqual([
    'before-g',
    'before-a',
    'after-c',
    'after-g',
    'before-d',
  ]);
});

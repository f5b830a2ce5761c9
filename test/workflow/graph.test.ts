import { describe, expect, test } from 'vitest';
import { canFinishWithout, certainSteps } from '../../src/workflow/graph/certainty.ts';
import { bodiesOf } from '../../src/workflow/graph/for-each.ts';
import { buildGraph, transitionsFrom } from '../../src/workflow/graph/graph.ts';
import { findJoins } from '../../src/workflow/graph/joins.ts';
import { runningOrder } from '../../src/workflow/graph/order.ts';
import { kindOf } from '../../src/workflow/node.ts';
import { command, forEach, workflowWithLimits } from '../engine/support.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';

/** `d` and `e` are decisions, and `off` is disabled. */
const graphOf = (wires) =>
  buildGraph(workflowOf(wires, [decision('d'), decision('e'), step('off', 'prompt', {}, { disabled: true })]));

test('a disabled step is bridged over, even one that loops to itself', () => {
  const graph = graphOf('start>off off>off off>a off>b start>a');
  expect(transitionsFrom(graph, 'start').map(({ to }) => to)).toEqual(['a', 'b']);
});

test('a disabled step passes on the limit of its loop, and the exit for when it is reached', () => {
  const nodes = [command('tests'), step('fix', 'prompt', {}, { disabled: true })];
  const graph = buildGraph(workflowWithLimits('start>tests tests.failure>fix fix>tests*2 fix>explain!', nodes));
  expect(transitionsFrom(graph, 'tests')).toMatchObject([
    { port: 'failure', to: 'tests', maxIterations: 2, whenExhausted: undefined },
    { port: 'failure', to: 'explain', maxIterations: undefined, whenExhausted: true },
  ]);
});

test.each([
  ['start>d d.no>b d.yes>a a>a2 a2>j b>j j>end', 'start d a a2 b j end'],
  ['start>a a>d d.yes>b d.no>fix fix>a b>end', 'start a d fix b end'],
  ['start>a a>a x>a', 'start a'],
])('%s runs as %s', (wires, expected) => {
  expect(runningOrder(graphOf(wires)).steps.map(({ id }) => id)).toEqual(expected.split(' '));
});

test.each([
  ['start>a start>b a>j b>j', ['j']],
  ['start>a start>j a>j', ['j']],
  ['start>d d.yes>a d.no>b a>j b>j', []],
  ['start>a start>b a>j b>j j>d d.yes>x d.no>y x>k y>k', ['j']],
  ['start>d d.yes>a d.yes>b d.no>k a>j b>j j>k', ['j']],
  ['start>a start>b start>c a>j b>j j>k c>k', ['j', 'k']],
  ['start>d start>b d.yes>x d.no>y x>j y>j', []],
  ['start>s s>a s>b a>j b>j j>d d.no>s', ['j']],
])('in %s, the steps that wait are %j', (wires, expected) => {
  const graph = graphOf(wires);
  expect([...findJoins(graph, runningOrder(graph)).keys()]).toEqual(expected);
});

describe('whether `a` has always run before `z`', () => {
  test.each([
    ['start>a a>z', true],
    ['start>z z>a a>z', false],
    ['start>a start>z', false],
    ['start>d d.yes>a d.no>z a>z', false],
    ['start>a start>b a>z b>z', true],
    ['start>d d.yes>a d.yes>b d.no>b a>z b>z', false],
    ['start>d d.yes>a d.yes>b d.no>x d.no>y a>z b>z x>z y>z', false],
    ['start>d start>b d.yes>a d.no>end a>z b>z', false],
    ['start>t start>b t>d d.no>t d.yes>a a>z b>z', true],
    ['start>t start>b t>d d.no>fix fix>t d.yes>a a>z b>z', true],
  ])('%s: %s', (wires, expected) => {
    const graph = graphOf(wires);
    expect(certainSteps(graph, runningOrder(graph), new Set(['a'])).runsBefore('a', 'z')).toBe(expected);
  });
});

test.each([
  ['start>a a>end', false],
  ['start>d d.yes>a d.no>end a>end', true],
  ['start>a start>b a>end b>end', false],
  ['start>d d.yes>a a>end', true],
  ['start>d d.no>d d.yes>a a>end', false],
])('%s can finish without `a`: %s', (wires, expected) => {
  expect(canFinishWithout(graphOf(wires), new Set(['a']))).toBe(expected);
});

describe('with a command `c`, a step `a` that may fail, and the for-each steps `f` and `g`', () => {
  const nodes = [command('c'), step('a', 'prompt', {}, { onFailure: true }), forEach('f', 'x'), forEach('g', 'y')];
  const graphWith = (wires) => buildGraph(workflowWithLimits(wires, nodes));

  test.each([
    ['start>c c>a a>z', true],
    ['start>c c>a c.failure>z a>z', false],
    ['start>a a>end a.failure>z', true],
    ['start>f f.each>a a>f f.done>z', false],
    ['start>c c>a c.failure>c*2 a>z', true],
    ['start>c c>a c.failure>c*2 c.failure>z! a>z', false],
  ])('%s has run `a` before `z`: %s', (wires, expected) => {
    const graph = graphWith(wires);
    expect(certainSteps(graph, runningOrder(graph), new Set(['a'])).runsBefore('a', 'z')).toBe(expected);
  });

  test.each([
    ['start>c c>a a>end', false],
    ['start>c c>a c.failure>end a>end', true],
    ['start>f f.each>a a>f f.done>end', true],
    ['start>c c>a c.failure>c*2 a>end', false],
    ['start>c c>a c.failure>c*2 c.failure>end! a>end', true],
  ])('%s can finish without `a`: %s', (wires, expected) => {
    expect(canFinishWithout(graphWith(wires), new Set(['a']))).toBe(expected);
  });

  test.each([
    ['start>c c>x c.failure>y x>j y>j', []],
    ['start>c c>x*1 c>y! x>j y>j', []],
    ['start>f f.each>x f.each>y x>j y>j j>f f.done>end', ['j']],
  ])('%s joins at %s', (wires, expected) => {
    const graph = graphWith(wires);
    expect([...findJoins(graph, runningOrder(graph)).keys()]).toEqual(expected);
  });

  test.each([
    ['start>f f.each>g g.each>x x>g g.done>y y>f f.done>end', 'g x y', 'x'],
    ['start>f f.each>a a>f a.failure>g f.done>p p>q q>g g.each>x x>g', 'a', 'x'],
    ['start>f f.each>a a>f a.failure>x x>end f.done>end', 'a x', ''],
    ['start>f f.each>x x>f g.each>y y>g y>x', 'x', 'y'],
  ])('%s has the bodies "%s" and "%s"', (wires, ...expected) => {
    const bodies = bodiesOf(graphWith(wires));
    expect(['f', 'g'].map((id) => [...(bodies.get(id) ?? [])].sort().join(' '))).toEqual(expected);
  });
});

test('the gist of a switch has each of its rules', () => {
  const rules = [
    { value: '{{inputs.risk}}', is: 'equals', to: 'low' },
    { value: '{{inputs.risk}}', is: 'equals', to: 'high' },
    { value: '{{inputs.files}}', is: 'empty' },
  ];
  const node = step('s', 'switch', { branches: rules.map((rule, id) => ({ id: `b${id}`, label: '', rule })) });
  expect(kindOf(node).gist(node.data)).toBe('{{inputs.risk}} is "low"; is "high"; {{inputs.files}} is empty');
});

test('many wires into one chain of disabled steps walk it once, and keep its limit', () => {
  const count = 300;
  const range = Array.from({ length: count }, (_, index) => index);
  const wires = range.flatMap((i) => [`start>p${i}`, `p${i}>d${i}`, `d${i}>${i + 1 < count ? `d${i + 1}` : 'end'}`]);
  const disabled = [...range.map((i) => `d${i}`), 'x', 'y'].map((id) => step(id, 'prompt', {}, { disabled: true }));
  const workflow = workflowOf(`x>y y>x p0>x ${wires.join(' ')}`, disabled);
  let reads = 0;
  const read = () => {
    reads++;
    return 'output';
  };
  Object.defineProperty(Object.assign(workflow.connections.at(-1), { maxIterations: 2 }), 'fromPort', { get: read });
  const { outgoing } = buildGraph(workflow);
  for (const i of range) expect(outgoing.get(`p${i}`)).toMatchObject([{ to: 'end', maxIterations: 2 }]);
  expect(reads).toBeLessThan(5);
});

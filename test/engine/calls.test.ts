import { expect, test } from 'vitest';
import { expandCalls } from '../../src/workflow/calls/expand.ts';
import { callTo, reviewBlock, shipping } from '../support/calls.ts';
import { hookOn, step } from '../support/workflows.ts';
import { command, forEach, ruled, runOf, workflowWithLimits } from './support.ts';

const LOW = { output: '{"risk": "low"}' };
const runWith = (workflow, called, environment?) => runOf(expandCalls(workflow, called), environment);
const hooksFired = (run) => run.state.record.hooks.map(({ name }) => name);
const caught = (wires = '', nodes = [], rest = {}) =>
  workflowWithLimits(
    `start>it it>end it.failure>handle handle>end ${wires}`,
    [callTo('it', 'inner', {}, { onFailure: true }), ...nodes],
    rest,
  );

test('inputs reach a called command, and results reach a rule of the caller', () => {
  const nodes = [
    callTo('check', 'review', { base: 'v{{inputs.n}}' }),
    ruled('safe', '{{steps.check.verdict}}', 'equals', 'low'),
  ];
  const caller = workflowWithLimits('start>check check>safe safe.yes>ship safe.no>end ship>end', nodes, {
    inputs: [{ name: 'n', default: 2 }],
  });
  const run = runWith(caller, { review: reviewBlock() });
  run.report('start');
  expect(run.report('check/assess')).toMatch(/needs --output/);
  run.report('check/assess', LOW);
  expect(run.commands()[0].env).toEqual({ BASE: 'v2' });
  expect(run.exit(0)).toBe('ship');
  expect(run.state.values['steps.check']).toEqual({ verdict: 'low' });
});

test('a failed gate takes the failure path of the call, whose result then says why', () => {
  const run = runWith(shipping(), { review: reviewBlock() });
  run.walk('start check/assess');
  expect(run.exit(1, 'Two tests failed')).toBe('fix');
  expect(run.state.values['steps.check']).toBe('"check/tests" failed. It exited with code 1.\nTwo tests failed');
  expect(run.walk('fix check/assess')).toBe('check/assess check/tests');
  expect(run.exit(0)).toBe('ship');
  run.walk('ship');
  expect(run.state.record.status).toBe('completed');
});

test('a failure path does not let a run complete without a called gate', () => {
  const run = runWith(caught(), {
    inner: workflowWithLimits('start>gate gate>end', [command('gate', { required: true })]),
  });
  run.walk('start');
  run.exit(1);
  run.walk('handle');
  expect(run.state.record).toMatchObject({ status: 'failed', reason: expect.stringContaining('"it/gate" failed') });
});

test('a call fails at its end if its gate has not passed, and a resume repeats only the gate', () => {
  const inner = workflowWithLimits('start>first first>gate gate>end gate.failure>end', [
    command('gate', { required: true }),
  ]);
  const run = runWith(workflowWithLimits('start>it it>deploy deploy>end', [callTo('it', 'inner')]), { inner });
  run.walk('start it/first');
  run.exit(1);
  expect(run.state.record.status).toBe('failed');
  run.send({ type: 'resume' });
  expect(run.state.record.current).toEqual(['it/gate']);
  expect(run.exit(0)).toBe('deploy');
});

test('a failure stops the parallel steps of the call, and a join outside waits for its failure path', () => {
  const inner = workflowWithLimits('start>a start>b a>end b>end');
  const wires = 'start>it start>other it>end it.failure>join other>join join>end';
  const run = runWith(workflowWithLimits(wires, [callTo('it', 'inner', {}, { onFailure: true })]), { inner });
  run.walk('start');
  expect(run.walk('other')).toBe('it/a+it/b');
  run.report('it/a', { failed: true });
  expect(run.state.record.current).toEqual(['join']);
});

test('a call ends only when all of its paths have, also those that end at a step with no wire', () => {
  const run = runWith(caught(), { inner: workflowWithLimits('start>a start>b a>end') });
  run.walk('start it/a');
  expect(run.state.record.status).toBe('running');
  run.walk('it/b');
  expect(run.state.record.status).toBe('completed');
});

test('a called check runs again after later changes, and its failure still takes the path of the call', () => {
  let files = 'one';
  const run = runWith(shipping(), { review: reviewBlock() }, { files: () => files });
  run.walk('start check/assess');
  run.exit(0);
  files = 'two';
  expect(run.walk('ship')).toBe('check/tests');
  expect(run.exit(1)).toBe('fix');
});

test('in a for-each, each item has its own inputs and results', () => {
  const nodes = [
    forEach('all', '{{inputs.list}}'),
    callTo('check', 'review', { base: '{{steps.all.item}}' }),
    command('sum', { env: { ALL: '{{steps.all}}' } }),
  ];
  const caller = workflowWithLimits('start>all all.each>check check>all all.done>sum sum>end', nodes, {
    inputs: [{ name: 'list', default: ['a', 'b'] }],
  });
  const run = runWith(caller, { review: reviewBlock() });
  run.walk('start');
  for (const [base, risk] of [
    ['a', 'low'],
    ['b', 'high'],
  ]) {
    run.report('check/assess', { output: JSON.stringify({ risk }) });
    expect(run.commands()[0].env).toEqual({ BASE: base });
    run.exit(0);
  }
  expect(run.commands()[0].env).toEqual({ ALL: '[{"verdict":"low"},{"verdict":"high"}]' });
});

test('the hooks of both workflows fire in order, and a group around the call opens once', () => {
  const on = (name, when) => ({ ...hookOn('', name), when });
  const innerHooks = [
    on('last', { event: 'workflowEnd' }),
    on('first', { event: 'workflowStart' }),
    hookOn('a', 'step'),
  ];
  const mcpHooks = [
    hookOn('it', 'after'),
    on('before', { event: 'beforeStep', nodeId: 'it' }),
    hookOn('frame', 'group'),
  ];
  const nodes = [step('frame', 'group'), callTo('it', 'inner', {}, { parentId: 'frame' })];
  const inner = workflowWithLimits('start>a a>end', [], { mcpHooks: innerHooks });
  const run = runWith(workflowWithLimits('start>it it>end', nodes, { mcpHooks }), { inner });
  run.walk('start it/a');
  expect(hooksFired(run)).toEqual(['before', 'it/first', 'it/step', 'it/last', 'after', 'group']);
});

test('a called hook on a tool fires only during its call', () => {
  const hook = { ...hookOn('', 'watch'), when: { event: 'afterTool', tool: 'mcp__everything__add' } };
  const inner = workflowWithLimits('start>a a>end', [], { mcpHooks: [hook] });
  const caller = workflowWithLimits('start>one one>two two>last last>end', [
    callTo('one', 'inner'),
    callTo('two', 'inner'),
  ]);
  const run = runWith(caller, { inner });
  for (const word of ['start', 'one/a', 'two/a']) {
    run.walk(word);
    run.agentCalls('add');
  }
  expect(hooksFired(run)).toEqual(['one/watch', 'two/watch']);
});

test('an action that is not repeated after a failed recheck still gives its result to the caller', () => {
  let files = 'one';
  const innerNodes = [command('open', { recheck: false }), command('gate', { required: true })];
  const inner = workflowWithLimits('start>open open>gate gate>end', innerNodes, { results: { url: '{{steps.open}}' } });
  const nodes = [callTo('it', 'inner', {}, { onFailure: true }), command('use', { env: { URL: '{{steps.it.url}}' } })];
  const caller = workflowWithLimits('start>it it>use use>edit edit>end it.failure>fix fix>it*2', nodes);
  const run = runWith(caller, { inner }, { files: () => files });
  run.walk('start');
  run.exit(0, 'the address');
  run.exit(0);
  run.exit(0);
  files = 'two';
  run.walk('edit');
  run.exit(1);
  expect(run.walk('fix')).toBe('it/gate');
  run.exit(0);
  expect(run.commands()[0].env).toEqual({ URL: 'the address' });
});

test.each([
  [0, 'next', ['it/announce']],
  [1, 'handle', []],
])('the end hook of a called workflow waits for its stale check, which exits with %i', (exitCode, next, fired) => {
  let files = 'one';
  const mcpHooks = [{ ...hookOn('', 'announce'), when: { event: 'workflowEnd' } }];
  const inner = workflowWithLimits('start>gate gate>edit edit>end', [command('gate', { required: true })], {
    mcpHooks,
  });
  const run = runWith(caught('it>next'), { inner }, { files: () => files });
  run.walk('start');
  run.exit(0);
  files = 'two';
  expect(run.walk('it/edit')).toBe('it/gate');
  expect(hooksFired(run)).toEqual([]);
  expect(run.exit(exitCode)).toBe(next);
  expect(hooksFired(run)).toEqual(fired);
});

test('an item has failed if its call has, and not if the called workflow has dealt with a failure', () => {
  const inner = workflowWithLimits('start>probe probe>end probe.failure>create create>end', [command('probe')]);
  const nodes = [
    forEach('all', '{{inputs.list}}'),
    callTo('it', 'inner', {}, { onFailure: true }),
    command('sum', { env: { FAILED: '{{steps.all.failedItems}}' } }),
  ];
  const caller = workflowWithLimits('start>all all.each>it it>all it.failure>all all.done>sum sum>end', nodes, {
    inputs: [{ name: 'list', default: ['a', 'b'] }],
  });
  const run = runWith(caller, { inner });
  run.walk('start');
  run.exit(1);
  run.walk('it/create');
  run.exit(1);
  run.report('it/create', { failed: true });
  expect(run.commands()[0].env).toEqual({ FAILED: '["b"]' });
});

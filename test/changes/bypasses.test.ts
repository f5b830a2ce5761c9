import { expect, it } from 'vitest';
import { newBypasses } from '../../src/changes/bypasses.ts';
import { compareWorkflows } from '../../src/changes/compare.ts';
import { compareWithCalls } from '../../src/changes/compare-calls.ts';
import { command, workflowWithLimits } from '../engine/support.ts';
import { callTo, reviewBlock } from '../support/calls.ts';
import { decision, hookOn, step } from '../support/workflows.ts';

const branches = ['x', 'y', 'z'].map((id) => ({ id, label: id, condition: id }));
const NODES = [
  command('tests', { required: true }),
  command('lint'),
  decision('ok'),
  step('pick', 'switch', { branches }),
  step('endBlocked', 'end', { outcome: 'failure' }),
];
function flow(wires) {
  const used = NODES.filter(({ id }) => id === 'tests' || wires.split(/\W/).includes(id));
  return workflowWithLimits(wires, used);
}

const CHECKED = 'start>a a>tests tests>end';
const PICKED = 'start>pick pick.x>tests pick.y>tests pick.z>end tests>end';

it.each([
  ['a new branch', CHECKED, 'start>a a>ok ok.yes>tests ok.no>end tests>end', 'ok (no)'],
  ['a moved wire', CHECKED, 'start>a a>end tests>end', 'a'],
  ['a deleted wire', CHECKED, 'start>a tests>end', 'a'],
  [
    'a failure path',
    'start>lint lint>tests tests>end',
    'start>lint lint>tests lint.failure>end tests>end',
    'lint (Failed)',
  ],
  [
    'a way out of a loop',
    'start>ok ok.no>a a>ok*2 ok.yes>tests tests>end',
    'start>ok ok.no>a a>ok*2 a>end! ok.yes>tests tests>end',
    'a, when the limit is reached',
  ],
  ['a second way around', PICKED, PICKED.replace('y>tests', 'y>end'), 'pick (y)'],
  ['an end that no longer fails', PICKED.replace('z>end', 'z>endBlocked'), PICKED, 'pick (z)'],
])('flags %s', (_, before, after, from) => {
  expect(newBypasses(flow(before), flow(after))).toEqual([{ check: 'tests', from }]);
});

it.each([
  ['a step before the check', CHECKED, 'start>a a>b b>tests tests>end'],
  ['a parallel path', CHECKED, `${CHECKED} a>ok ok.yes>end ok.no>b`],
  ['a branch to an end that fails', CHECKED, 'start>a a>ok ok.yes>tests ok.no>endBlocked tests>end'],
  ['a step on an old way around', PICKED, PICKED.replace('z>end', 'z>b b>end')],
  ['a step before an old way around', PICKED, PICKED.replace('start>pick', 'start>b b>pick')],
  ['a way around that is closed', PICKED, PICKED.replace('z>end', 'z>tests')],
])('does not flag %s', (_, before, after) => {
  expect(newBypasses(flow(before), flow(after))).toEqual([]);
});

it('lists first that a required hook no longer runs, because its step was disabled', () => {
  const before = workflowWithLimits('start>a a>b b>end', [], { mcpHooks: [hookOn('b', 'audit')] });
  const after = {
    ...before,
    nodes: before.nodes.map((node) => ({ ...node, ...(node.id === 'b' && { disabled: true }) })),
  };
  expect(compareWorkflows(before, after).changes[0]).toEqual({
    change: 'added',
    subject: 'way around the required check',
    name: 'audit',
    sensitive: true,
    details: [{ field: 'from', words: [{ text: 'a' }] }],
  });
});

it.each([
  ['an end that no longer fails', step('last', 'end', { outcome: 'failure' }), step('last', 'end')],
  [
    'a check that is no longer repeated',
    command('last', { required: true }),
    command('last', { required: true, recheck: false }),
  ],
])('%s is a sensitive change', (_, before, after) => {
  const { changes } = compareWorkflows(
    workflowWithLimits('start>last', [before]),
    workflowWithLimits('start>last', [after]),
  );
  expect(changes).toMatchObject([{ name: 'last', sensitive: true }]);
});

it("lists each way around once, for a called workflow's check and for an own hook with a slash in its name", () => {
  const version = (wires) => ({
    workflow: workflowWithLimits(wires, [callTo('check', 'review', { base: 'main' })], {
      mcpHooks: [hookOn('b', 'ci/audit')],
    }),
    called: { review: reviewBlock() },
  });
  const before = version('start>a a>check check>b b>end');
  const after = version('start>a a>end check>b b>end');
  const bypasses = compareWithCalls(before, after).changes.filter(({ subject }) => subject.startsWith('way around'));
  expect(bypasses.map(({ name }) => name)).toEqual(['check/tests', 'ci/audit']);
});

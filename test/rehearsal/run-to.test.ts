import { expect, test } from 'vitest';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { rehearse } from '../../src/rehearsal/rehearse.ts';
import { runTo } from '../../src/rehearsal/run-to.ts';
import { decision, hookOn, step, workflowOf } from '../support/workflows.ts';

const LOOP = workflowOf('start>a a>check check.no>fix fix>a check.yes>ship ship>end', [decision('check')]);

function ranTo(workflow, target, { moves = [], earlier = [] } = {}) {
  const prepared = prepareWorkflow(workflow);
  const result = runTo(rehearse(prepared, {}, moves), target, earlier);
  const { simulation } = rehearse(prepared, {}, result.moves);
  return {
    ...result,
    path: simulation.path.join(' '),
    next: simulation.pending().map(({ id }) => id),
    status: simulation.record.status,
  };
}

test('takes the branch that leads to the step, and stops before it', () => {
  expect(ranTo(LOOP, 'fix')).toMatchObject({ isReached: true, path: 'a check', next: ['fix'] });
  expect(ranTo(LOOP, 'ship')).toMatchObject({ isReached: true, path: 'a check', next: ['ship'] });
  expect(ranTo(LOOP, 'end')).toMatchObject({ isReached: true, status: 'completed' });
});

test('goes round a loop to the current step', () => {
  expect(ranTo(LOOP, 'a')).toMatchObject({ isReached: true, path: 'a check fix', next: ['a'] });
});

test('gives earlier answers where they can lead there, and keeps the rest', () => {
  const earlier = [
    { id: 'check', answer: { branch: 'no' } },
    { id: 'ship', answer: { output: 'Shipped' } },
  ];
  expect(ranTo(LOOP, 'ship', { earlier })).toMatchObject({ path: 'a check fix a check', remaining: [earlier[1]] });
  expect(ranTo(LOOP, 'fix', { earlier: [{ id: 'check', answer: { branch: 'yes' } }] }).next).toEqual(['fix']);
});

test('fails a step to reach its failure path, passes hooks, and gives a for-each an item', () => {
  const nodes = [step('a', 'prompt', {}, { onFailure: true }), step('each', 'forEach', { items: 'The files' })];
  const wires = 'start>a a>each a.failure>mend mend>end each.each>body body>each each.done>end';
  const workflow = workflowOf(wires, nodes, { mcpHooks: [hookOn('a', 'audit')] });
  expect(ranTo(workflow, 'mend')).toMatchObject({ isReached: true, next: ['mend'] });
  expect(ranTo(workflow, 'body')).toMatchObject({ isReached: true, next: ['body'] });
});

test('answers nothing on the way to a step that lies behind', () => {
  const moves = [
    { id: 'a', answer: {} },
    { id: 'check', answer: { branch: 'yes' } },
  ];
  expect(ranTo(LOOP, 'fix', { moves })).toMatchObject({ isReached: false, moves, next: ['ship'] });
});

import { describe, expect, it } from 'vitest';
import { entriesOf, rowsOf } from '../../src/editor/panels/runs/folds.ts';
import { overlayOf, overlayOfVisited } from '../../src/editor/panels/runs/overlay-of.ts';
import { forEach, runOf, workflowWithLimits } from '../engine/support.ts';
import { agentHook, END, echoHook, hooked } from '../runs/support.ts';
import { decision, step } from '../support/workflows.ts';

/** Each report is its word, or that with its further fields. */
function played(workflow, ...reports) {
  const run = runOf({ ...workflow, tracking: true });
  for (const report of reports) run.send(run.reportOf(...[report].flat()));
  return run;
}

const redOf = ({ state }, workflow) =>
  [...overlayOf(state.record, workflow).steps].filter(([, status]) => status === 'failed').map(([id]) => id);

function outlineOf(rows) {
  return rows.map((row) => (row.type === 'fold' ? { [row.title]: outlineOf(row.rows) } : row.step.nodeId));
}

const FAILS = { failed: true, reason: 'Locked' };
const work = step('work', 'prompt', {}, { onFailure: true });
const three = ['all', { output: '["a","b","c"]' }];

describe('on the canvas', () => {
  it('a run that reached a loop’s limit has red, until it is resumed', () => {
    const workflow = workflowWithLimits('start>a a>check check.yes>end check.no>a*1', [decision('check')]);
    const run = played(workflow, 'start', 'a', 'check.no', 'a', 'check.no');
    expect(redOf(run, workflow)).toEqual(['check']);
    run.send({ type: 'resume' });
    expect(redOf(run, workflow)).toEqual([]);
  });

  it('a step that failed on one item stays failed', () => {
    const wires = 'start>all all.each>work work>all work.failure>all all.done>end';
    const workflow = workflowWithLimits(wires, [forEach('all', 'The files'), work]);
    const run = played(workflow, 'start', three, 'work', ['work', FAILS], 'work');
    expect(redOf(run, workflow)).toEqual(['work']);
    expect(overlayOf(run.state.record, workflow).counts.get('work')).toBe('item 2 of 3');
  });

  it('an end whose required hook failed is failed', () => {
    const workflow = hooked([echoHook('audit', END, 'x', { required: true })], 'start>a a>end');
    const run = played(workflow, 'start');
    const { execution } = run.apply(run.reportOf('a')).at(-1);
    run.apply({ type: 'callEnded', execution, outcome: { status: 'failed', error: 'No' } });
    expect(redOf(run, workflow)).toEqual(['end']);
  });

  it('the step at which the agent gave up is failed', () => {
    const workflow = hooked([agentHook('sum', END)]);
    const run = played(workflow, 'start');
    for (let stop = 0; stop < 4; stop++) run.send({ type: 'stop', stop: { isRepeated: stop > 0 } });
    expect(redOf(run, workflow)).toEqual(['a']);
  });

  it('a step that may have been added later is not called skipped', () => {
    const { record } = played(hooked([], 'start>a a>end'), 'start', 'a').state;
    expect(overlayOfVisited(record, hooked([])).steps.has('b')).toBe(false);
  });
});

it('the page folds by item, and within an item by attempt', () => {
  const wires = 'start>all all.each>work work>all work.failure>fix fix>work*2 all.done>end';
  const workflow = workflowWithLimits(wires, [forEach('all', 'The files'), work]);
  const run = played(workflow, 'start', three, 'work', ['work', FAILS], 'fix', 'work', 'work');
  expect(outlineOf(rowsOf(entriesOf(run.state.record)))).toEqual([
    'start',
    'all',
    { 'Item 1 of 3': ['work'] },
    { 'Item 2 of 3': [{ 'Attempt 1': ['work', 'fix'] }, { 'Attempt 2': ['work'] }] },
    { 'Item 3 of 3': ['work'] },
  ]);
  expect(redOf(run, workflow)).toEqual([]);
});

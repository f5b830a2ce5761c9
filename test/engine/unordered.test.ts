// In an opened skill, a run enforces what the user has added and leaves the order of the rest to the author's text.
import { expect, test } from 'vitest';
import { addAfter } from '../../src/workflow/edits/add-step.ts';
import { readAmong } from '../import/markdown/support.ts';
import { command, runOf } from './support.ts';

const TASKS = '1. Plan\n2. Build\n3. Review\n4. Record, and go back to 2 for the next task\n5. Finish\n';

/** A started run with a gate after Review. With `retries`, a failed gate leads back to Build that many times. */
function gatedRun(retries) {
  const opened = readAmong(TASKS).workflow;
  const workflow = addAfter(opened, command('gate', { required: true }), { from: 'review', fromPort: 'output' });
  const back = { id: 'back', from: 'gate', fromPort: 'failure', to: 'build', toPort: 'input', maxIterations: retries };
  const run = runOf({ ...workflow, connections: [...workflow.connections, ...(retries ? [back] : [])] });
  run.report('start');
  return { run, report: run.report, gate: run.exit };
}

test('the gate runs for each task, and the steps between need no report', () => {
  const { run, report, gate } = gatedRun();
  for (let task = 1; task <= 3; task++) {
    expect(report('review')).toBeUndefined();
    expect(run.state.record.current).toEqual(['gate']);
    gate(0);
  }
  expect(report('finish')).toBeUndefined();
  expect(run.state.record.status).toBe('completed');
  expect(run.state.record.steps.map(({ nodeId }) => nodeId).join(' ')).toBe(`start ${'review gate '.repeat(3)}finish`);
});

test('no report gets past the gate, also after an earlier task has passed it', () => {
  const { run, report, gate } = gatedRun(2);
  expect(report('finish')).toContain('is not the next step');
  report('review');
  expect(report('plan')).toBeDefined();
  gate(0);
  report('review');
  gate(1);
  expect(report('finish')).toBeDefined();
  expect(run.state.record.current).toEqual(['build']);
});

test("each task gets the loop's attempts anew, but going back does not lift the limit", () => {
  const { run, report, gate } = gatedRun(1);
  for (const exitCode of [1, 0, 1]) {
    report('review');
    gate(exitCode);
  }
  expect(run.state.record.status).toBe('running');
  report('plan');
  report('review');
  gate(1);
  expect(run.state.record.status).toBe('failed');
});
